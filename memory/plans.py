"""When a plan is for, and when it is over, going by the English dates in its sentence."""

import re
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from memory.dates import COUNTS, MONTHS, Period, find_periods

DAY, WEEK = timedelta(days=1), timedelta(weeks=1)
JUST_GONE = timedelta(days=45)


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)


_YEARLY = _words(
    r"(?:birthday|b-?day|anniversary|name day)(?! (?:party|dinner|lunch|drinks|trip|sale|cake))"
    r"|(?:every|each) year|yearly|annually"
)
_REPEATS = _words(
    r"(?:every|each) (?:\w+ )?(?:\w*day|morning|evening|night|week|weekend|fortnight|month)s?"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)days"
)
_DEADLINE = _words(
    r"deadline|due(?! to)|expir\w+|runs? out|renew\w*|no later than|at the latest|owe|cut-?off"
    r"|(?:have|got|['’]ve|(?:g[ai]ven?|gives) \w+) (?:until|till)"
)
_BEGINS = _words(
    r"as (?:of|from)|effective|onwards?|start(?:s|ing)?|begin(?:s|ning)?|takes? effect"
    r"|(?:mov|relocat|switch|migrat)(?:e|es|ing) (?:in|out|house|to)|retir(?:e|es|ing)"
)
_MOVED = _words(r"moved|pushed|postponed|slip\w*|slid|resched\w+|changed?|instead|now|wrong")
# What stands just before a date.
_BY = re.compile(r"\b(?:by|before) (?:the )?(?:end of )?(?:the )?$", re.IGNORECASE)
_FROM = re.compile(r"\bfrom (?:the )?$", re.IGNORECASE)
_NOT = re.compile(
    r"\b(?:instead of|rather than|not|was|since)(?: on| for)? (?:the )?$", re.IGNORECASE
)

_ORDINALS = (
    *("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"),
    *("tenth", "eleventh", "twelfth", "thirteenth", "fourteenth", "fifteenth", "sixteenth"),
    *("seventeenth", "eighteenth", "nineteenth", "twentieth"),
)
_DAYS = {word: number for number, word in enumerate(_ORDINALS, 1)}
_DAYS |= {f"twenty-{word}": 20 + _DAYS[word] for word in _ORDINALS[:9]}
_DAYS |= {"thirtieth": 30, "thirty-first": 31}
_MONTH = "|".join(MONTHS)
_SPELLED = _words(rf"(?:(?:twenty|thirty)[- ])?(?:{'|'.join(_ORDINALS)}|thirtieth)")
_SHORT_DAYS = {"tues": "tuesday", "tue": "tuesday", "weds": "wednesday", "thurs": "thursday"}
_SHORT_DAYS |= {"thu": "thursday", "fri": "friday", "tmrw": "tomorrow", "tmr": "tomorrow"}
_TH = "(?:st|nd|rd|th)"
_UNTIL = r"(?: ?[-–] ?| (?:to|and|until|till|through) (?:the )?)"
_DAYS_THEN_MONTH = _words(rf"(\d\d?){_TH}?{_UNTIL}(\d\d?){_TH}? (?:of )?({_MONTH})")
_MONTH_THEN_DAYS = _words(
    rf"({_MONTH}) (\d\d?){_TH}?{_UNTIL}(\d\d?){_TH}?(?![:.]\d| ?[ap]\.?m| (?:of )?(?:{_MONTH})\b)"
)
_DAY_ALONE = _words(rf"on (?:\w+day,? )?the (\d\d?){_TH}(?! (?:of|floor))")
_UNITS = {"day": 1, "night": 1, "week": 7, "fortnight": 14, "month": 31}
_LASTS = _words(rf"([0-9]{{1,3}}|{'|'.join(COUNTS)})[- ]({'|'.join(_UNITS)})s?")


@dataclass(frozen=True, slots=True)
class Dates:
    start: datetime
    # None if its day does not end it: a deadline can be missed, and what begins goes on.
    end: datetime | None


def dates_of(text: str, said_at: datetime) -> Dates | None:
    """For a sentence that is known to be a plan. None if it names no date to come, or recurs."""
    if _YEARLY.search(text) or _REPEATS.search(text):
        return None
    text = _spelled_plainly(text)
    if not (periods := _meant(text, said_at)):
        return None
    start, end = min(p.start for p in periods), max(p.end for p in periods)
    length = _length(text, periods)
    is_open = len(periods) == 1 and not length and _FROM.search(text, 0, periods[0].at[0])
    if is_open or _BEGINS.search(text) or is_deadline(text, said_at):
        return Dates(start, None)
    return Dates(start, end + length)


