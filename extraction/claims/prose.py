"""Reads the claims of one clause."""

import re
from collections.abc import Iterator
from dataclasses import replace

from extraction.claims import readings
from extraction.claims.certainty import with_certainty
from extraction.claims.findings import Finding
from extraction.claims.frames import Fit, fits, verbs
from extraction.claims.syntax.grammar import ways_to_read
from extraction.claims.syntax.phrases import POINTERS, PREPOSITIONS, subject_key, words
from extraction.claims.syntax.pronouns import resolve
from extraction.claims.syntax.timing import Timing, lean_of, take_timing
from extraction.claims.utterance import Utterance
from extraction.claims.validity import with_validity
from extraction.claims.values.normalising import statement
from extraction.claims.vocabulary import DATA, WORDS
from memory.claims import gazetteer
from memory.claims.statements import Statement

_CONNECTING = PREPOSITIONS | words("and because due instead not rather having replacing")
_NO_SUBJECT = (POINTERS | PREPOSITIONS | {"his", "her"}) - {"me", "us"}
_NO_SUBJECT_GIVEN = re.compile(
    r"(?i:(?:just|finally|recently) (\w+)|([a-z]+ed|left|quit|got|took|sold|went)) "
    r"(?=(?:the|to|in|at|from|an?|my|our) |[A-Z])"
)
_LOWER_CASE_PLACE = re.compile(
    r"(?:ed to|(?:live|ing|based) in) (?P<long>(?P<short>\w{3,})(?: \w+)?)"
)
_IN_COMPANY = re.compile(
    r"\b(?:my|our|his|her) (?:[a-z]+ )??([a-z]+),? (?:called |named )?([A-Z][a-z]+)"
)
_TAKES_DOING = ("status", "employer", "location", "headquarters")
_LOOSE = ("routine", "whereabouts", "other")  # These fit almost anything after their verbs.
# Much of chat starts with one of these, and no claim does.
_DEAD_ENDS = words("it that those what which how why your thanks thank is are do can could")
# Chat leaves its subjects out, and what stands before the verb is then no subject: "Glad you had…".
_REMARK = re.compile(
    r"\b(?:your?|here)\b(?![-/.]\w)|^(?:You'|(?:Hey|Hi) |(?:Gonna|Gotta|Wanna|Sounds|Looks|Seems)$)"
)
_REWORDINGS = [(re.compile(wording), meant) for wording, meant in DATA["rewordings"]]


def read_clause(text: str, said: Utterance, span: tuple[int, int]) -> tuple[str, list[Statement]]:
    """The clause's subject and its claims, or nothing if no frame fits it."""
    if text.partition(" ")[0].casefold() in _DEAD_ENDS:
        return "", []
    text = _with_capital_place(text)
    for wording, meant in _REWORDINGS:
        if found := wording.match(text):
            text = found.expand(meant) + text[found.end() :]
    for fit, timing in _fits(text, said):
        # "Ann and I moved to Porto" is also the speaker's move.
        subject = re.sub(r"^.+ and I$", "I", resolve(fit.clause.subject, said))
        subject = re.sub(r" and (?:his|her) (?:family|wife|husband|partner|kids)$", "", subject)
        resolved = replace(fit, clause=replace(fit.clause, subject=subject))
        findings = readings.find(resolved, said) if subject else []
        if findings := list(filter(_is_about_something, findings)):
            findings = list(with_certainty(findings, fit, said))
            claims = (statement(found, said, span) for found in findings)
            done = _carried_out(resolved, said, span) + _companion(resolved, said, span)
            return subject, [with_validity(claim, fit, timing, said) for claim in claims] + done
    return "", []


def _companion(fit: Fit, said: Utterance, span: tuple[int, int]) -> list[Statement]:
    """In "I live in Leeds with my husband Tom", Tom is a claim that a move does not end."""
    found = _IN_COMPANY.search(said.text, *span)
    if not found or found[1] in _CONNECTING or found[0] not in fit.tail.partition("with ")[2]:
        return []
    companion = Finding(fit.subject, found[1], found[2], "many")
    return [] if said.by_assistant else [statement(companion, said, found.span())]


def _carried_out(fit: Fit, said: Utterance, span: tuple[int, int]) -> list[Statement]:
    """A decided date or setting holds at once. A decided home or job is still only a plan."""
    decided = fit.frame.predicate == "decided" and fit.clause.tense in ("past", "perfect")
    if not decided or fit.clause.negated or not fit.clause.rest.startswith(" to "):
        return []
    claims = read_clause(f"{fit.subject} did {fit.value}", said, span)[1]
    return [
        claim
        for claim in claims
        if claim.subject_key != subject_key(fit.subject, said)
        and claim.predicate not in _TAKES_DOING
    ]


def _fits(text: str, said: Utterance) -> Iterator[tuple[Fit, Timing]]:
    lean = lean_of(text, said.said_at)
    undated, timing = take_timing(text, said.said_at, lean)
    if undated != text:
        # A date may be the value, and then it says nothing of when the claim holds.
        opening, comma, rest = text.partition(", ")
        left, opened = take_timing(opening, said.said_at, lean)
        whole, opened = (rest, opened) if comma and not left else (text, Timing())
        for clause in ways_to_read(whole, verbs()):
            yield from ((fit, opened) for fit in fits(clause) if fit.frame.reader == "date")
    last_resorts = []
    for clause in ways_to_read(_with_subject(undated, said), verbs()):
        for fit in filter(_tail_is_harmless, fits(clause)):
            if fit.frame.reader in _LOOSE:
                last_resorts.append((fit, timing))
            else:
                yield fit, timing
    yield from last_resorts


def _with_capital_place(text: str) -> str:
    """Chat drops capitals. A well-known place is a name without them: "i moved to porto"."""
    found = _LOWER_CASE_PLACE.search(text) if text.islower() else None
    for place in (found["long"], found["short"]) if found else ():
        if gazetteer.is_place(place) and place not in WORDS["plain_words"]:
            return text.replace(f" {place}", f" {place.title()}")
    return text


def _with_subject(text: str, said: Utterance) -> str:
    """Notes and chat leave it out: "Bumped the API to v3", "Just moved to York"."""
    found = _NO_SUBJECT_GIVEN.match(text)
    verb = (found[1] or found[2]).lower() if found else ""
    if found and verb in verbs() and verbs()[verb][1] == "past":
        subject = resolve("she", said) or ("I" if said.speaker else "The team")
        return f"{subject} {verb} {text[found.end() :]}"
    return text


def _tail_is_harmless(fit: Fit) -> bool:
    """In "joined Ann's team", the name that a pattern stops at is not the whole value."""
    first = fit.tail.partition(" ")[0].rstrip(",")
    return not first.isalpha() or first in _CONNECTING or fit.frame.reader in ("feeling", "other")


def _is_about_something(finding: Finding) -> bool:
    first = finding.subject.partition(" ")[0].casefold()
    pointed = first in _NO_SUBJECT or finding.value.casefold() == "they"
    is_remark = _REMARK.search(finding.subject)
    return bool(first and finding.value and finding.predicate) and not (pointed or is_remark)
