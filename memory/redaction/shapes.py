"""Knows a secret by its own shape or by its place, as `shapes.toml` describes them."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from memory.redaction.credentials import Span, is_secret

_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
# A variable or a template's blank. Unlike a value that is only named, "secret" here is one.
_BLANK = re.compile(
    r"\$(?:[A-Z_][A-Z\d_]*$|[a-z_]+$|[{(])|<[\w -]+>?$|\{\{|\{\w*\}$|\*+$|\[REDACTED"
)


@dataclass(frozen=True)
class Rule:
    name: str
    cues: list[str]
    pattern: str
    within: str = ""

    def secrets_in(self, text: str) -> Iterator[Span]:
        parts = [(0, len(text))]
        if self.within:
            parts = [found.span("part") for found in _compiled(self.within).finditer(text)]
        for part in parts:
            for found in _compiled(self.pattern).finditer(text, *part):
                name, value = found.groupdict().get("name"), found["secret"]
                if is_secret(name, value) if name else not _BLANK.match(value):
                    yield found.span("secret")


RULES = [Rule(**rule) for rule in _DATA["rule"]]


def secrets_in(text: str) -> Iterator[Span]:
    lowered = text.lower()
    for rule in RULES:
        if any(cue in lowered for cue in rule.cues):
            yield from rule.secrets_in(text)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """Only once a text needs it: a hook is a new process for every prompt."""
    whole = re.sub(r"\{\{(\w+)\}\}", lambda part: _DATA["parts"][part[1]], pattern)
    return re.compile(whole, re.VERBOSE | re.ASCII)