def is_deadline(text: str, said_at: datetime) -> bool:
    text = _spelled_plainly(text)
    periods = find_periods(text, said_at, "future")
    return bool(_DEADLINE.search(text)) or any(_BY.search(text, 0, p.at[0]) for p in periods)


def next_anniversary(text: str, now: datetime) -> datetime | None:
    """The day on which a birthday or the like next comes round, which may be today."""
    if not _YEARLY.search(text):
        return None
    text = re.sub(r",? \b(?:19|20)\d\d\b", "", _spelled_plainly(text))
    named = (p for p in find_periods(text, now, "future") if _is_calendar_day(text, p))
    return next((period.start for period in named), None)


def _spelled_plainly(text: str) -> str:
    """Forms that would be guesses in any sentence, and are safe in one that tells of a date."""

    def numbered(found: re.Match[str]) -> str:
        day = _DAYS.get(found[0].lower().replace(" ", "-"))
        before = text[: found.start()].lower().removesuffix("the ").split()[-1:]
        after = text[found.end() :].lower()
        is_date = MONTHS.keys() & before or re.match(rf" of (?:{_MONTH})\b", after)
        return f"{day}th" if day and is_date else found[0]

    text = _SPELLED.sub(numbered, text)
    text = re.sub(r"\b(\d\d?)\.(\d\d?)\.(20\d\d)\b", r"\3-\2-\1", text)
    text = re.sub(r"\w+", lambda word: _SHORT_DAYS.get(word[0].lower(), word[0]), text)
    text = re.sub(r"\b(?:may|march)\b", lambda month: month[0].title(), text)
    text = _DAYS_THEN_MONTH.sub(r"\1 \3 to \2 \3", text)
    return _MONTH_THEN_DAYS.sub(r"\1 \2 to \1 \3", text)


def _meant(text: str, said_at: datetime) -> list[Period]:
    """Not the date that it was moved from, nor "Friday" in "Friday 9 May"."""
    is_moved = bool(_MOVED.search(text))
    behind = {period.at: period for period in find_periods(text, said_at, "past")}
    periods = []
    for period in find_periods(text, said_at, "future"):
        is_old = _NOT.search(text, 0, period.at[0]) or (
            is_moved and _FROM.search(text, 0, period.at[0])
        )
        # "3 March", said on the fifth, is hardly next year's.
        last = behind.get(period.at, period)
        is_gone = said_at - JUST_GONE < last.end <= said_at and period.start - last.start > 2 * WEEK
        if period.end > said_at and not is_old and not is_gone:
            periods.append(period)
    if days := [period for period in periods if _is_calendar_day(text, period)]:
        return days
    if found := _DAY_ALONE.search(text):
        # A plan that is moved to "the 20th" keeps its month, which is not named here.
        return [] if is_moved else _numbered_day(found, periods, said_at)
    return [_generous(text, period, said_at) for period in periods]


def _is_calendar_day(text: str, period: Period) -> bool:
    words = text[slice(*period.at)]
    is_numbered = re.search(rf"\d{{4}}|\b(?:{_MONTH})\b", words, re.IGNORECASE)
    return bool(is_numbered) and period.end - period.start == DAY


def _numbered_day(found: re.Match[str], named: list[Period], said_at: datetime) -> list[Period]:
    """The next such day, or that of the month that the sentence names."""
    today = said_at.replace(hour=0, minute=0, second=0, microsecond=0)
    first = max([today, *(period.start for period in named)])
    days = (first + ahead * DAY for ahead in range(62))
    return [Period(day, day + DAY, found.span()) for day in days if day.day == int(found[1])][:1]


def _generous(text: str, period: Period, said_at: datetime) -> Period:
    """A day in "next week" is not this week's, and "next Friday", said on Monday, may be either."""
    words = text[slice(*period.at)].lower()
    is_this_week = period.start.isocalendar()[:2] == said_at.isocalendar()[:2]
    if words.endswith("day") and is_this_week and words != "today":
        if "next week" in text.lower():
            return replace(period, start=period.start + WEEK, end=period.end + WEEK)
        if words.startswith("next"):
            return replace(period, end=period.end + WEEK)
    return period


def _length(text: str, periods: list[Period]) -> timedelta:
    """Of "for three weeks" or "ten days in Rome", but not of "in three weeks"."""
    for found in _LASTS.finditer(text):
        if not any(period.at[0] <= found.start() < period.at[1] for period in periods):
            count = COUNTS.get(found[1].lower()) or int(found[1])
            return count * _UNITS[found[2].lower()] * DAY
    return timedelta()
