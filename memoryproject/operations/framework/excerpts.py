"""A text's opening, on one line."""

from django.db.models.functions import Left

SUMMARY = 160


def summary_of(text: str, length: int = SUMMARY) -> str:
    line = " ".join(text.split())
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"


def opening(length: int = SUMMARY) -> Left:
    """Enough of an episode for its summary, with room for white space. All may be too large."""
    return Left("content", 4 * length)
