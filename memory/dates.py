"""Finds the dates that English text names, absolute or relative, as half-open periods."""

import calendar
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

Lean = Literal["past", "future"]
Span = tuple[datetime, datetime]


@dataclass(frozen=True)
class Period:
    start: datetime
    end: datetime
    at: tuple[int, int]  # where the text names it


MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june", "july", "august", "september"),
    *("october", "november", "december"),
)
# Each month's number, by its name and its abbreviations.
MONTHS = {name[:n]: at for at, name in enumerate(MONTH_NAMES, 1) for n in (len(name), 3)}
MONTHS["sept"] = 9
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
COUNTS = {word: number for number, word in enumerate(_NUMBERS, 1)}
COUNTS |= {"a": 1, "an": 1, "a couple of": 2, "couple of": 2, "a few": 3, "few": 3}
_STEPS = {"last": -1, "past": -1, "this": 0, "next": 1}

_MONTH = rf"(?P<month>{'|'.join(sorted(MONTHS, key=len, reverse=True))})"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>[12]\d{3})"
_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(sorted(COUNTS, key=len, reverse=True))})"
_UNIT = r"(?P<unit>day|week|month|year)s?"
_WEEKDAY = rf"(?P<weekday>{'|'.join(_WEEKDAYS)})"
# A bare month or year is a date only after a preposition: "may" and "2000" are often not.
_AFTER_PREPOSITION = "(?:{})".format(
    "|".join(
        rf"(?<=\b{word}[ -])"
        for word in (
            *("in", "since", "from", "until", "till", "by", "during", "of", "before"),
            *("after", "early", "late", "mid", "through", "between"),
        )
    )
)


def find_periods(text: str, anchor: datetime, lean: Lean = "past") -> list[Period]:
    """The periods in `text`, in order, in `anchor`'s time zone.

    "In May" and "on Friday" are the nearest on the side of `anchor` that `lean` gives.
    """
    periods: list[Period] = []
    for pattern, read in _READERS:
        for found in pattern.finditer(text):
            if any(found.start() < p.at[1] and p.at[0] < found.end() for p in periods):
                continue
            try:
                periods.append(Period(*read(found, anchor, lean), found.span()))
            except (ValueError, OverflowError):
                continue  # 31 February
    return sorted(periods, key=lambda period: period.at)


def _shift(moment: datetime, unit: str, count: int) -> datetime:
    if unit in ("day", "week"):
        return moment + timedelta(days=count * (7 if unit == "week" else 1))
    months = count * {"month": 1, "quarter": 3, "year": 12}[unit]
    year, month = divmod(moment.year * 12 + moment.month - 1 + months, 12)
    day = min(moment.day, calendar.monthrange(year, month + 1)[1])
    return moment.replace(year=year, month=month + 1, day=day)


def _whole(unit: str, moment: datetime) -> Span:
    """The calendar day, week, month, quarter or year around `moment`."""
    start = moment.replace(hour=0, minute=0, second=0, microsecond=0)
    if unit == "week":
        start -= timedelta(days=start.weekday())
    elif unit != "day":
        size = {"month": 1, "quarter": 3, "year": 12}[unit]
        start = start.replace(month=start.month - (start.month - 1) % size, day=1)
    return start, _shift(start, unit, 1)


def _calendar(found: re.Match[str], anchor: datetime, lean: Lean) -> Span:
    parts = found.groupdict()
    year, name, day = parts.get("year"), parts.get("month"), parts.get("day")
    unit = "day" if day else "month" if name else "year"
    month = 1 if not name else int(name) if name.isdigit() else MONTHS[name.casefold()]
    if parts.get("quarter"):
        unit, month = "quarter", int(parts["quarter"]) * 3 - 2

    def of(year: int) -> Span:
        return _whole(unit, datetime(year, month, int(day or 1), tzinfo=anchor.tzinfo))

    if year:
        return of(int(year))
    start, end = of(anchor.year)
    step = (parts.get("step") or "").lower()
    if step == "last":
        return of(anchor.year - (end > anchor))
    if step == "next":
        return of(anchor.year + (start <= anchor))
    if step == "this":
        return start, end
    return of(anchor.year - (start > anchor) if lean == "past" else anchor.year + (end <= anchor))


