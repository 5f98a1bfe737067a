"""Turns a finding into a statement, whose keys are equal where the meanings are."""

import re
from dataclasses import replace

from extraction.claims.findings import Finding
from extraction.claims.syntax.phrases import (
    is_name,
    phrase_key,
    self_key,
    shown_subject,
    subject_key,
)
from extraction.claims.utterance import Utterance
from extraction.claims.values.date_values import date_key
from extraction.claims.values.quantities import quantity
from extraction.claims.vocabulary import DATA, STATUSES, predicate
from memory.claims import gazetteer
from memory.claims.statements import ClaimKind, Stance, Statement

_HEADS = ("person", "head", "user", "seat", "unit")
_SAME_TOOL = {"postgresql": "postgres", "mongo": "mongodb", "golang": "go", "vscode": "vs code"}


def statement(finding: Finding, said: Utterance, span: tuple[int, int]) -> Statement:
    """It holds from `said_at`, and is unsure if its slot is only likely to have one value."""
    name, value, qualifiers = finding.predicate, finding.value, finding.qualifiers
    if name in ("home", "country", "address") and finding.subject.casefold() == "we":
        finding = replace(finding, subject="I")
    amount = None if name.endswith(("version", "phone number")) else quantity(value)
    if amount and (name in ("price", "rent") or (amount.is_money and amount.per in _HEADS)):
        # A monthly price is "the" price; a yearly one or one per seat can stand beside it.
        qualifiers = qualifiers | ({"per": amount.per} if amount.per not in ("", "month") else {})
        amount = amount._replace(per="")
    if value.casefold() in ("i", "me"):
        value, key = shown_subject(value, said), self_key(said)
    else:
        key = amount.key if amount else _value_key(name, value, said)
    kind = ClaimKind(predicate(name).kind)
    if kind == ClaimKind.ATTRIBUTE:
        related = is_name(value) and (finding.holds == "many" or name in DATA["categories"])
        kind = ClaimKind.QUANTITY if amount else ClaimKind.RELATION if related else kind
    unsure = Stance.UNSURE if finding.holds in ("likely one", "perhaps one") else Stance.HOLDS
    return Statement(
        kind=kind,
        subject=shown_subject(finding.subject, said),
        subject_key=subject_key(finding.subject, said),
        predicate=name,
        qualifiers=qualifiers,
        value=value,
        value_key=key,
        exclusive=finding.holds != "many",
        stance=Stance.ENDS if finding.ends else unsure,
        span=span,
    )


def _value_key(name: str, value: str, said: Utterance) -> str:
    if name == "status":
        return STATUSES.get(value.casefold()) or phrase_key(value)
    if name.endswith("phone number") and (digits := re.sub(r"\D", "", value)):
        return digits
    if name.endswith("version"):
        return re.sub(r"^(?:version |v(?=\d))|(?:\.0)+$", "", phrase_key(value))
    if name.endswith(("schedule", "deadline", "time", "date", "birthday")):
        return date_key(value, said.said_at) or phrase_key(value)
    key = phrase_key(value)
    return (
        gazetteer.usual_name(key)
        if name in gazetteer.PLACE_PREDICATES
        else _SAME_TOOL.get(key, key)
    )
