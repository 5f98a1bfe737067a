"""What replaces what in one slot: a pure function of its claims, whatever order they came in."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain, groupby, islice, takewhile
from typing import NamedTuple

from memory.claims.gazetteer import Extent
from memory.claims.statements import Stance

# How many rivals one claim lists, and how many proposals it can raise.
MAX_RIVALS = 5


class Position(NamedTuple):
    """What a claim asserts, which alone decides what it contradicts."""

    value: int
    denies: bool
    exclusive: bool

    def contradicts(self, other: "Position") -> bool:
        if self.denies or other.denies:
            return self.value == other.value and self.denies != other.denies
        return self.exclusive and other.exclusive and self.value != other.value


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    id: int
    fact: int
    name: str  # Breaks ties the same way in any order of arrival.
    slot: int
    value: int
    words: frozenset[str] = frozenset()  # of the value, if it is a name
    extent: Extent = ""  # of the value, if it is a place
    exclusive: bool
    stance: str
    trust: int
    said_at: datetime
    start: datetime
    starts_by: datetime | None = None  # the end of the day, month or year that it is dated to
    stated_end: datetime | None = None
    withdrawn_at: datetime | None = None  # invalidated, or removed from its file
    removed_at: datetime | None = None
    source: int
    revises: bool = False  # A file's later revision was first to say it.
    thread: int
    turn: int
    # The values that a verdict says it replaces, each with the verdict's trust.
    overrules: Mapping[int, int] = field(default_factory=dict)
    spares: frozenset[int] = frozenset()  # the values that a verdict says it does not
    spared_facts: frozenset[int] = frozenset()  # A caller has said that it does not end these.
    # The claim as it would stand without less trusted callers' aliases, if they change it.
    unaliased: "Entry | None" = None

    @property
    def position(self) -> Position:
        return Position(self.value, self.stance == Stance.ENDS, self.exclusive)

    @property
    def own_end(self) -> datetime | None:
        ends = [end for end in (self.stated_end, self.withdrawn_at) if end]
        return max(min(ends), self.start) if ends else None


class Outcome(NamedTuple):
    """The claim is valid from its start until `end`. If they are equal, it never was."""

    end: datetime | None
    superseded_by: int | None = None
    conflicts_with: tuple[int, ...] = ()


class Doubt(NamedTuple):
    """`candidate` contradicts `target`, and it takes a person to say whether it replaces it."""

    target: Entry
    candidate: Entry


@dataclass
class Timeline:
    outcomes: dict[int, Outcome] = field(default_factory=dict)
    doubts: list[Doubt] = field(default_factory=list)


def start_among(entry: Entry, others: Iterable[Entry]) -> datetime:
    """The start of a claim that may be dated only to a period, such as "last month".

    It is the period's start, unless a rival was stated during it. Then it is the period's end.
    """
    latest = entry.starts_by
    if latest is None or (entry.stated_end and entry.stated_end <= latest):
        return entry.start
    meanwhile = (o for o in others if o.said_at < latest and entry.start <= o.start < latest)
    late = any(o.own_end != o.start and _replaces(o, entry) for o in meanwhile)
    return latest if late else entry.start


def threatens(rival: Entry, entry: Entry) -> bool:
    """Whether a claim that starts no earlier could end this one, or be in conflict with it."""
    is_earlier_turn = rival.thread == entry.thread and rival.turn < entry.turn
    has_lost = is_earlier_turn or rival.value in entry.overrules
    is_corrected = rival.start == entry.start and has_lost and _replaces(entry, rival)
    return rival.own_end != rival.start and _opposes(rival, entry) and not is_corrected


def is_trusted(newer: Entry, older: Entry) -> bool:
    """Lower trust never ends higher, by a claim or by an alias that sets two claims at odds."""
    if newer.trust != older.trust or not (newer.unaliased or older.unaliased):
        return newer.trust >= older.trust
    newer, older = newer.unaliased or newer, older.unaliased or older
    return newer.slot == older.slot and _opposes(newer, older) and not _may_nest(newer, older)


def lay_out(entries: Iterable[Entry]) -> Timeline:
    ordered = sorted(entries, key=lambda e: (e.start, e.position.denies, e.name))
    timeline = Timeline({entry.id: Outcome(entry.own_end) for entry in ordered})
    holding: dict[Position, list[Entry]] = {}
    simultaneous = []
    for start, together in groupby(ordered, lambda entry: entry.start):
        standing = _uncorrected([entry for entry in together if entry.own_end != start], timeline)
        standing = [entry for entry in standing if not _is_revised(entry, holding, timeline)]
        for entry in standing:
            _supersede(entry, holding, timeline)
        for entry in standing:
            holding.setdefault(entry.position, []).append(entry)
        simultaneous.append(standing)
    for standing in simultaneous:
        _mark_conflicts(standing, timeline)
    return timeline


def _opposes(one: Entry, other: Entry) -> bool:
    """One sentence may give several values at once, and a person may say that both are true.

    "Mia" may be short for "Mia Roos", so neither is news against the other.
    """
    nested = one.value != other.value and (one.words <= other.words or other.words <= one.words)
    return (
        one.position.contradicts(other.position)
        and one.fact != other.fact
        and not (nested and one.words and other.words)
        and other.value not in one.spares
        and other.fact not in one.spared_facts
    )


def _may_nest(one: Entry, other: Entry) -> bool:
    """A town that the gazetteer lacks may lie in the other's area."""
    return {one.extent, other.extent} == {"area", "unknown"}


