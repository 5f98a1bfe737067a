"""Chosen sentences as a reader is shown them, each with what it needs in order to make sense."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from retrieval.briefing import neighbours
from retrieval.briefing.entries import DESCRIPTIONS, Entry, Section
from retrieval.facts import FactView, read_facts
from retrieval.filters import Filters
from retrieval.ranking.hits import Hit

LONGEST_JOINED = 280  # characters
_ENDED = re.compile(r"[.!?:;…。！？][\"'”’)*]*$")


@dataclass(frozen=True)
class Point:
    section: Section
    # `best` is the fact. What it points back to is in `content`, or from another turn `exchange`.
    hit: Hit
    is_pinned: bool
    due: datetime | None  # the day that a plan, a deadline or a birthday is about


def points_of(
    filters: Filters, entries: Sequence[Entry], left_out: set[int], *, joins: bool = False
) -> list[Point]:
    """In the order given, and no sentence twice. With `joins`, those of one turn share a point."""
    echoes = {entry.said.pk: entry.echo.pk for entry in entries if entry.echo}
    facts = read_facts(filters, [*(entry.said.pk for entry in entries), *echoes.values()])
    entries = [entry for entry in entries if entry.said.pk in facts]
    unclear = {e.said.pk for e in entries if neighbours.needs_context(e.said.text)}
    before = neighbours.said_before(filters, unclear)
    apart = left_out | {entry.said.pk for entry in entries if entry.said.is_pinned}
    points: list[Point] = []
    shown: set[int] = set()
    for entry in entries:
        if (fact := facts[entry.said.pk]).pk in shown:
            continue
        excerpt, other = [fact], None
        if (context := before.get(fact.pk)) and context.pk not in shown | apart:
            is_own = context.episode_id == fact.episode_id
            excerpt, other = ([context, fact], None) if is_own else (excerpt, context)
        if other is None and fact.pk in unclear and fact.pk in echoes:
            other = facts.get(echoes[fact.pk])
        shown |= {each.pk for each in (*excerpt, other) if each}
        for mate in (facts[e.said.pk] for e in entries if joins and belong_together(entry, e)):
            if mate.pk not in shown and _read_as_one([*excerpt, mate]):
                excerpt.append(mate)
                shown.add(mate.pk)
        hit = _hit(fact, sorted(excerpt, key=lambda f: f.pk), other, entry.section, filters.moment)
        points.append(Point(entry.section, hit, entry.said.is_pinned, entry.due))
    return points


def belong_together(one: Entry, other: Entry) -> bool:
    """A plan keeps an item of its own, for its date and status."""
    is_alike = one.section == other.section or {one.section, other.section} <= {*DESCRIPTIONS}
    return is_alike and one.section != "upcoming" and one.said.is_in_turn_of(other.said)


def _read_as_one(facts: Sequence[FactView]) -> bool:
    """The lines of a list have no full stops, and would run into each other."""
    *earlier, last = sorted(facts, key=lambda fact: fact.pk)
    return sum(len(fact.text) for fact in facts) <= LONGEST_JOINED and all(
        fact.heading == last.heading and _ENDED.search(fact.text) for fact in earlier
    )


def _hit(
    fact: FactView, excerpt: list[FactView], other: FactView | None, section: Section, now: datetime
) -> Hit:
    half = Hit(other, [other], other.status_at(now), 0, {}) if other else None
    return Hit(fact, excerpt, fact.status_at(now), 0, {section: 1}, section=section, exchange=half)
