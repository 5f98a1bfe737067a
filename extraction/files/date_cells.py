"""Dates as spreadsheets and people spell them, rewritten in ISO 8601."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date

from memory.dates import MONTHS

_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<year>[12]\d{3})"
_TIME = (
    r"(?:(?:,? |T)(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:\.\d+)?)?)"
    r" ?(?P<half>[AP]M)? ?(?P<zone>Z|UTC|GMT|[+-]\d\d:?\d\d)?)?"
)
_SPELLINGS = [
    re.compile(spelling + _TIME, re.IGNORECASE | re.ASCII)
    for spelling in (
        rf"{_YEAR}[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)日?",
        rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
        rf"(?P<first>\d\d?)[-/](?P<second>\d\d?)[-/]{_YEAR}",
        rf"(?:[a-z]+day,? |[a-z]{{3}}, )?{_DAY}[ -](?P<month>[a-z]+)\.?,?[ -]{_YEAR}",
        rf"(?:[a-z]+day,? |[a-z]{{3}}, )?(?P<month>[a-z]+)\.? {_DAY},? {_YEAR}",
    )
]
_HAS_YEAR = re.compile(r"[12]\d{3}")


def readings(text: str) -> dict[str, str]:
    """`text` in ISO 8601 under each order that makes it a date: `day first`, `month first`."""
    if not 8 <= len(text) <= 48 or not _HAS_YEAR.search(text):
        return {}
    found = next(filter(None, (spelling.fullmatch(text) for spelling in _SPELLINGS)), None)
    if found is None:
        return {}
    parts, known = found.groupdict(), {}
    for order, pair in (("day first", ("first", "second")), ("month first", ("second", "first"))):
        day, month = (parts[name] for name in (pair if "first" in parts else ("day", "month")))
        with suppress(ValueError):
            number = MONTHS.get(month.lower()) or int(month)
            known[order] = date(int(parts["year"]), number, int(day)).isoformat() + _time(found)
    return known


def respell(column: Iterable[str]) -> tuple[dict[str, str], str | None]:
    """The ISO form of each date in a column, and an example of any that had to be left.

    01/02/2024 is read in the one order that fits the whole column.
    """
    dates = {text: found for text in column if (found := readings(text))}
    orders = {"day first", "month first"}.intersection(*dates.values())
    known, doubtful = {}, None
    for text, found in dates.items():
        meanings = {found[order] for order in orders or found}
        if len(meanings) == 1:
            known[text] = meanings.pop()
        else:
            doubtful = doubtful or text
    return known, doubtful


def _time(found: re.Match[str]) -> str:
    if not found["hour"]:
        return ""
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + 12 * (found["half"].upper() == "PM")
    zone = found["zone"] or ""
    seconds = ":00" * (len(found["rest"]) == 3)
    return f" {hour:02}{found['rest']}{seconds}{'Z' if zone.isalpha() else zone}"
