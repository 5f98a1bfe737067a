"""Reads merged entities as they stood at any moment. A family is the names of one thing."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from django.db import connection

from accounts.principal import Trust
from memory.models import Merge


@dataclass(frozen=True, slots=True)
class Member:
    pk: int
    public_id: str
    name: str
    key: str
    type: str  # as stated through `resolve`, or blank
    into: int | None
    reason: str | None
    is_confirmed: bool  # An operator asked for its merge.


@dataclass(frozen=True, eq=False)
class Family:
    """Every name of one thing. The head, which is merged into no other, comes first."""

    members: list[Member]

    def __eq__(self, other: object) -> bool:
        """Two queries that reach one thing each make an object for it."""
        return isinstance(other, Family) and self.head.pk == other.head.pk

    def __hash__(self) -> int:
        return self.head.pk

    @property
    def head(self) -> Member:
        return self.members[0]

    @property
    def pks(self) -> list[int]:
        return [member.pk for member in self.members]

    @property
    def stated(self) -> Member | None:
        """The member that someone gave a name and a type, if any."""
        return next((member for member in self.members if member.type), None)

    @property
    def type(self) -> str:
        return self.stated.type if self.stated else ""

    def member(self, pk: int) -> Member:
        return next(member for member in self.members if member.pk == pk)

    def confirmed_head(self, member: Member) -> Member:
        """Where only operators' merges lead from this member."""
        while member.into and member.is_confirmed:
            member = self.member(member.into)
        return member


class MainNames(NamedTuple):
    """By name key, the key of the thing that someone said it is another name of."""

    by_anyone: dict[str, str]
    by_operators: dict[str, str]


def families(
    tenant_id: int,
    *,
    pks: Collection[int] = (),
    keys: Collection[str] = (),
    known_at: datetime | None = None,
    by_spelling: bool = True,
    projects: Collection[str] | None = None,
) -> dict[int, Family]:
    """The families of these entities, and of those with these name keys, by each member's pk.

    A merge by spelling may rest on a fact that a limited key cannot read, so it can be left out.
    With `projects`, so are the merges that hold only in others.
    """
    if not pks and not keys:
        return {}
    merged = f"{_believed('merge')} AND merge.reason <> %(ignored)s"
    if projects is not None:
        merged += " AND (merge.projects = '{}' OR merge.projects && %(projects)s::text[])"
    with connection.cursor() as cursor:
        cursor.execute(
            f"""
            WITH RECURSIVE reached (id) AS (
                SELECT unnest(%(pks)s::bigint[] || ARRAY(
                    SELECT namesake.id FROM unnest(%(keys)s::text[]) AS wanted, LATERAL (
                        SELECT id FROM memory_entity
                        WHERE tenant_id = %(tenant)s AND key = wanted AND known_from <= {_MOMENT}
                        OFFSET 0
                    ) namesake
                ))
                UNION
                SELECT kin.id FROM reached, LATERAL (
                    SELECT into_id FROM memory_merge merge
                    WHERE entity_id = reached.id AND {merged}
                    UNION ALL
                    SELECT entity_id FROM memory_merge merge
                    WHERE into_id = reached.id AND {merged}
                    OFFSET 0
                ) kin (id)
            )
            SELECT entity.id, entity.public_id, coalesce(alias.name, entity.name), entity.key,
                   coalesce(alias.type, ''), merge.into_id, merge.reason,
                   coalesce(merge.trust >= %(operator)s, merge.reason = 'request', false)
            FROM reached
            JOIN LATERAL (SELECT * FROM memory_entity WHERE id = reached.id OFFSET 0) entity ON true
            LEFT JOIN LATERAL (
                SELECT name, type FROM memory_alias alias
                WHERE entity_id = entity.id AND key = entity.key AND {_believed("alias")} LIMIT 1
            ) alias ON true
            LEFT JOIN LATERAL (
                SELECT into_id, reason, trust FROM memory_merge merge
                WHERE entity_id = entity.id AND {merged} LIMIT 1
            ) merge ON true
            ORDER BY entity.id
            """,
            {
                "tenant": tenant_id,
                "pks": list(pks),
                "keys": list(keys),
                "known_at": known_at,
                "projects": list(projects or ()),
                "operator": Trust.OPERATOR.value,
                "ignored": "" if by_spelling else Merge.Reason.SPELLING.value,
            },
        )
        return _grouped([Member(*row) for row in cursor.fetchall()])


def by_name(found: Iterable[Family]) -> dict[str, list[tuple[Member, Family]]]:
    """Who goes by each name key, oldest first. Only stated types make namesakes."""
    named = defaultdict(list)
    everyone = [(member, family) for family in set(found) for member in family.members]
    for member, family in sorted(everyone, key=lambda pair: pair[0].pk):
        named[member.key].append((member, family))
    return dict(named)


def main_names(tenant_id: int, keys: Collection[str], project: str = "") -> MainNames:
    """Merges by spelling are left out. They are guesses, and a wrong one would end true facts."""
    found = families(tenant_id, keys=keys, by_spelling=False, projects=[project])
    named = by_name(found.values())
    heads = {key: {family.head.key for _, family in named.get(key, ())} for key in keys}
    confirmed = {
        key: {f.confirmed_head(member).key for member, f in named[key] if member.is_confirmed}
        for key in named.keys() & keys
    }
    return MainNames(_unambiguous(heads), _unambiguous(confirmed))


def _unambiguous(heads: dict[str, set[str]]) -> dict[str, str]:
    return {key: min(own) for key, own in heads.items() if len(own) == 1 and key not in own}


_MOMENT = "coalesce(%(known_at)s::timestamptz, 'infinity')"


def _believed(row: str) -> str:
    return f"{row}.known_from <= {_MOMENT} AND coalesce({row}.known_to > {_MOMENT}, true)"


def _grouped(members: list[Member]) -> dict[int, Family]:
    under = defaultdict(list)
    for member in members:
        under[member.into].append(member)
    gathered: dict[int, Family] = {}
    for head in under[None]:
        family = Family([head])
        for member in family.members:  # The list grows as it is walked.
            family.members.extend(under[member.pk])
            gathered[member.pk] = family
    return gathered
