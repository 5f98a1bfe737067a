"""Keeps claims' versions equal to their slots' timelines, reading only the stretch that changed."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import datetime

from django.db import connection

from memory import ids
from memory.claims import slot_assignment
from memory.claims.timeline import Doubt, Entry, Outcome, Timeline, is_trusted, lay_out
from memory.clock import Write
from memory.models import ClaimVersion, Proposal

FIRST_LOOK_AHEAD = 4
_FIELDS = ("slot", "slot_value", "valid_from", "valid_to", "superseded_by_id", "conflicts_with")


@dataclass
class _Change:
    """What has happened in one slot, between `first` and `last`."""

    first: datetime
    last: datetime
    values: set[int] = field(default_factory=set)
    placed: list[Entry] = field(default_factory=list)


@dataclass
class _Stretch:
    """The claims whose outcome may have changed, and the later ones that could end them."""

    slot: int
    affected: set[int]
    following: set[int]
    is_whole: bool


def recompute_timelines(write: Write, claim_ids: Collection[int]) -> set[int]:
    """Call when claims are new, withdrawn, judged or renamed. Returns the facts that changed."""
    placed = slot_assignment.place(write.actor, claim_ids)
    changes, entries = _changes(placed), dict(placed.entries)
    outcomes: dict[int, Outcome] = {}
    doubts: list[Doubt] = []
    ahead = FIRST_LOOK_AHEAD
    while changes:
        stretches = list(_stretches(write.actor.tenant_id, changes, ahead))
        wanted = {pk for stretch in stretches for pk in stretch.affected | stretch.following}
        entries |= slot_assignment.as_stored(write.actor, wanted - entries.keys())
        for stretch in stretches:
            if timeline := _lay_out(stretch, changes[stretch.slot], entries):
                outcomes |= timeline.outcomes
                doubts += timeline.doubts
                del changes[stretch.slot]
        ahead = min(ahead * 16, 2**31)
    _propose(write, doubts)
    return _store(write, entries, outcomes) | {doubt.target.fact for doubt in doubts}


def _changes(placed: slot_assignment.Placed) -> dict[int, _Change]:
    changes: dict[int, _Change] = {}
    for slot, value, start in placed.spots:
        change = changes.setdefault(slot, _Change(start, start))
        change.first, change.last = min(change.first, start), max(change.last, start)
        change.values.add(value)
    for entry in placed.entries.values():
        changes[entry.slot].placed.append(entry)
    return changes


def _lay_out(stretch: _Stretch, change: _Change, entries: dict[int, Entry]) -> Timeline | None:
    """What becomes of the affected claims, or None if that takes a longer stretch."""
    affected = {pk for pk in stretch.affected if entries[pk].slot == stretch.slot}
    affected.update(entry.id for entry in change.placed)
    # A file's revision may correct what the file said to have happened since.
    revised = (entries[pk].said_at for pk in affected if entries[pk].revises)
    reach = max(revised, default=change.last)
    if any(entries[pk].start <= reach for pk in stretch.following):
        change.last = reach
        return None
    own = [entries[pk] for pk in affected | stretch.following]
    whole = lay_out(own)
    outcomes = {pk: whole.outcomes[pk] for pk in affected}
    horizon = max((entry.start for entry in own), default=change.last)
    if not stretch.is_whole and not all(o.end and o.end <= horizon for o in outcomes.values()):
        return None
    return Timeline(outcomes, [doubt for doubt in whole.doubts if doubt.target.id in affected])


def _stretches(tenant_id: int, changes: dict[int, _Change], ahead: int) -> Iterator[_Stretch]:
    """Where values replace each other, a change reaches the claims that hold at its start.

    Where they accumulate, it reaches only claims about the same value.
    """
    with connection.cursor() as cursor:
        cursor.execute(
            """
            WITH open AS NOT MATERIALIZED (
                SELECT * FROM memory_claimversion WHERE tenant_id = %(tenant)s AND known_to IS NULL
            )
            SELECT change.slot,
                   ARRAY(SELECT claim_id FROM open WHERE slot = change.slot
                         AND valid_to IS NULL AND valid_from <= change.last
                         UNION ALL
                         SELECT claim_id FROM open WHERE slot = change.slot
                         AND valid_to >= change.first AND valid_from <= change.last),
                   ARRAY(SELECT claim_id FROM open WHERE slot = change.slot
                         AND valid_from > change.last
                         ORDER BY valid_from FETCH FIRST %(ahead)s ROWS WITH TIES)
            FROM unnest(%(slots)s::bigint[], %(first)s::timestamptz[], %(last)s::timestamptz[],
                        %(exclusive)s::boolean[]) AS change (slot, first, last, exclusive)
            WHERE change.exclusive
               OR EXISTS (SELECT FROM open WHERE slot = change.slot AND open.exclusive OFFSET 0)
            """,
            {
                "tenant": tenant_id,
                "slots": list(changes),
                "first": [change.first for change in changes.values()],
                "last": [change.last for change in changes.values()],
                "exclusive": [any(e.exclusive for e in c.placed) for c in changes.values()],
                "ahead": ahead,
            },
        )
        exclusive = {slot: (holding, later) for slot, holding, later in cursor.fetchall()}
    for slot, (holding, later) in exclusive.items():
        yield _Stretch(slot, set(holding), set(later), is_whole=len(later) < ahead)
    accumulating = {slot: changes[slot].values for slot in changes.keys() - exclusive}
    versions = ClaimVersion.objects.filter(
        tenant_id=tenant_id,
        slot_value__in={value for values in accumulating.values() for value in values},
        known_to=None,
    )
    alike = defaultdict(set)
    for slot, pk in versions.values_list("slot", "claim"):
        alike[slot].add(pk)
    yield from (_Stretch(slot, alike[slot], set(), is_whole=True) for slot in accumulating)


def _store(write: Write, entries: dict[int, Entry], outcomes: dict[int, Outcome]) -> set[int]:
    held = {v.claim_id: v for v in ClaimVersion.objects.filter(claim__in=outcomes, known_to=None)}
    implied = (_version(entries[pk], outcome) for pk, outcome in outcomes.items())
    versions = [new for new in implied if _fields(new) != _fields(held.get(new.claim_id))]
    write.close([held[version.claim_id] for version in versions if version.claim_id in held])
    write.add(versions)
    return {entries[version.claim_id].fact for version in versions}


def _version(entry: Entry, outcome: Outcome) -> ClaimVersion:
    return ClaimVersion(
        claim_id=entry.id,
        slot=entry.slot,
        slot_value=entry.value,
        exclusive=entry.exclusive,
        starts_by=entry.starts_by,
        valid_from=entry.start,
        valid_to=outcome.end,
        superseded_by_id=outcome.superseded_by,
        conflicts_with=list(outcome.conflicts_with),
    )


def _fields(version: ClaimVersion | None) -> list[object]:
    return [getattr(version, name, None) for name in _FIELDS]


def _propose(write: Write, doubts: list[Doubt]) -> None:
    key = write.actor.id_key
    named = {ids.public_id(key, "proposal", d.target.name, d.candidate.name): d for d in doubts}
    made = Proposal.objects.filter(tenant_id=write.actor.tenant_id, public_id__in=named)
    for public_id in made.values_list("public_id", flat=True):
        del named[public_id]
    write.add(
        [
            Proposal(
                public_id=public_id,
                cause=_cause(doubt),
                fact_id=doubt.target.fact,
                target_id=doubt.target.id,
                candidate_id=doubt.candidate.id,
            )
            for public_id, doubt in named.items()
        ]
    )


def _cause(doubt: Doubt) -> Proposal.Cause:
    if doubt.target.start == doubt.candidate.start:
        return Proposal.Cause.CONFLICT
    trusted = is_trusted(doubt.candidate, doubt.target)
    return Proposal.Cause.UNSURE if trusted else Proposal.Cause.TRUST
