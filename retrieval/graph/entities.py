"""Entities as the filters show them: only through the facts that they admit."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from django.db import connection
from django.utils import timezone
from typing_extensions import TypedDict

from accounts.principal import Principal
from memory.clock import last_stamp
from memory.entities.merged_entities import Family, families
from retrieval.filters import Filters

UNKNOWN_TYPE = "unknown"
MENTIONS_THAT_VOTE = 20


class Card(TypedDict):
    entity_id: str
    type: str
    canonical_name: str


def present(reader: Principal) -> Filters:
    """All that the reader may see, as it stands now."""
    latest = last_stamp(reader)
    return Filters(reader=reader, known_at=latest, asked_at=max(timezone.now(), latest))


def families_seen(
    filters: Filters, *, pks: Collection[int] = (), keys: Collection[str] = ()
) -> dict[int, Family]:
    return families(
        filters.reader.tenant_id,
        pks=pks,
        keys=keys,
        known_at=filters.known_at,
        by_spelling=not filters.reader.is_limited,
        projects=[filters.project] if filters.project else filters.reader.projects,
    )


def cards(filters: Filters, wanted: Iterable[Family]) -> dict[Family, Card]:
    """Those of the families that a readable fact mentions, whether or not it still holds.

    Unless they were stated, the spelling and the type come from such facts too.
    """
    family_of = {pk: family for family in wanted for pk in family.pks}
    if not family_of:
        return {}
    found = rows(
        filters,
        f"""
        SELECT wanted, mention.name, mention.type
        FROM unnest(%(pks)s::bigint[]) WITH ORDINALITY AS entity (wanted, place), LATERAL (
            SELECT * FROM memory_mention mention
            WHERE entity_id = wanted AND {readable(filters, "mention")}
            ORDER BY fact_id LIMIT {MENTIONS_THAT_VOTE}
        ) mention ORDER BY place, fact_id
        """,
        pks=list(family_of),
    )
    spellings: dict[Family, str] = {}
    guesses: dict[Family, Counter[str]] = defaultdict(Counter)
    for pk, name, type in found:
        spellings.setdefault(family_of[pk], name)
        guesses[family_of[pk]].update([type] if type else [])
    return {
        family: {
            "entity_id": family.head.public_id,
            "type": family.type
            or max(guesses[family], key=guesses[family].__getitem__, default=UNKNOWN_TYPE),
            "canonical_name": family.stated.name if family.stated else spelling,
        }
        for family, spelling in spellings.items()
    }


def readable(filters: Filters, row: str) -> str:
    """A condition on a mention or a triple: it was known by then, and its source is in view."""
    known = f"{row}.known_from <= %(known_at)s"
    if not filters.narrows_origin:
        return known
    return f"""{known} AND EXISTS (
        SELECT FROM memory_source source
        WHERE source.id = {row}.source_id AND {filters.admits_origin("source")} OFFSET 0
    )"""


def admitted(filters: Filters, row: str) -> str:
    """A condition on a mention or a triple: the filters admit the fact that it rests on."""
    return f"""{readable(filters, row)} AND EXISTS (
        SELECT FROM memory_factversion version
        WHERE version.fact_id = {row}.fact_id AND {filters.admits_version("version")} OFFSET 0
    )"""


def rows(filters: Filters, query: str, **parameters: Any) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(query, filters.parameters | parameters)
        return list(cursor.fetchall())
