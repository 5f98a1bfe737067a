"""What a reader finds: a claim in the text's own words, before it is normalised."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal

from extraction.claims.syntax.phrases import ASIDES, phrase_key

# How many values a slot has at a time. With "likely one", a new value replaces the old only if
# the words mark a change ("now", "moved to"); otherwise, and with "perhaps one", a person is asked.
Holds = Literal["one", "likely one", "perhaps one", "many"]
_UNSCOPED = re.compile(rf"[,;(]|{ASIDES}|for good$|with no |$")


@dataclass(frozen=True)
class Finding:
    subject: str
    predicate: str
    value: str
    holds: Holds
    ends: bool = False
    qualifiers: dict[str, str] = field(default_factory=dict)


def ending(subject: str, predicate: str, old: str) -> list[Finding]:
    """The end of the old value, if the text names one."""
    return [Finding(subject, predicate, old, "many", ends=True)] if old else []


def qualified(findings: list[Finding], qualifiers: dict[str, str]) -> list[Finding]:
    return [replace(found, qualifiers=found.qualifiers | qualifiers) for found in findings]


def scoped(findings: list[Finding], tail: str, is_change: bool) -> list[Finding]:
    """Makes the tail a qualifier, so that "in staging" and "in production" are two slots."""
    if _UNSCOPED.match(tail) or (is_change and tail.startswith("to ")):
        return findings
    return qualified(findings, {"for": phrase_key(re.sub(r"^(?:in|for|on|at) |[,(].*", "", tail))})
