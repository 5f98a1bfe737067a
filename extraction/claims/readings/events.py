"""When something is to happen, and what state it is in."""

import re
from itertools import chain

from extraction.claims.findings import Finding, ending, qualified
from extraction.claims.frames import Fit
from extraction.claims.syntax.phrases import ASIDES, is_speaker, phrase_key
from extraction.claims.utterance import Utterance
from extraction.claims.values.attribute_values import assigned, how_many, scheduled
from extraction.claims.values.attributes import attribute_in, is_bygone
from extraction.claims.values.date_values import leading_date
from extraction.claims.vocabulary import DATA, STATUSES, listed

_EVENTS = {"expire": "expiry", "renew": "renewal", "ship": "release", "go": "launch"}
_AFTER_A_DATE = re.compile(rf"[(,]|{ASIDES}|in |at |to |$")
_AFTER_A_STATUS = re.compile(rf"[(,]|{ASIDES}|by |with |pending|until|into|$")
_ALSO_PREPOSITIONS = ("on", "off", "up", "down", "behind", "over", "working")
_ALSO_HABITS = ("done", "signed", "paid", "delivered", "deployed", "published")


def date(fit: Fit, said: Utterance) -> list[Finding]:
    day, time, tail = leading_date(fit.value, said.said_at)
    subject, verb = fit.subject, fit.clause.verb
    if not (day or time) or is_speaker(subject) or is_bygone(subject):
        return []
    done = verb in ("close", "ship") or (
        not fit.is_change and re.match(r" \w+ed (?!for )", fit.clause.rest)
    )
    if fit.clause.tense in ("past", "perfect") and done:
        return []  # "Closed last week" and "was booked on 3 June" say when that was done.
    attribute = attribute_in(subject)
    # A shop has other hours on other days, and a launch another date in another country.
    one_of_several = tail.startswith(("in ", "at ")) or (day and verb in ("open", "close") and time)
    holds = "likely one" if one_of_several else how_many(subject)
    if not _AFTER_A_DATE.match(tail) or (
        attribute.entry.kind == "quantity" and "due" not in fit.parts
    ):
        return []
    if attribute.name.endswith(("schedule", "time", "deadline", "date", "birthday")):
        return assigned(attribute, f"{day} {time}".strip(), said, holds)
    event = _EVENTS.get(verb, verb) if "event" in fit.frame.traits else ""
    due = "due" in fit.parts or event in ("end", "expiry")
    # "Moved to 4 May" does not say whether that is when the thing happens, or when it is due.
    either = fit.tells_of_change and not event
    findings = []
    if due or (either and day):  # When a thing ends is not the time of day at which it happens.
        findings = scheduled(subject, "deadline", day, "" if event else time, holds)
    if event or either or not due:
        happening = f"{subject.removesuffix(event)} {event}".strip()
        findings += scheduled(happening, "schedule", day, time, holds)
    return findings


def _is_a_status(value: str, fit: Fit) -> bool:
    """Not in "the rent went up", nor in "webhooks are signed with HMAC"."""
    moves = value in _ALSO_PREPOSITIONS and re.match(r"go|come|move|(?:be )?put", fit.wording)
    by_habit = fit.clause.tense == "present" and fit.tail.startswith(("by ", "with "))
    return not (is_speaker(fit.subject) or moves or (by_habit and value in _ALSO_HABITS))


def status(fit: Fit, said: Utterance) -> list[Finding]:
    subject, value, verb = fit.subject, fit.value, fit.clause.verb
    if "verb" in fit.frame.traits:
        value = next(f for f in (f"{verb}d", f"{verb}ed", f"{verb}{verb[-1]}ed") if f in STATUSES)
    attribute, state = attribute_in(subject), STATUSES.get(value.casefold())
    if re.search(r"favourite|colour|theme", attribute.name) or not _is_a_status(value, fit):
        return []
    subject = attribute.owner if attribute.name == "status" and attribute.owner else subject
    findings = [Finding(subject, "status", value, how_many(subject))]
    if state in ("public", "private"):
        return [Finding(subject, "visibility", value, how_many(subject))]
    if state in ("passing", "failing") and re.match(r"(?i)(?:the )?(?:pr|mr|pull)\b", subject):
        return [Finding(subject, "checks", value, "one")]
    if scope := re.fullmatch(r"(?:in|for) ((?:the )?\w+)", fit.tail):
        # A flag can be on in staging and off in production.
        if state in ("enabled", "disabled", "available", "live", "open", "closed"):
            return qualified(findings, {"for": phrase_key(scope[1])})
    elif (fit.tail and value in _ALSO_PREPOSITIONS) or not (
        _AFTER_A_STATUS.match(fit.tail) or state in ("blocked", "on track")
    ):
        return []
    if state == "cancelled":
        findings += [Finding(subject, name, value, "one") for name in ("schedule", "deadline")]
    elif state in DATA["mild_statuses"] and not (fit.tells_of_change or fit.clause.negated):
        ended = (ending(subject, "status", old) for old in listed(DATA["mild_statuses"][state]))
        return [Finding(subject, "status", value, "likely one"), *chain.from_iterable(ended)]
    return findings
