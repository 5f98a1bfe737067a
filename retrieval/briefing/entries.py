"""Whether a sentence may go into a briefing, and under which heading."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal, get_args

from memory import plans
from memory.kinds import RULES, Kind
from retrieval.briefing.candidates import Candidate
from retrieval.language import is_foreign

Section = Literal["profile", "rules", "decisions", "facts", "last_session", "tasks", "upcoming"]
SECTIONS: tuple[Section, ...] = get_args(Section)
DESCRIPTIONS: tuple[Section, ...] = ("profile", "decisions", "facts")
_SECTION_OF: dict[str, Section] = {
    **dict.fromkeys(RULES, "rules"),
    Kind.PROFILE: "profile",
    Kind.DECISION: "decisions",
    Kind.STATE: "facts",
    Kind.TASK: "tasks",
}

MIN_CONFIDENCE = 0.3  # in its kind, of a sentence that may not last either
MIN_WORDS = 4  # "Fixed." or "Port 4100." tells nothing by itself.
# How long a missed deadline, or a plan with no readable date, is still worth a mention; and how
# long before its day a birthday is.
OVERDUE, UNDATED, SOON = timedelta(days=30), timedelta(days=60), timedelta(days=21)


@dataclass(eq=False)
class Entry:
    said: Candidate
    section: Section
    due: datetime | None = None
    worth: float = 0.0
    rival: float = 0.0  # the cosine of the nearest later news, which may have outdated it unnoticed
    # The assistant's restatement, which may spell out what the user left to context.
    echo: Candidate | None = None
    stands_for: list[Candidate] = field(default_factory=list)


def entry_of(said: Candidate, now: datetime, author: str, session: int | None) -> Entry | None:
    """`author` is the reader's, and `session` the key of the latest conversation."""
    if not said.holds or (said.is_doubted and not said.is_pinned):
        return None
    section, due = _place(said, now, session)
    if said.is_persona and not said.is_external and section in (None, "facts"):
        section = "profile"
    if said.is_singled_out:
        return Entry(said, section or "facts", due)
    is_anothers = bool(author and said.author) and said.author != author
    if section is None or (section == "profile" and is_anothers):
        return None
    return Entry(said, section, due)


def _place(
    said: Candidate, now: datetime, session: int | None
) -> tuple[Section | None, datetime | None]:
    """Its section, if any, and the day that it is about."""
    is_open = said.kind in (*_SECTION_OF, Kind.PLAN)
    if not said.is_prose:
        return None, None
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
    if said.confidence < MIN_CONFIDENCE and said.thread and (said.is_reply or not said.may_last):
        return None, None
    if said.kind == Kind.PLAN:
        return _place_of_plan(said, now), said.planned_for
    if said.kind in (Kind.EVENT, Kind.DONE):
        return _place_of_event(said, session), None
    return _SECTION_OF.get(said.kind), None


def _place_of_event(said: Candidate, session: int | None) -> Section | None:
    if said.thread and said.thread_key == session:
        return "last_session" if len(said.text.split()) >= MIN_WORDS else None
    # Someone thought it worth a note, or told of it as of a change that lasts.
    is_kept = not said.thread or (said.may_last and not said.is_reply)
    return "facts" if said.kind == Kind.EVENT and is_kept else None


def _place_of_plan(said: Candidate, now: datetime) -> Section | None:
    """Of one that holds although its first day is over, or that has no date that we can read."""
    if said.planned_for is None:
        return "upcoming" if now - said.said_at <= UNDATED else None
    if now - said.planned_for > OVERDUE:
        return None
    return "tasks" if plans.is_deadline(said.text, said.said_at) else "facts"
