"""Dates and times of day that are themselves a claim's value."""

import re
from datetime import datetime

from extraction.claims.syntax.timing import MONTH, WEEKDAY, period_key, periods

_TIME = re.compile(
    r"(?:at )?(?:\d\d?(?:[:.]\d\d)? ?[ap]\.?m\b\.?|\d\d?:\d\d|noon|midnight"
    r"|(?<=at )(?:1[0-2]|[1-9])(?: o'clock)?$)(?: (?-i:[A-Z]{1,3}[TC])\b)?",
    re.IGNORECASE,
)
_RECURRING = re.compile(
    rf"(?:(?:every|each)(?: other)? (?:{WEEKDAY}|day|night|weekday|morning|week|month)"
    rf"|{WEEKDAY}s|{WEEKDAY} (?:morning|afternoon|evening|night)s|daily|nightly|weekly|monthly"
    rf"|weekdays|the \d\d?(?:st|nd|rd|th)(?: of (?:each|every|the) month)?(?! of))"
    rf"(?: (?:and|&) {WEEKDAY}s?)?",
    re.IGNORECASE,
)
_LEAD_IN = re.compile(
    rf"(?:{WEEKDAY},? (?=\d|the \d|{MONTH} \d))?(?:the )?(?:(?:early|late|mid|end of)[ -])?",
    re.IGNORECASE,
)
_EVERY = {"daily": "day", "nightly": "night", "weekly": "week", "monthly": "month"}
_VAGUE = re.compile(r"(?:the )?(?:Q[1-4]|spring|summer|autumn|fall|winter)(?: \d{4})?\b", re.I)


def leading_date(text: str, anchor: datetime) -> tuple[str, str, str]:
    """The day and the time of day that `text` begins with, if any, and what follows them."""
    day = time = ""
    for _ in range(2):
        if not time and (found := _TIME.match(text)):
            time, text = found[0].removeprefix("at "), found.string[found.end() :]
        elif not day and (day := _leading_day(text.removeprefix("on "), anchor)):
            text = text.removeprefix("on ")[len(day) :]
        text = text.lstrip(" ,")
    return day, time, text


def leading_routine(text: str) -> tuple[str, str, str]:
    """The same for a day that recurs, such as "Mondays"."""
    found = _RECURRING.match(text)
    day, text = (found[0], text[found.end() :].lstrip(" ,")) if found else ("", text)
    found = _TIME.match(text)
    return (day, found[0].removeprefix("at "), text[found.end() :]) if found else (day, "", text)


def _leading_day(text: str, anchor: datetime) -> str:
    if found := _RECURRING.match(text):
        return found[0]
    lead_in = _LEAD_IN.match(text)
    skipped = lead_in.end() if lead_in else 0
    for period in periods(f"in {text[skipped:]}", anchor, "future")[:1]:
        if period.at[0] == len("in "):
            return text[: skipped + period.at[1] - len("in ")]
    found = _VAGUE.match(text) or re.match(r"\d\d?[/.]\d\d?[/.]\d{4}\b", text)
    return found[0] if found else ""


def date_key(text: str, anchor: datetime) -> str:
    """Equal for "3 April 2027" and "2027-04-03", and for "2pm" and "14:00". Empty for no date."""
    day, time, rest = leading_date(text, anchor)
    keys = []
    if day:
        found = [] if _RECURRING.match(day) else periods(f"in {day}", anchor, "future")
        plain = re.sub(r"^(?:every|each) (?!other)|(?<=day)s", "", day.casefold())
        keys.append(period_key(found[-1]) if found else _EVERY.get(plain, plain))
    if clock := re.match(r"(\d+)[:.]?(\d\d)? ?([ap](?=\.?m))?\S*(.*)", time.casefold()):
        hour = int(clock[1]) % 12 + 12 * (clock[3] == "p") if clock[3] else int(clock[1])
        keys.append(f"{hour:02}:{clock[2] or '00'}{clock[4]}")
    elif time:
        keys.append(time.casefold())
    return "" if rest else " ".join(keys)
