"""Frames that name their predicate, moves, and verbs that the vocabulary only lists."""

import re
from dataclasses import replace

from extraction.claims.findings import Finding, Holds, ending, scoped
from extraction.claims.frames import Fit
from extraction.claims.syntax.phrases import can_act, phrase_key
from extraction.claims.utterance import Utterance
from extraction.claims.values.attributes import attribute_in, is_someone
from extraction.claims.values.date_values import leading_date
from extraction.claims.vocabulary import PREDICATES, STATUSES, WORDS, has_word, predicate
from extraction.names.words import ORDINARY
from memory.claims import gazetteer

_FOR_ANOTHER_REASON = re.compile(r"(?:for|as) (?!work|a (?:new )?job|good)")
_HOUSE_MOVE = re.compile(
    r"relocate|[ei]m+igrate|move.* (?:house|home|flat|apartment|town|village) "
)
_PARTICIPLE = re.compile(r"[a-z]{3,}ed(?:$| (?:an?|the|some|my|our|to) )|(?:been|done) ")
_THIRD_PERSON = {"be": "is", "have": "has", "own": "has"}


def named_predicate(fit: Fit, said: Utterance) -> list[Finding]:
    entry, subject = predicate(fit.frame.predicate), fit.subject
    if (entry.of_people or entry.name in ("title", "age")) and not is_someone(subject):
        return []
    if entry.kind == "relation" and "subject" in fit.parts and not can_act(fit.clause.subject):
        return []
    if has_word(fit.parts.get("title", ""), "side_roles"):
        return []
    hinted = fit.frame.sort == "hints" or "unsure" in fit.frame.traits
    holds: Holds = "likely one" if hinted else entry.holds
    found = Finding(subject, entry.name, fit.value, holds, fit.frame.sort == "ends")
    findings = _home(found) if entry.name == "home" else [found]
    if entry.name == "headquarters" and is_someone(subject):
        findings.append(replace(found, predicate="home"))  # So that "Acme moved to Ely" ends it.
    if entry.kind == "quantity":
        findings = scoped(findings, fit.tail, fit.is_change)
    # "An engineer" and "a software engineer" may be one job.
    findings += [
        Finding(subject, p, fit.parts[p], "likely one") for p in fit.parts if p in PREDICATES
    ]
    old = "partner" if entry.name == "relationship status" else entry.name
    return findings + ending(subject, old, fit.old)


def _home(home: Finding) -> list[Finding]:
    """A country or state gets a slot of its own, and does not replace a town."""
    if not gazetteer.is_area(phrase_key(home.value)):
        return [home]
    return [replace(home, holds="likely one"), replace(home, predicate="country")]


def destination(fit: Fit, said: Utterance) -> list[Finding]:
    """Reads "moved to X", where X may be a town, a firm, a school or a department."""
    subject, key = fit.subject, phrase_key(fit.value)
    is_date = leading_date(fit.value, said.said_at)[0]
    if is_date or key in STATUSES or re.search(r"\d| [a-z]$", key):
        return []
    if not is_someone(subject) or "subject" in fit.parts:
        return _moved_thing(fit)
    name = _sort_of_place(key)
    if name == "employer" and fit.clause.verb == "switch":  # Customers switch firms too.
        return [Finding(subject, name, fit.value, "perhaps one"), *ending(subject, name, fit.old)]
    if name:
        return [Finding(subject, name, fit.value, "one")]
    if fit.clause.verb == "switch" or _FOR_ANOTHER_REASON.match(fit.tail):
        return []
    if gazetteer.is_place(key) or _sounds_like_moving_house(fit):
        return _home(Finding(subject, "home", fit.value, "one"))
    # What was left is over, whether it is a town or a firm.
    left = [*ending(subject, "home", fit.old), *ending(subject, "employer", fit.old)]
    return [Finding(subject, "home", fit.value, "perhaps one"), *left]


def _moved_thing(fit: Fit) -> list[Finding]:
    subject, attribute = fit.subject, attribute_in(fit.subject)
    if attribute.name == "headquarters":
        return [Finding(attribute.owner or subject, "headquarters", fit.value, "one")]
    switched = re.match(r"switch|(?:be )?transfer", fit.wording)
    if switched or attribute.known or (subject.endswith("team") and fit.old):
        return []
    return [Finding(subject, "location", fit.value, "one"), *ending(subject, "uses", fit.old)]


def _sounds_like_moving_house(fit: Fit) -> bool:
    """For a name that is no known place. "We moved to Terraform" does not."""
    if _HOUSE_MOVE.match(fit.wording):
        return True
    words = set(fit.value.casefold().split()) - {"new", "the"}
    ordinary = fit.value.isupper() or (words <= ORDINARY | WORDS["departments"])
    plainly = fit.wording.startswith(("move to ", "move back to ", "shift to ", "make "))
    return plainly and not (
        ordinary or fit.old or fit.subject.casefold() == "we" or "project" in words
    )


def _sort_of_place(key: str) -> str:
    if key in WORDS["departments"]:
        return "team"
    return "school" if has_word(key, "schools") else "employer" * has_word(key, "organisations")


def other(fit: Fit, said: Utterance) -> list[Finding]:
    name = f"{third_person(fit.clause.verb)} {fit.parts.get('preposition', '')}".strip()
    if _is_fragment(name, fit.whole_value):
        return []
    return [Finding(fit.subject, name, fit.whole_value or "yes", "many")]


def _is_fragment(name: str, value: str) -> bool:
    """An idiom ("in awe of", "on top of"), a remark about the listener, or half of a verb."""
    if name in ("is in", "is on") and re.match(r"[a-z]+ (?:of|with|for|to|about)\b", value):
        return True
    is_perfect = name == "has" and _PARTICIPLE.match(value)
    return bool(is_perfect or re.search(r"\byou(?:r|rs|rself)?\b", value))


def third_person(verb: str) -> str:
    stem = re.sub(r"(?<=[^aeiou])y$", "ie", verb)
    return _THIRD_PERSON.get(verb) or stem + ("es" if re.search(r"(?:[cs]h|[osx])$", verb) else "s")
