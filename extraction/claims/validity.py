"""From when a claim holds, going by its clause's tense and dates, or that it is only an aside."""

import re
from dataclasses import replace
from datetime import datetime

from extraction.claims.frames import Fit
from extraction.claims.syntax.timing import WEEKDAY, Timing, period_key
from extraction.claims.utterance import Utterance
from extraction.claims.vocabulary import predicate
from memory.claims.statements import ClaimKind, Stance, Statement
from memory.dates import Period

_LONG_AGO = re.compile(
    r"\b(?:as a (?:child|kid|teen\w*|student|baby|boy|girl)|when \w+ (?:was|were)|once"
    r"|years (?:ago|before|earlier)|and back|at (?:the age of|age|[a-z]+teen)"
    r"|back then|originally|previously|formerly|initially|at first|at the time|growing up|^before"
    r"|(?:in|after|during) (?:college|high school|school|university|the war|my \w+ies))\b",
    re.IGNORECASE,
)
# These make a job or a home a passing one, or one among several.
_PASSING = re.compile(
    r"\b(?:temporarily|briefly|sometimes|occasionally|often|weekends?|evenings|nights|[a-z]+days|dream|novel|game"
    r"|(?:for|during|in) (?:the|a|an|two|three|a few|\d+) (?:\w+ ){0,2}(?:summer|winter|day|night"
    r"|week|month|while|semester|holiday|conference|trip|visit|project|call|meeting)s?"
    r"|for (?:lunch|dinner|breakfast|coffee|drinks)|as a volunteer|early|at (?:\d\S*|noon)"
    r"|on (?:stage|vacation|holiday|a \w+|the call))\b",
    re.IGNORECASE,
)
_FOR_LONG = re.compile(r"\bfor (?:\w+ ){0,4}?(?:year|month|week|decade|while)s?\b")
_DONE = re.compile(r" (?!blocked|delayed|scheduled|planned|expected|slated)\w+(?:ed|aid)\b")


def with_validity(claim: Statement, fit: Fit, timing: Timing, said: Utterance) -> Statement:
    aside = replace(claim, stance=Stance.ASIDE)
    if fit.clause.tense == "former" or _is_passing(claim, fit, said):
        return aside
    if claim.kind == ClaimKind.COMMITMENT:
        return claim
    read = _event if _is_event(claim, fit) else _state
    claim = read(claim, fit, timing, said) or aside
    if _is_for_the_moment(fit, timing, said.said_at) and claim.stance != Stance.ASIDE:
        return aside if claim.stance == Stance.ENDS else replace(claim, stance=Stance.UNSURE)
    return claim


def _is_for_the_moment(fit: Fit, timing: Timing, now: datetime) -> bool:
    """Words such as "is closed today" leave the usual state of things as it was."""
    current = timing.start and not timing.onwards and timing.start.start <= now < timing.start.end
    if current and fit.frame.reader == "date" and re.fullmatch(WEEKDAY, fit.value, re.IGNORECASE):
        return True  # "Moved to Tuesday this week".
    lasting = fit.tells_of_change or fit.frame.reader == "office"
    return bool(current) and fit.clause.tense in ("present", "ongoing") and not lasting


def _is_passing(claim: Statement, fit: Fit, said: Utterance) -> bool:
    personal = predicate(claim.predicate).of_people or claim.predicate == "title"
    so_far = fit.clause.tense == "perfect" or " been " in said.text
    if claim.predicate == "title" and "volunteer" in claim.value:
        return True
    return personal and bool(_PASSING.search(_FOR_LONG.sub("", fit.tail) if so_far else fit.tail))


def _is_event(claim: Statement, fit: Fit) -> bool:
    # "Was closed" tells of the closing; "was open" only of the past.
    done = fit.clause.verb == "be" and _DONE.match(fit.clause.rest)
    happened = claim.predicate in ("status", "schedule") and bool(done)
    return fit.is_change or fit.clause.tense == "begun" or happened


def _event(claim: Statement, fit: Fit, timing: Timing, said: Utterance) -> Statement | None:
    tense, reader = fit.clause.tense, fit.frame.reader
    settled = reader == "date" or ("decision" in fit.frame.traits and tense != "future")
    headline = tense == "present" and (fit.clause.verb in ("be", "pin") or reader == "office")
    if tense in ("future", "ongoing", "present") and not (settled or headline):
        return _planned(claim, timing, said.said_at)
    if tense == "begun" and fit.is_change:
        return None  # Whoever has "started moving" has not arrived.
    if not timing.start and _LONG_AGO.search(said.text):
        return None
    return _bounded(claim, timing, said.said_at)


def _state(claim: Statement, fit: Fit, timing: Timing, said: Utterance) -> Statement | None:
    tense, now = fit.clause.tense, said.said_at
    booked = fit.frame.reader == "date" or fit.clause.rest.startswith(" held ")
    if tense == "future" and not booked:
        return _planned(claim, timing, now)
    if timing.start and not timing.onwards and not timing.end:
        today = _is_today(timing.start, now) and tense != "past"
        if claim.kind == ClaimKind.QUANTITY and not today:
            # "Revenue was $4M in March" is about March, and stays true afterwards.
            return replace(
                claim, qualifiers=claim.qualifiers | {"period": period_key(timing.start)}
            )
        return claim if today and not predicate(claim.predicate).of_people else None
    if tense == "past" and not timing.onwards:
        if timing.end and claim.stance != Stance.ENDS:
            return replace(claim, stance=Stance.ENDS, valid_from=_start(timing.end, now))
        return claim if "period" in claim.qualifiers else None
    # "Has lived in Cairo" may be long over.
    once = tense == "perfect" and fit.clause.verb != "be" and not _FOR_LONG.search(fit.tail)
    return None if once and not timing.onwards else _bounded(claim, timing, now)


def _planned(claim: Statement, timing: Timing, now: datetime) -> Statement | None:
    """A plan starts at its date. One for "this month" starts when the month is over."""
    if not timing.start:
        return None
    claim = _bounded(claim, timing, now)
    vague = claim.valid_from is None and not _is_today(timing.start, now)
    return replace(claim, valid_from=timing.start.end, valid_to=None) if vague else claim


def _bounded(claim: Statement, timing: Timing, now: datetime) -> Statement:
    start = _start(timing.start, now)
    ends = (timing.end.start, timing.end.end) if timing.end else ()
    end = next((end for end in ends if end > (start or now)), None)
    over = timing.start.end if timing.start and timing.start.end <= now else None
    return replace(claim, valid_from=start, starts_by=over, valid_to=end)


def _start(period: Period | None, now: datetime) -> datetime | None:
    return period.start if period and not period.start <= now < period.end else None


def _is_today(period: Period, now: datetime) -> bool:
    return period.start <= now < period.end and (period.end - period.start).days <= 1
