"""The dates in a clause that say when it holds."""

import re
from dataclasses import dataclass
from datetime import datetime

from memory.dates import MONTHS, Lean, Period, find_periods

MONTH = f"(?:{'|'.join(sorted(MONTHS, key=len, reverse=True))})"
WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_MAY_BE_DATED = re.compile(
    rf"\b(?:[12]\d{{3}}|{MONTH}\b|last|this|next|past|ago|back\b)|day\b|days\b|tonight|tomorrow"
    r"|\bin (?:\w+ ){1,3}(?:week|month|year)",
    re.IGNORECASE,
)
_INTRODUCTION = re.compile(
    r"(?:\b(?P<word>(?:ever )?since|as (?:of|from)|(?:starting|beginning|effective)"
    r"(?: from| on| in| as of)?|with effect from|from|until|till|through|to|and|between|by|before"
    r"|(?:back )?(?:in|on)|during|at|for|earlier) )?"
    r"(?:the )?(?:(?:early|late|mid|(?:start|beginning|end) of)[ -])?$",
    re.IGNORECASE,
)
_FUTURE = re.compile(r"\b(?:will|shall|going to|(?i:starting|effective))\b")
_PAST = re.compile(
    r"\b(?:was|were|had|[Ss]ince|became|began|got|led|ran|held|took|left|went|came|gave|made|quit|rose|fell|grew"
    r"|sold|Left|did|(?<!is )(?<!am )(?<!are )[a-z]+ed|^[A-Z][a-z]{2,}ed(?= (?:to|the|in|at) ))\b"
)
_CLOSING = re.compile(r"(?: onwards?| on$)?[,:)]?")
_STARTING = ("since", "ever", "as", "starting", "beginning", "effective", "with", "from", "between")
_QUALIFIER = re.compile(
    r"(?:\b(?:for|in|of|during) )?\b"
    r"(?P<period>[QH][1-4](?: \d{4})?|FY ?\d{2,4}|20\d\d)\b(?![-./]\d)"
)


@dataclass(frozen=True)
class Timing:
    start: Period | None = None
    end: Period | None = None
    onwards: bool = False  # "since May" or "from May", and not just "in May"


def periods(text: str, anchor: datetime, lean: Lean) -> list[Period]:
    return find_periods(text, anchor, lean) if _MAY_BE_DATED.search(text) else []


def lean_of(text: str, anchor: datetime) -> Lean:
    """Whether "in May" is the last May or the next. After "as of" it is the nearer one."""
    if "as of " in text.casefold():
        before, after = periods(text, anchor, "past"), periods(text, anchor, "future")
        if before and after:
            return "past" if anchor - before[0].start <= after[0].start - anchor else "future"
    return "future" if _FUTURE.search(text) or not _PAST.search(text) else "past"


def take_timing(text: str, anchor: datetime, lean: Lean) -> tuple[str, Timing]:
    """The text without the dates that say when it holds, and those dates."""
    start = end = None
    onwards, kept, position = False, "", 0
    for period in periods(text, anchor, lean):
        begin, finish = period.at
        introduction = _INTRODUCTION.search(text, position, begin)
        assert introduction  # It can be empty.
        word = (introduction["word"] or "").lower().partition(" ")[0]
        closes = word in ("until", "till", "through") or (onwards and word in ("to", "and"))
        part_of_phrase = word in ("to", "and", "by", "before", "for") or text[finish:][:2] == "'s"
        if part_of_phrase and not closes:
            continue
        if closes:
            end = period
        else:
            start, onwards = period, word in _STARTING
        before = text[position : introduction.start()]
        kept += before.rstrip(" ,(")
        closing = _CLOSING.match(text, finish)
        position = closing.end() if closing else finish
        if text[position - 1] == "," and before.rstrip()[-1:].isalnum():
            position -= 1  # The comma is the sentence's, and does not set off the date.
    return (kept + text[position:]).strip(" ,"), Timing(start, end, onwards)


def take_period(phrase: str, anchor: datetime) -> tuple[str, dict[str, str]]:
    """Splits "the revenue for Q1" into the revenue, and the period that qualifies it."""
    if found := _QUALIFIER.search(phrase):
        rest = " ".join((phrase[: found.start()] + phrase[found.end() :]).split())
        return rest, {"period": found["period"].casefold()}
    for period in periods(phrase, anchor, "past"):
        begin, finish = period.at
        if re.match(r"today|this|last|next|yesterday|tomorrow", phrase[begin:], re.IGNORECASE):
            before = re.sub(r"\b(?:for|of) $", "", phrase[:begin])
            rest = before + phrase[finish:].removeprefix("'s")
            return " ".join(rest.split()), {"period": period_key(period)}
    return phrase, {}


def period_key(period: Period) -> str:
    return f"{period.start:%Y-%m-%d}/{(period.end - period.start).days}d"
