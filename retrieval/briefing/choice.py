"""Which candidates go into a briefing, and in what order. Nothing here reads the store."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from memory.kinds import RULES, Kind
from memory.speakers import is_named
from retrieval.briefing.asks import is_of_the_moment, is_put_off, promises_for_good
from retrieval.briefing.candidates import Candidate, topics_of
from retrieval.briefing.entries import SECTIONS, Entry, Section, entry_of
from retrieval.briefing.worth import is_worth_room, weigh
from retrieval.index.terms import terms_of

# Cosines of two topics, from which the later sentence stands for the earlier.
SAME_TOPIC, SAME_TASK, SAME_RULE, CLOSES, ECHOES = 0.55, 0.63, 0.7, 0.45, 0.5
TAKES_NOTE = 0.15  # A rule, task or plan in reply to one is nearly always the same one.
# The lowest of those that can apply to a sentence, outside the reply to it.
_LOWEST: dict[str, float] = {Kind.RULE: SAME_RULE, Kind.TASK: CLOSES, Kind.PLAN: CLOSES}
_NOTED = {*RULES, Kind.TASK, Kind.PLAN}
# What each further entry of a section loses, so that a long one leaves room for the others.
CROWDING: dict[Section, float] = dict.fromkeys(SECTIONS, 0.15) | {"last_session": 2.0}
# However many rules there are, the first few of what is at hand come no later than this one.
AT_HAND: dict[Section, int] = {"last_session": 2, "tasks": 2, "upcoming": 1}
LEADING_RULES = 10
LINES_OF_A_DOCUMENT = 3

# For each entry and each outdated sentence, by its place in what was said: its cosines with all.
Cosines = dict[int, NDArray[np.float32]]


@dataclass(frozen=True)
class Choice:
    entries: list[Entry]  # the worthiest first
    # Facts that must not come in as another's context either: dismissed, or outdone by a later one.
    left_out: set[int]
    last: Candidate | None  # the last thing of substance that was said in a conversation


def choose(candidates: Sequence[Candidate], now: datetime, author: str = "") -> Choice:
    """`now` is in the reader's time zone, and `author` is the reader's."""
    choice = standing(candidates, now, author)
    if choice.entries:
        weigh(choice.entries, min(candidates, key=lambda each: each.order), now)
    return replace(choice, entries=_taking_turns(_worth_room(choice.entries)))


def standing(candidates: Sequence[Candidate], now: datetime, author: str = "") -> Choice:
    """All that still holds, each thing once, and not yet weighed."""
    each_once = {c.pk: c for c in candidates}.values()
    told = (c for c in each_once if c.mark or c.is_persona or not is_of_the_moment(c))
    said = sorted(told, key=lambda c: c.order)
    talk = (c for c in reversed(said) if c.thread and c.topic)
    last = next((c for c in talk if not (c.is_external or c.is_invalidated)), None)
    session = last.thread_key if last else None
    entries = {c.pk: e for c in said if (e := entry_of(c, now, author, session))}
    eligible = set(entries)
    cosines = _cosines_of(said, entries)
    for earlier, later in _repeats(said, cosines, entries):
        _give_way(earlier, later, entries)
    wanted = [entry for entry in entries.values() if not (_is_dismissed(entry) or _is_guess(entry))]
    for entry in wanted:  # Only now is it known which reports stand for nothing that was said.
        is_detail = entry.said.is_reply and not (entry.stands_for or entry.said.is_change)
        if entry.section == "facts" and is_detail and entry.said.thread_key == session:
            entry.section = "last_session"
    _find_rivals(wanted, said, cosines)
    dismissed = {each.pk for each in said if each.is_dismissed}
    return Choice(wanted, dismissed | (eligible - {entry.said.pk for entry in wanted}), last)


def _cosines_of(said: Sequence[Candidate], entries: dict[int, Entry]) -> Cosines:
    topics = topics_of(said)
    rows = [at for at, each in enumerate(said) if each.pk in entries or each.is_outdated]
    return dict(zip(rows, topics[rows] @ topics.T, strict=True))


def _repeats(
    said: Sequence[Candidate], rows: Cosines, entries: dict[int, Entry]
) -> Iterator[tuple[Candidate, Candidate]]:
    """Each entry with the later sentences on its topic: earlier entries first, then the nearest.

    What is out of date is among them too, since its echo is no less so.
    """
    turns = _turns_of(said)
    for at, cosines in rows.items():
        is_next = (turns[:, 0] == turns[at, 0]) & (turns[:, 1] == turns[at, 1] + 1)
        is_entry = said[at].pk in entries
        least = _LOWEST.get(said[at].kind, SAME_TOPIC) if is_entry else math.inf
        near = at + 1 + np.flatnonzero((is_next | (cosines >= least))[at + 1 :])
        for other in near[np.argsort(-cosines[near], kind="stable")]:
            if said[at].pk not in entries and not is_next[other]:
                continue
            if cosines[other] >= _least_cosine(said[at], said[other], said[at].pk in entries):
                yield said[at], said[other]


def _least_cosine(earlier: Candidate, later: Candidate, stands: bool) -> float:
    """How near the two must be for one of them to be enough, while the earlier `stands` or not."""
    if later.trust < earlier.trust or not _have_one_subject(earlier, later):
        return math.inf
    if _is_carried_out(earlier, later):
        return -math.inf
    if _is_echo(earlier, later):
        # However a reply words a rule that is over, it would mislead.
        is_noted = {earlier.kind, later.kind} <= _NOTED or (earlier.kind in RULES and not stands)
        return TAKES_NOTE if is_noted else ECHOES
    if earlier.is_in_turn_of(later) or not later.may_outdate(earlier):
        return math.inf
    if earlier.kind in RULES:
        # Following a rule, or talking about its subject, does not end it.
        sets_one = later.kind in (*RULES, Kind.DECISION) and later.is_reply <= earlier.is_reply
        return SAME_RULE if sets_one else math.inf
    if earlier.kind in (Kind.TASK, Kind.PLAN):  # Any two tasks are rather near.
        if later.kind == Kind.DONE:
            return CLOSES
        return SAME_TOPIC if _share_words(earlier, later) else SAME_TASK
    return SAME_TOPIC


def _give_way(earlier: Candidate, later: Candidate, entries: dict[int, Entry]) -> None:
    """An echo gives way to what it repeats. Otherwise the later sentence is the one to believe."""
    own, heir = entries.get(earlier.pk), entries.get(later.pk)
    if _is_echo(earlier, later):
        # A reply that has replaced what it answers is no echo of it.
        is_news = later.is_pinned or earlier.successor == later.pk
        if heir and not is_news and heir.section != "last_session":
            del entries[later.pk]
            if own and not later.is_dismissed:
                own.echo = own.echo or later
    elif own and not earlier.is_singled_out:
        del entries[earlier.pk]
        if heir and heir.section != "last_session":
            heir.stands_for += [earlier, *own.stands_for]


def _find_rivals(entries: Sequence[Entry], said: Sequence[Candidate], rows: Cosines) -> None:
    """Not in its own turn or the reply, nor of less trust, nor the assistant's against a rule."""
    places = {each.pk: at for at, each in enumerate(said)}
    turns, is_reply = _turns_of(said), np.array([each.is_reply for each in said], bool)
    trust = np.array([each.trust for each in said])
    is_withdrawn = np.array([each.is_invalidated for each in said], bool)
    for entry in entries:
        at = places[entry.said.pk]
        is_apart = (turns[:, 0] != turns[at, 0]) | (turns[:, 1] > turns[at, 1] + 1)
        counts = is_apart & (trust >= trust[at]) & ~(is_reply & (entry.section == "rules"))
        counts &= ~is_withdrawn
        if entry.said.affirmed_at:
            counts &= np.array([each.may_outdate(entry.said) for each in said])
        entry.rival = float((rows[at] * counts)[at:].max())


