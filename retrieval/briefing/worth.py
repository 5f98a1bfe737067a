"""The log odds that a briefing must hold an entry. `benchmarks.tuning.briefing` fits them."""

import json
import math
import re
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from memory.kinds import RULES, Kind
from retrieval.briefing.candidates import Candidate, topics_of
from retrieval.briefing.entries import DESCRIPTIONS, Entry

FITTED = Path(__file__).with_name("worth.json")

# No labels speak for these, so they are set by hand.
SINGLED_OUT, LAST_SESSION, FILLER = 20.0, 1.8, -20.0
UNRELATED = 0.25  # a cosine of topics
# A sentence whose kind is in doubt needs this worth, however much room is left.
DOUBTFUL, MIN_WORTH = 0.5, -3.0
MAX_WORDS = 30  # A longer sentence says no more.
_CUES = {
    name: re.compile(pattern, re.IGNORECASE)
    for name, pattern in {
        "number": r"\d",
        # What any advice has to allow for.
        "need": r"\b(?:allerg|intoleran|co?eliac|vegan|vegetarian|pesc[ae]tarian|halal|kosher"
        r"|diabet|asthma|epilep|pregnan|diagnos|medicat|prescri|wheelchair|deaf|blind|dyslex|adhd"
        r"|autis|phobi|sober|\d+ ?mg\b|(?:can['’]?t|cannot|don['’]?t|doesn['’]?t|not|never) "
        r"(?:eat|drink|drive|take|have|see|hear|walk)\b)",
        "introduction": r"\b(?:my name|call me|i(?:['’]?m| am) (?:an?|the) (?!bit|little|lot)"
        r"|(?:i|we) (?:live|work|run|teach|study)\b"
        r"|this (?:repo|project|app|service|is (?:an?|the|our|my))\b"
        r"|(?:i|we)(?:['’]?m|['’]re| am| are) (?:building|writing|working on))",
    }.items()
}


@cache
def weights() -> NDArray[np.float64]:
    fitted = json.loads(FITTED.read_text())
    return np.array([*fitted["signals"].values(), *fitted["topic"]])


def weigh(entries: Sequence[Entry], first: Candidate, now: datetime) -> None:
    """`first` is the earliest sentence in view."""
    odds = table_of(entries, first, now) @ weights()
    for entry, fitted in zip(entries, odds.tolist(), strict=True):
        if is_fitted(entry):
            entry.worth = fitted
        elif entry.said.is_singled_out:
            entry.worth = SINGLED_OUT + entry.said.is_pinned
        elif _is_filler(entry):
            entry.worth = FILLER
        else:
            entry.worth = LAST_SESSION + math.log(entry.said.confidence) / 2 + _length(entry.said)


def is_fitted(entry: Entry) -> bool:
    return not (entry.said.is_singled_out or _is_filler(entry) or entry.section == "last_session")


def is_worth_room(entry: Entry) -> bool:
    is_doubtful = entry.said.confidence < DOUBTFUL or entry.said.kind == Kind.EVENT
    return not (is_doubtful and is_fitted(entry)) or entry.worth >= MIN_WORTH


def table_of(entries: Sequence[Entry], first: Candidate, now: datetime) -> NDArray[np.float64]:
    """A row for each: its signals, then its topic, since a job counts for more than a hobby."""
    topics = topics_of([entry.said for entry in entries])
    topics[[entry.section not in DESCRIPTIONS for entry in entries]] = 0
    return np.hstack([[[*signals_of(entry, first, now).values()] for entry in entries], topics])


def signals_of(entry: Entry, first: Candidate, now: datetime) -> dict[str, float]:
    said, tellings = entry.said, [entry.said, *entry.stands_for]
    is_rule = any(each.kind in RULES for each in tellings) and entry.section != "upcoming"
    section = "rules" if is_rule else entry.section
    rival = max(entry.rival - UNRELATED, 0) / UNRELATED
    months = max((now - said.said_at).days, 0) / 30
    return {
        "bias": 1.0,
        **{name: section == name for name in ("rules", "tasks", "upcoming", "decisions", "facts")},
        "confidence": math.log(max(each.confidence for each in tellings)),
        "dated": entry.due is not None,
        "by the assistant": all(each.is_reply for each in tellings),
        "note": not said.thread,
        "change": said.is_change,
        "acknowledged": entry.echo is not None,
        "rival": 0.0 if section == "rules" else rival,
        "rival of a task": rival if section == "tasks" else 0.0,
        "rival of a rule": rival if section == "rules" else 0.0,
        # People begin by saying who they are and what the work is.
        "first turn": any(each.is_in_turn_of(first) for each in tellings),
        "first conversation": any(each.thread_key == first.thread_key for each in tellings),
        "age": math.log2(1 + months) if section in ("decisions", "facts", "tasks") else 0.0,
        "length": _length(said),
        **{
            name: section in DESCRIPTIONS and bool(cue.search(said.text))
            for name, cue in _CUES.items()
        },
    }


def _length(said: Candidate) -> float:
    return math.log(min(len(said.text.split()), MAX_WORDS) / MAX_WORDS)


def _is_filler(entry: Entry) -> bool:
    """Unread text, outside text and notes of events come only if there is room."""
    said = entry.said
    return not said.kind or said.is_external or (said.kind == Kind.EVENT and not said.thread)
