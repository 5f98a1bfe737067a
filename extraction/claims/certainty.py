"""Whether a clause's findings may replace others, given its negation, adverbs and unread words.

A value replaces another only if the whole clause is accounted for. Words that no rule has read
may limit it ("with Ann", "at work"), and then a person is asked.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from extraction.claims.findings import Finding, Holds
from extraction.claims.frames import Fit
from extraction.claims.syntax.phrases import ASIDES, is_speaker
from extraction.claims.utterance import Utterance
from extraction.claims.vocabulary import WORDS, predicate

_ONE_OF_SEVERAL = re.compile(r"(?:[Mm]y|[Oo]ur|.+'s) ([a-z]+)")
_OF_WORK = re.compile(r"\b(?:jobs?|work(?:s|ed)?|left|quit|employer)\b")
# Leftovers that only explain, or say for how long it has been so.
_EXPLAINS = re.compile(
    rf"{ASIDES}|[,;(](?! ?at (?:worst|best|most|least))|$|for good"
    r"|for (?!.*(?:(?:half|of) the|(?:week|month)s? (?:a|each|every|per)) year\b)"
    r"(?:\w+ ){0,4}?(?:year|month|decade)s?\b"
)
# And those that only fill in a job or a home: "in Leeds", "on the data team", "with my wife".
_FILLS_IN = re.compile(r"(?:in|near|on) (?:[A-Z]|the .*(?:team|department)$)|with (?:my|his|her) ")
# A verb of change settles most things, but "joined Duolingo to learn Spanish" is no new job.
_EASILY_MISTAKEN = ("employer", "title", "owner", "lead")
_OF_A_NEW_POST = re.compile(
    r"to (?:lead|head|run|build|work|manage|start|own|focus|take)\b|for (?:work|a new)|and |with a"
)
_PART_OF_TOWN = re.compile(r"\b(?:suburb|district|neighbou?rhood|borough|area|part) of [A-Z]")
_ON_OCCASION = re.compile(r"\b(?:locally|temporarily|briefly|sometimes|occasionally|partly)\b")


def with_certainty(findings: list[Finding], fit: Fit, said: Utterance) -> Iterator[Finding]:
    clause = fit.clause
    if clause.negated:
        if not clause.marked and (
            fit.is_change or "role" in fit.parts or not _EXPLAINS.match(fit.tail)
        ):
            return  # "Did not move to Ely"; "does not drink coffee at night".
        findings = [replace(finding, ends=True) for finding in findings if not finding.ends]
    for finding in findings:
        first = finding.subject.partition(" ")[0]
        if not said.by_assistant or (fit.tells_of_change and not is_speaker(first)):
            yield replace(finding, holds=_holds(finding, fit, said))


def _holds(finding: Finding, fit: Fit, said: Utterance) -> Holds:
    if fit.clause.additive or finding.holds == "many":
        return "many"
    if _may_be_limited(finding, fit, said):
        return "perhaps one"
    if fit.tells_of_change:
        sure = finding.holds == "likely one" and _is_clear(fit, said)
        return "one" if sure else finding.holds
    several = _ONE_OF_SEVERAL.fullmatch(finding.subject)
    return "likely one" if several and several[1] in WORDS["shared_roles"] else finding.holds


def _may_be_limited(finding: Finding, fit: Fit, said: Utterance) -> bool:
    if said.hedged and not (fit.clause.marked or fit.clause.tense in ("past", "perfect")):
        return True
    if _ON_OCCASION.search(fit.clause.rest):
        return True
    if finding.predicate == "home" and not fit.is_change and _PART_OF_TOWN.search(said.text):
        return True
    if "for" in finding.qualifiers or fit.frame.reader == "status" or _EXPLAINS.match(fit.tail):
        return False
    mistakable = finding.predicate in _EASILY_MISTAKEN and fit.clause.verb != "work"
    if fit.tells_of_change and (not mistakable or _OF_A_NEW_POST.match(fit.tail)):
        return False
    personal = predicate(finding.predicate).of_people or finding.predicate == "title"
    return not (personal and _FILLS_IN.match(fit.tail))


def _is_clear(fit: Fit, said: Utterance) -> bool:
    """To be "now at Birch" is a new job in a note about someone, and may be a visit in chat."""
    if "of_work" in fit.frame.traits:
        return " " in fit.clause.subject or bool(_OF_WORK.search(said.text))
    return "unsure" not in fit.frame.traits