def _turns_of(said: Sequence[Candidate]) -> NDArray[np.int64]:
    return np.array([(each.thread_key, each.position) for each in said], np.int64).reshape(-1, 2)


def _is_dismissed(entry: Entry) -> bool:
    """Or only the assistant's restatement of what was."""
    said = entry.said
    is_restated = said.is_reply and not (said.is_change or said.is_pinned)
    return said.is_dismissed or (is_restated and any(c.is_dismissed for c in entry.stands_for))


def _is_guess(entry: Entry) -> bool:
    """An assistant knows of the user only what it has been told, and sets no rules.

    What reads like one is advice, or repeats a pasted text or a one-off order, unless it is a
    promise for good.
    """
    said = entry.said
    if said.is_change or said.is_singled_out or not said.is_reply:
        return False
    if entry.section == "rules":
        return all(each.is_reply for each in entry.stands_for) and not promises_for_good(said)
    return entry.section == "profile" and not entry.stands_for


def _have_one_subject(one: Candidate, other: Candidate) -> bool:
    """Two people's homes are on one topic, and both hold."""
    if Kind.PROFILE not in (one.kind, other.kind):
        return True
    return len({c.speaker if is_named(c.speaker) else c.author for c in (one, other)}) == 1


def _is_echo(earlier: Candidate, later: Candidate) -> bool:
    return _answers(earlier, later) and not _is_carried_out(earlier, later)


def _is_carried_out(earlier: Candidate, later: Candidate) -> bool:
    """A wish such as "we need an export" is no open task if the reply tells what was done.

    The two are seldom near enough in topic to be judged as a pair.
    """
    is_report = earlier.kind == Kind.TASK and later.kind in (Kind.EVENT, Kind.DONE)
    is_closed = is_report and _answers(earlier, later) and later.may_outdate(earlier)
    return is_closed and not is_put_off(earlier)


def _share_words(one: Candidate, other: Candidate) -> bool:
    return len({*terms_of(one.text)} & {*terms_of(other.text)}) > 1


def _answers(earlier: Candidate, later: Candidate) -> bool:
    return later.follows(earlier) and later.is_reply and not earlier.is_reply


def _worth_room(entries: Sequence[Entry]) -> list[Entry]:
    """A document's first lines say what it is. The rest is for a recall to find."""
    lines: Counter[int | None] = Counter()
    kept = []
    for entry in sorted(filter(is_worth_room, entries), key=lambda e: e.said.said_at, reverse=True):
        said = entry.said
        is_text = (said.is_external or not (said.kind or said.thread)) and not said.is_singled_out
        text = None if said.is_external else said.thread_key  # All outside text counts as one.
        lines[text] += is_text
        if not is_text or lines[text] <= LINES_OF_A_DOCUMENT:
            kept.append(entry)
    return kept


def _taking_turns(entries: list[Entry]) -> list[Entry]:
    ranked = sorted(entries, key=lambda entry: (entry.worth, entry.said.order), reverse=True)
    taken = dict.fromkeys(SECTIONS, 0)
    weighed = [entry for entry in ranked if not entry.said.is_singled_out]
    for entry in weighed:
        entry.worth -= CROWDING[entry.section] * taken[entry.section]
        taken[entry.section] += 1
    if many := [entry for entry in weighed if entry.section == "rules"][LEADING_RULES - 1 :]:
        for section, count in AT_HAND.items():
            for entry in [entry for entry in weighed if entry.section == section][:count]:
                entry.worth = max(entry.worth, many[0].worth)
    return sorted(ranked, key=lambda entry: -entry.worth)
