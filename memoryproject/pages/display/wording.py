"""Words for people, in place of those that programs and agents are given."""

import re
from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise

from accounts.errors import Conflict, Failure, Invalid, NotFound, Unavailable
from memoryproject.operations.recall.explain import HistoryEntry

LONGEST_CHOICE = 30

WORDS = {
    # Statuses
    "past": "no longer true",
    "conflicting": "in conflict",
    # Trust
    "operator": "a person, on these pages",
    "agent": "an agent",
    "external": "an outside document",
    # What ended a fact
    "rule": "a rule",
    "model": "the model",
    "chat model": "the chat model",
    "person": "a person",
    # Changes
    "added": "new",
    "changed": "replaced",
    "removed": "ended",
    "restored": "true again",
    # Why two names are one
    "spelling": "spelt alike",
    "alias": "given as another name",
    "request": "merged on request",
    # The briefing
    "profile": "about you",
    "rules": "rules and preferences",
    "facts": "worth knowing",
    "last_session": "last time",
    "tasks": "open tasks",
}
_FIELDS = {
    "valid_at": "True on",
    "known_at": "Known on",
    "as_of_left": "From",
    "as_of_right": "To",
    "t_invalid": "The end date",
    "t_ref": "The date",
    "time_axis": "The kind of time",
    "content": "The text",
    "query": "The search",
    "offset": "The page",
    "file": "The file",
    "fact_id": "This fact",
    "by_fact_id": "The other fact",
    "proposal_id": "This question",
    "entity_id": "The name",
    "target_type": "The address",
    "target_id": "The address",
    "file_of": "This message",
}
_GONE = "That is not in this memory. It may have been erased, or be in another of yours."
_MESSAGES = {
    r"\w+: there is no \w+:[0-9a-f]{24}.*": _GONE,
    r"\w+: must be `\w+:`.*": "The address is not that of the right kind of thing.",
    "known_at: the fact has changed.*": "This fact has changed since you opened the page.",
    "content: is what the fact already says.": "That is what it already says.",
    "by_fact_id: it has been invalidated.": "The other fact is marked as no longer true.",
    r"entity:\w+ is not merged.*": "That name is not merged into another.",
    "Lifting tombstones is for an owner.*": "Only an owner can let erased text in again.",
}
_GUIDANCE = {
    Invalid.guidance: "Check what you entered, and try again.",
    NotFound.guidance: "Check the address, or search for it.",
    Conflict.guidance: "Reload the page, and decide again.",
    Unavailable.guidance: "Try again in a moment.",
    "Read it again, and then decide.": "Nothing was changed. Reload the page, and decide again.",
    "Reinstate it first.": "Mark it as still true first.",
    "To say that it is still true, reinstate it.": "If it has ended by mistake, use Still true.",
    "To say that it was never true, use invalidate.": "Or mark it as never true.",
    "Name the entity that was merged, not the one that it was merged into.": "Reload the page.",
}


def plain(term: str) -> str:
    return WORDS.get(term, term.replace("_", " "))


def reword(failure: Failure) -> None:
    """Names a form's field where the message named an argument."""
    message = str(failure)
    known = (words for pattern, words in _MESSAGES.items() if re.fullmatch(pattern, message))
    message = re.sub(r"(?:^|(?<=\. ))([a-z_]+): ", _field, next(known, message))
    failure.args = (message.replace("The entities cannot", "The names cannot"),)
    failure.guidance = _GUIDANCE.get(failure.guidance, failure.guidance)


def choices(one: str, other: str) -> tuple[str, str]:
    """What to call two rivals on their buttons: their values, if those can be told apart there."""
    looks = {" ".join(value.casefold().split()) for value in (one, other)}
    is_clear = len(looks) == 2 and max(len(one), len(other)) <= LONGEST_CHOICE
    return (f"“{one}”", f"“{other}”") if is_clear else ("the first", "the second")


def steps(history: Sequence[HistoryEntry]) -> list[tuple[str, HistoryEntry]]:
    """What happened to a fact at each version that a person could tell from the last."""
    later = [(_deed(before, after), after) for before, after in pairwise(history)]
    return [("Learned", history[0]), *(step for step in later if step[0])]


def _field(found: re.Match[str]) -> str:
    return f"{_FIELDS.get(found[1]) or found[1].replace('_', ' ').capitalize()}: "


def _deed(before: HistoryEntry, after: HistoryEntry) -> str:
    old, new = dict(before), dict(after)
    differs = {name for name in old | new if old.get(name) != new.get(name)}
    if "superseded_by" in differs and "superseded_by" in after:
        return "Replaced"
    if "t_invalid" in differs and "t_invalid" in after:
        return "No longer true" if _has_ended(after) else "Given an end date"
    if after.get("reinstated"):
        return "Marked as still true"
    if "t_invalid" in differs:
        return "No longer has an end"
    if "maybe_superseded_by" in differs:
        return "Possibly replaced" if "maybe_superseded_by" in after else "No longer in doubt"
    if "archived" in differs:
        return "Archived" if "archived" in after else "Restored from the archive"
    return "Dated" if "t_valid" in differs else ""


def _has_ended(entry: HistoryEntry) -> bool:
    start, end, then = (
        datetime.fromisoformat(at)
        for at in (entry["t_valid"], entry["t_invalid"], entry["known_from"])
    )
    return end <= max(start, then)
