"""Which candidates go into a briefing, and under which heading. Nothing here reads the store."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal, get_args

import numpy as np

from memory import plans
from memory.kinds import Kind
from memory.speakers import is_named
from retrieval.briefing.candidates import Candidate, topics_of
from retrieval.language import is_foreign

Section = Literal["profile", "rules", "decisions", "facts", "last_session", "tasks", "upcoming"]
SECTIONS: tuple[Section, ...] = get_args(Section)
RULES = (Kind.RULE, Kind.GLOBAL_RULE)
_SECTION_OF: dict[str, Section] = {
    **dict.fromkeys(RULES, "rules"),
    Kind.PROFILE: "profile",
    Kind.DECISION: "decisions",
    Kind.STATE: "facts",
    Kind.TASK: "tasks",
}

# Cosines of two topics, from which the later sentence stands for the earlier.
SAME_TOPIC, SAME_RULE, CLOSES, ECHOES = 0.63, 0.7, 0.45, 0.5
MIN_CONFIDENCE = 0.3
# How long a missed deadline, or a plan with no readable date, is still worth a mention; and how
# long before its day a birthday is.
OVERDUE, UNDATED, SOON = timedelta(days=30), timedelta(days=60), timedelta(days=21)

# An entry's worth is a sum of these, in log odds.
WORTH: dict[Section, float] = {
    "rules": 3.0,
    "tasks": 2.5,
    "upcoming": 2.5,
    "decisions": 1.2,
    "profile": 0.3,
    "facts": -0.5,
    "last_session": 0.5,
}
SINGLED_OUT, IS_CHANGE, OPENS, BY_ASSISTANT, UNREAD = 20.0, 1.0, 1.5, -2.0, -8.0
PER_LOG_CONFIDENCE = 1.5
# What each further entry of a section loses, so that a long one leaves room for the others.
CROWDING: dict[Section, float] = dict.fromkeys(SECTIONS, 0.15) | {"last_session": 0.7}
AGEING = 0.3  # for each doubling of the months since it was said. Rules and profiles do not age.


@dataclass(eq=False)
class Entry:
    said: Candidate
    section: Section
    worth: float
    due: datetime | None = None
    # The assistant's restatement, which may spell out what the user left to context.
    echo: Candidate | None = None
    stands_for: list[Candidate] = field(default_factory=list)


@dataclass(frozen=True)
class Choice:
    entries: list[Entry]  # the worthiest first
    # Facts that must not come in as another's context either: dismissed, or outdone by a later one.
    left_out: set[int]
    last: Candidate | None  # the last thing of substance that was said in a conversation


def choose(candidates: Sequence[Candidate], now: datetime, author: str = "") -> Choice:
    """`now` is in the reader's time zone, and `author` is the reader's."""
    said = sorted({c.pk: c for c in candidates}.values(), key=lambda c: c.order)
    last = next((c for c in reversed(said) if c.thread and c.topic and not c.is_external), None)
    session = last.thread_key if last else None
    entries = {c.pk: e for c in said if (e := _entry(c, said[0], now, author, session))}
    eligible = set(entries)
    for earlier, later in _repeats(said, entries):
        _give_way(earlier, later, entries)
    wanted = {pk: entry for pk, entry in entries.items() if not _is_dismissed(entry)}
    dismissed = {each.pk for each in said if each.is_dismissed}
    left_out = dismissed | (eligible - wanted.keys())
    return Choice(_taking_turns(list(wanted.values())), left_out, last)


def _entry(
    said: Candidate, first: Candidate, now: datetime, author: str, session: int | None
) -> Entry | None:
    if not said.holds or (said.is_doubted and not said.is_pinned):
        return None
    is_persona = said.is_persona and not said.is_external
    section, due = _place(said, now, session)
    if is_persona and section in (None, "facts"):
        section = "profile"
    if said.is_pinned or is_persona:
        return Entry(said, section or "facts", SINGLED_OUT + said.is_pinned, due)
    is_anothers = bool(author and said.author) and said.author != author
    if section is None or (section == "profile" and is_anothers):
        return None
    if (
        not said.kind
        or said.is_external
        or (said.kind in (Kind.EVENT, Kind.DONE) and section == "facts")
    ):
        return Entry(said, section, UNREAD)
    worth = WORTH[section] + PER_LOG_CONFIDENCE * math.log(said.confidence)
    if section != "last_session":
        worth += IS_CHANGE * said.is_change + BY_ASSISTANT * said.is_reply
    if section in ("profile", "facts") and said.is_in_turn_of(first):
        worth += OPENS  # People begin by saying who they are and what the work is.
    elif section in ("decisions", "facts", "tasks"):
        worth -= AGEING * math.log2(1 + max((now - said.said_at).days, 0) / 30)
    return Entry(said, section, worth, due)


def _place(
    said: Candidate, now: datetime, session: int | None
) -> tuple[Section | None, datetime | None]:
    """Its section, if any, and the day that it is about."""
    is_open = said.kind in (*_SECTION_OF, Kind.PLAN)
    if not said.kind:
        # Talk is either waiting to be read, or in a language that the tagger does not know.
        is_worthy = not said.thread or (is_foreign(said.text) and not said.is_reply)
        return "facts" if is_worthy and not said.text.endswith(("?", "？", "؟")) else None, None
    if said.is_reply and said.text.endswith("?"):
        return None, None
    if said.is_external:  # Its "I prefer" and "we will" are somebody else's.
        return "facts" if said.kind == Kind.STATE else None, None
    if said.planned_for and now < said.planned_for + plans.DAY:
        return "upcoming", said.planned_for
    if is_open and (day := plans.next_anniversary(said.text, now)):
        return "upcoming" if day - now <= SOON else None, day
    if said.confidence < MIN_CONFIDENCE and said.thread:
        return None, None
    if said.kind == Kind.PLAN:
        return _place_of_plan(said, now), said.planned_for
    if said.kind in (Kind.EVENT, Kind.DONE):
        if not said.thread:  # Someone thought it worth a note.
            return "facts" if said.kind == Kind.EVENT else None, None
        return "last_session" if said.thread_key == session else None, None
    return _SECTION_OF.get(said.kind), None


def _place_of_plan(said: Candidate, now: datetime) -> Section | None:
    """Of one that holds although its first day is over, or that has no date that we can read."""
    if said.planned_for is None:
        return "upcoming" if now - said.said_at <= UNDATED else None
    if now - said.planned_for > OVERDUE:
        return None
    return "tasks" if plans.is_deadline(said.text, said.said_at) else "facts"


def _repeats(
    said: Sequence[Candidate], entries: dict[int, Entry]
) -> Iterator[tuple[Candidate, Candidate]]:
    """Each entry with the later sentences on its topic: earlier entries first, then the nearest."""
    topics = topics_of(said)
    rows = [at for at, each in enumerate(said) if each.pk in entries]
    for at, cosines in zip(rows, topics[rows] @ topics.T, strict=True):
        near = at + 1 + np.flatnonzero(cosines[at + 1 :] >= min(ECHOES, CLOSES, SAME_TOPIC))
        for other in near[np.argsort(-cosines[near], kind="stable")]:
            if said[at].pk not in entries:
                break
            if cosines[other] >= _least_cosine(said[at], said[other]):
                yield said[at], said[other]


def _least_cosine(earlier: Candidate, later: Candidate) -> float:
    """How near the two must be for one of them to be enough."""
    if later.trust < earlier.trust or not _have_one_subject(earlier, later):
        return math.inf
    if _is_echo(earlier, later):
        return ECHOES
    if earlier.is_in_turn_of(later):
        return math.inf
    if earlier.kind in RULES:
        # Following a rule, or talking about its subject, does not end it.
        sets_one = later.kind in (*RULES, Kind.DECISION) and later.is_reply <= earlier.is_reply
        return SAME_RULE if sets_one else math.inf
    if earlier.kind in (Kind.TASK, Kind.PLAN) and later.kind == Kind.DONE:
        return CLOSES
    return SAME_TOPIC


def _give_way(earlier: Candidate, later: Candidate, entries: dict[int, Entry]) -> None:
    """An echo gives way to what it repeats. Otherwise the later sentence is the one to believe."""
    own, heir = entries[earlier.pk], entries.get(later.pk)
    if _is_echo(earlier, later):
        if heir and not later.is_pinned and heir.section != "last_session":
            own.echo = own.echo or (None if later.is_dismissed else later)
            del entries[later.pk]
    elif own.worth < SINGLED_OUT:
        del entries[earlier.pk]
        if heir and heir.section != "last_session":
            heir.stands_for += [earlier, *own.stands_for]
            if own.section not in ("tasks", "upcoming") and own.worth > heir.worth:
                heir.worth = own.worth


def _is_dismissed(entry: Entry) -> bool:
    """Or only the assistant's restatement of what was."""
    said = entry.said
    is_restated = said.is_reply and not (said.is_change or said.is_pinned)
    return said.is_dismissed or (is_restated and any(c.is_dismissed for c in entry.stands_for))


def _have_one_subject(one: Candidate, other: Candidate) -> bool:
    """Two people's homes are on one topic, and both hold."""
    if Kind.PROFILE not in (one.kind, other.kind):
        return True
    return len({c.speaker if is_named(c.speaker) else c.author for c in (one, other)}) == 1


def _is_echo(earlier: Candidate, later: Candidate) -> bool:
    is_answer = earlier.thread_key == later.thread_key and later.position == earlier.position + 1
    return is_answer and later.is_reply and not earlier.is_reply


def _taking_turns(entries: list[Entry]) -> list[Entry]:
    ranked = sorted(entries, key=lambda entry: (entry.worth, entry.said.order), reverse=True)
    taken = dict.fromkeys(SECTIONS, 0)
    for entry in ranked:
        if entry.worth < SINGLED_OUT:
            entry.worth -= CROWDING[entry.section] * taken[entry.section]
            taken[entry.section] += 1
    return sorted(ranked, key=lambda entry: -entry.worth)
