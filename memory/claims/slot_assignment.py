"""Gives each claim its slot and its start.

An alias can change the slot. The start of a claim dated only to a period ("last month") depends on
what else was said during that period.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from django.db import connection
from django.db.models import Q

from accounts.principal import Principal
from memory.claims.timeline import Entry, start_among, threatens
from memory.claims.timeline_inputs import entries
from memory.models import Claim, ClaimVersion


class Spot(NamedTuple):
    slot: int
    value: int
    start: datetime


@dataclass(frozen=True)
class Placed:
    entries: dict[int, Entry]
    spots: set[Spot]  # where they are now, and where they were


def place(reader: Principal, claim_ids: Collection[int]) -> Placed:
    """Places these claims, and the vaguely dated ones whose start they may decide."""
    placed = entries(reader, claim_ids)
    if not placed:
        return Placed({}, set())
    before = _stored_spots(placed)
    said = [(entry.slot, entry) for entry in placed.values()]
    said += [(spot.slot, placed[pk]) for pk, spot in before.items() if spot.slot != placed[pk].slot]
    if reached := _vague_around(reader.tenant_id, said) - placed.keys():
        placed |= entries(reader, reached)
        before |= _stored_spots(reached)
    if vague := [entry for entry in placed.values() if entry.starts_by]:
        meanwhile = entries(reader, _said_meanwhile(reader.tenant_id, vague) - placed.keys())
        by_slot = defaultdict(list)
        for entry in (meanwhile | placed).values():
            by_slot[entry.slot].append(entry)
        for entry in vague:
            placed[entry.id] = replace(entry, start=start_among(entry, by_slot[entry.slot]))
    now = (Spot(entry.slot, entry.value, entry.start) for entry in placed.values())
    return Placed(placed, {*now, *before.values()})


def as_stored(reader: Principal, claim_ids: Collection[int]) -> dict[int, Entry]:
    """Claims that have been placed before, and that nothing has moved."""
    found = entries(reader, claim_ids)
    vague = [pk for pk, entry in found.items() if entry.starts_by]
    return found | {pk: replace(found[pk], start=s.start) for pk, s in _stored_spots(vague).items()}


def later_rivals(reader: Principal, fact_id: int, *, until: datetime) -> set[int]:
    """The facts that could end or dispute one of this fact's claims by that moment."""
    claims = Claim.objects.filter(fact=fact_id, misreadings=None)
    rivals = set()
    for own in as_stored(reader, list(claims.values_list("pk", flat=True))).values():
        alike = Q(slot_value=own.value) | (Q(exclusive=True) if own.exclusive else Q())
        versions = ClaimVersion.objects.filter(
            alike, slot=own.slot, known_to=None, valid_from__range=(own.start, until)
        )
        others = as_stored(reader, list(versions.values_list("claim", flat=True))).values()
        rivals |= {other.fact for other in others if threatens(other, own)}
    return rivals


def _stored_spots(claim_ids: Collection[int]) -> dict[int, Spot]:
    versions = ClaimVersion.objects.filter(claim__in=claim_ids, known_to=None)
    rows = versions.values_list("claim", "slot", "slot_value", "valid_from")
    return {pk: Spot(slot, value, start) for pk, slot, value, start in rows}


def _vague_around(tenant_id: int, said: list[tuple[int, Entry]]) -> set[int]:
    """The claims of these slots whose period may hold the entry's start, and was not yet over."""
    with connection.cursor() as cursor:
        cursor.execute(
            """
            SELECT vague.claim_id FROM (
                SELECT slot, min(moment) AS first, max(start) AS last
                FROM unnest(%s::bigint[], %s::timestamptz[], %s::timestamptz[])
                     AS each (slot, start, moment)
                GROUP BY slot
            ) said, LATERAL (
                SELECT claim_id FROM memory_claimversion
                WHERE tenant_id = %s AND slot = said.slot AND known_to IS NULL
                  AND starts_by > said.first AND (valid_from <= said.last OR valid_from = starts_by)
                OFFSET 0
            ) vague
            """,
            [
                [slot for slot, _ in said],
                [entry.start for _, entry in said],
                [max(entry.start, entry.said_at) for _, entry in said],
                tenant_id,
            ],
        )
        return {pk for (pk,) in cursor.fetchall()}


def _said_meanwhile(tenant_id: int, vague: list[Entry]) -> set[int]:
    """The claims of their slots that start within their periods, and were said by the end."""
    with connection.cursor() as cursor:
        cursor.execute(
            """
            SELECT other.claim_id
            FROM unnest(%s::bigint[], %s::timestamptz[], %s::timestamptz[])
                 AS vague (slot, first, last), LATERAL (
                SELECT claim_id FROM memory_claimversion version
                WHERE tenant_id = %s AND slot = vague.slot AND known_to IS NULL
                  AND valid_from >= vague.first AND valid_from < vague.last
                  AND vague.last > (SELECT t_ref FROM memory_claim claim
                                    JOIN memory_fact fact ON fact.id = claim.fact_id
                                    JOIN memory_episode episode ON episode.id = fact.episode_id
                                    WHERE claim.id = version.claim_id)
                OFFSET 0
            ) other
            """,
            [
                [entry.slot for entry in vague],
                [entry.start for entry in vague],
                [entry.starts_by for entry in vague],
                tenant_id,
            ],
        )
        return {pk for (pk,) in cursor.fetchall()}