def _may_end(newer: Entry, older: Entry) -> bool:
    sure = newer.stance != Stance.UNSURE and not _may_nest(newer, older)
    verdict = newer.overrules.get((older.unaliased or older).value, 0)
    return (sure and is_trusted(newer, older)) or verdict >= older.trust


def _replaces(newer: Entry, older: Entry) -> bool:
    return _opposes(newer, older) and _may_end(newer, older)


def _outlasts(kept: Entry, gone: Entry) -> bool:
    """Whether their file still had `kept` after it had dropped `gone`."""
    if gone.removed_at is None or kept.source != gone.source:
        return False
    return kept.removed_at is None or kept.removed_at > gone.removed_at


def _is_revised(entry: Entry, holding: dict[Position, list[Entry]], timeline: Timeline) -> bool:
    """The revision that drops a claim, and puts one from earlier in its place, corrects it."""
    if entry.removed_at is None:
        return False
    for other in chain.from_iterable(holding.values()):
        in_its_place = other.said_at == entry.removed_at and _outlasts(other, entry)
        holds = other.own_end is None or other.own_end > entry.start
        if in_its_place and holds and _replaces(other, entry):
            timeline.outcomes[entry.id] = Outcome(entry.start, other.id)
            return True
    return False


def _uncorrected(together: list[Entry], timeline: Timeline) -> list[Entry]:
    """Of claims with one start, a later turn or revision corrects an earlier one."""
    threads = defaultdict(list)
    for entry in sorted(together, key=lambda entry: -entry.turn):
        threads[entry.thread].append(entry)
    chosen = [entry for entry in together if entry.overrules]

    def correctors(entry: Entry) -> Iterator[Entry]:
        yield from (other for other in chosen if entry.value in other.overrules)
        yield from takewhile(lambda other: other.turn > entry.turn, threads[entry.thread])

    standing = []
    for entry in together:
        for other in correctors(entry):
            if _replaces(other, entry):
                timeline.outcomes[entry.id] = Outcome(entry.start, other.id)
                break
        else:
            standing.append(entry)
    return standing


def _supersede(newer: Entry, holding: dict[Position, list[Entry]], timeline: Timeline) -> None:
    doubts = []
    for position in [held for held in holding if newer.position.contradicts(held)]:
        survivors = []
        for older in holding.pop(position):
            if older.own_end and older.own_end < newer.start:
                continue
            if _replaces(newer, older) and not _outlasts(older, newer):
                timeline.outcomes[older.id] = Outcome(newer.start, newer.id)
            else:
                survivors.append(older)
        if survivors:
            holding[position] = survivors
            opposed = (e for e in survivors if _opposes(newer, e) and not _outlasts(e, newer))
            unsettled = [older for older in opposed if older.own_end != newer.start]
            # A verdict covers every claim of the value, so ask about the most trusted.
            doubts += sorted(unsettled, key=lambda older: older.trust)[-1:]
    doubts.sort(key=lambda older: older.start)
    timeline.doubts += [Doubt(older, newer) for older in doubts[-MAX_RIVALS:]]


def _mark_conflicts(standing: list[Entry], timeline: Timeline) -> None:
    """Rivals conflict unless something has come to end one of them before the other."""
    by_end: dict[datetime | None, dict[Position, list[Entry]]] = defaultdict(dict)
    for entry in standing:
        if entry.withdrawn_at is None:
            by_end[timeline.outcomes[entry.id].end].setdefault(entry.position, []).append(entry)
    for sides in by_end.values():
        for position, entries in sides.items():
            for entry in entries:
                opposed = (sides[side] for side in sides if position.contradicts(side))
                rivals = (e for side in opposed for e in side if _opposes(e, entry))
                listed = list(islice((e for e in rivals if _opposes(entry, e)), MAX_RIVALS))
                timeline.outcomes[entry.id] = timeline.outcomes[entry.id]._replace(
                    conflicts_with=tuple(sorted(rival.id for rival in listed))
                )
                timeline.doubts += [Doubt(e, entry) for e in listed if e.name < entry.name]