def _named_day(found: re.Match[str], anchor: datetime, lean: Lean) -> Span:
    words = found[0].lower()
    days = {"yesterday": -1, "night": -1, "tomorrow": 1}.get(words.split()[-1], 0)
    return _whole("day", _shift(anchor, "day", days * (2 if "day " in words else 1)))


def _weekday(found: re.Match[str], anchor: datetime, lean: Lean) -> Span:
    ahead = (_WEEKDAYS.index(found["weekday"].lower()) - anchor.weekday()) % 7
    step = (found["step"] or "").lower()
    if step == "next":
        ahead = ahead or 7
    elif step in ("last", "past") or (lean == "past" and ahead):
        ahead -= 7
    return _whole("day", _shift(anchor, "day", ahead))


def _weekend(found: re.Match[str], anchor: datetime, lean: Lean) -> Span:
    monday, _ = _whole("week", _shift(anchor, "week", _STEPS[found["step"].lower()]))
    return _shift(monday, "day", 5), _shift(monday, "day", 7)


def _stepped(found: re.Match[str], anchor: datetime, lean: Lean) -> Span:
    unit = found["unit"].lower()
    return _whole(unit, _shift(anchor, unit, _STEPS[found["step"].lower()]))


def _count(found: re.Match[str]) -> int:
    count = (found["count"] or "1").lower()
    return COUNTS.get(count) or int(count)


def _counted(sign: int) -> Callable[[re.Match[str], datetime, Lean], Span]:
    def read(found: re.Match[str], anchor: datetime, lean: Lean) -> Span:
        unit = found["unit"].lower()
        return _whole(unit, _shift(anchor, unit, sign * _count(found)))

    return read


def _trailing(found: re.Match[str], anchor: datetime, lean: Lean) -> Span:
    return _shift(anchor, found["unit"].lower(), -_count(found)), anchor


# The most specific forms come first, and claim their stretch of the text.
_READERS = [
    (re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE | re.ASCII), read)
    for pattern, read in (
        (rf"{_YEAR}[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?:T[\d:.]+Z?)?", _calendar),
        (rf"{_DAY} (?:of )?{_MONTH}\.?,? ?{_YEAR}", _calendar),
        (rf"{_MONTH}\.? {_DAY}(?:, ?| ){_YEAR}", _calendar),
        (rf"{_MONTH}\.?,? (?:of )?{_YEAR}", _calendar),
        (rf"Q(?P<quarter>[1-4]) (?:of )?{_YEAR}", _calendar),
        (rf"(?<![\d.,:-]){_DAY} (?:of )?(?!(?-i:may|march)\b){_MONTH}", _calendar),
        (rf"(?!(?-i:may|march)\b){_MONTH}\.? (?:the )?{_DAY}(?![.:,]\d)", _calendar),
        (rf"(?P<step>last|this|next) (?!(?-i:may)\b){_MONTH}", _calendar),
        (rf"{_AFTER_PREPOSITION}{_MONTH}(?!['’]s)", _calendar),
        (rf"{_AFTER_PREPOSITION}(?P<year>(?:1[5-9]|2[01])\d\d)(?![.,-]\d)", _calendar),
        (r"day before yesterday|day after tomorrow", _named_day),
        (
            r"yesterday|today|tonight|tomorrow|last night|this (?:morning|afternoon|evening)",
            _named_day,
        ),
        (rf"(?:(?P<step>last|past|this|next) )?{_WEEKDAY}", _weekday),
        (r"(?P<step>last|past|this|next) weekend", _weekend),
        (rf"(?:the last|the past|past) (?:{_COUNT} )?{_UNIT}(?! of)", _trailing),
        (rf"last {_COUNT} {_UNIT}", _trailing),
        (r"(?<!the )(?P<step>last|this|next) (?P<unit>week|month|quarter|year)", _stepped),
        (rf"{_COUNT} {_UNIT} (?:ago|back)", _counted(-1)),
        (rf"in {_COUNT} {_UNIT}", _counted(1)),
    )
]
