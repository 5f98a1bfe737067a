"""Claims that the calling agent spells out, put in the terms of those read from prose."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from extraction.claims.utterance import Utterance
from extraction.claims.values import attribute_values
from extraction.claims.values.attributes import Attribute, attribute_name
from extraction.claims.values.normalising import statement
from memory.claims.statements import ClaimKind, Stance, Statement


def stated_claim(given: dict[str, Any], said: Utterance) -> Statement:
    """`given` is one of `ingest`'s `claims`, as stored. Its span is empty."""
    if "slot" in given:
        return _keyed(given)
    attribute = Attribute(
        given["subject"], attribute_name(given["predicate"]) or given["predicate"]
    )
    exclusive = given.get("exclusive", attribute.known and not attribute.is_shared)
    finding, *others = attribute_values.assigned(
        attribute, given["value"], said, "one" if exclusive else "many"
    )
    if others:
        finding = replace(finding, value=given["value"])
    if said.by_assistant and finding.subject.casefold() == "i":
        finding = replace(finding, subject=said.speaker)
    start, end = (given.get(name) for name in ("valid_from", "valid_to"))
    return replace(
        statement(finding, said, (0, 0)),
        stance=Stance.HOLDS,
        valid_from=datetime.fromisoformat(start) if start else None,
        valid_to=datetime.fromisoformat(end) if end else None,
    )


def _keyed(given: dict[str, Any]) -> Statement:
    """A value under a program's own key. Neither is language, so neither is interpreted."""
    return Statement(
        kind=ClaimKind.ATTRIBUTE,
        subject=given["subject"],
        subject_key=given["slot"],
        predicate=given["predicate"],
        value=given["value"],
        value_key=given["value_key"],
        exclusive=True,
        span=(0, 0),
    )
