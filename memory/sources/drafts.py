"""What is about to be stored: an episode, and the pieces that become its facts."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from accounts.errors import Invalid
from accounts.principal import Trust
from memory.models import Form
from memory.redaction import MARK, redact, redact_json, storable
from memory.redaction.credentials import is_secret


@dataclass(kw_only=True)
class Draft:
    """Redacts itself on construction, so no route to the store can skip that."""

    content: str
    source_type: str = "note"
    source_id: str = ""
    project: str = ""
    thread: str = ""
    speaker: str = ""
    tags: list[str] = field(default_factory=list)
    t_ref: datetime | None = None
    claims: list[dict[str, Any]] = field(default_factory=list)
    metadata: dict[str, Any] = field(default_factory=dict)
    is_file: bool = False
    # A record of something said once, such as a transcript's turn: seeing it again is never news.
    once: bool = False
    # Its `source_id` is only a file's name, which another author may have given another file.
    is_personal: bool = False
    # A channel can lower the caller's trust, as a document does, and never raise it.
    trust_at_most: Trust = Trust.OPERATOR
    locators: list[tuple[int, str]] = field(default_factory=list)
    file: str = ""  # the imported file that it is from

    def __post_init__(self) -> None:
        for name, labels in (("project", [self.project]), ("policy_tags", self.tags)):
            # These decide who may read, and redaction would make two different ones the same.
            if any(MARK in redact(label) for label in labels):
                raise Invalid(f"{name}: looks like a secret, which cannot be stored.")
        received = self.content
        self._hide_claimed_secrets()
        for name in ("content", "source_type", "source_id", "project", "thread", "speaker"):
            setattr(self, name, redact(getattr(self, name)))
        self.file = redact(self.file)
        self.tags = sorted({storable(tag) for tag in self.tags})
        self.claims = redact_json([c for c in self.claims if not self._is_hidden(c, received)])
        self.metadata = redact_json(self.metadata)
        offsets = _moved([offset for offset, _ in self.locators], received, self.content)
        places = [redact(place) for _, place in self.locators]
        self.locators = list(zip(offsets, places, strict=True))
        if not self.content.strip():
            raise Invalid("content: is blank.")

    def _hide_claimed_secrets(self) -> None:
        """A claim such as `password` gives away a value that the prose around it may not."""
        for at, claim in enumerate(self.claims):
            if is_secret(claim["predicate"], claim["value"]):
                self.content = self.content.replace(claim["value"], MARK)
                self.claims[at] = claim | {"value": MARK}

    def _is_hidden(self, claim: dict[str, Any], received: str) -> bool:
        """Whether the claim repeats words that redaction took out of the content."""
        before, after = received.casefold(), self.content.casefold()
        parts = (claim[part].casefold() for part in ("subject", "value"))
        return any(part in before and part not in after for part in parts)


def _moved(offsets: list[int], received: str, redacted: str) -> list[int]:
    """Where offsets lie after redaction. One that was inside a secret moves to its end."""
    if not offsets or received == redacted:
        return offsets
    nuls = [found.start() for found in re.finditer("\x00", received)]
    received = storable(received)
    # The stretches between the marks are unchanged, so each can be found in both texts.
    ends: list[int] = []
    starts: list[tuple[int, int]] = []
    at = 0
    for kept in redacted.split(MARK):
        start = received.find(kept, ends[-1] if ends else 0)
        starts.append((start, at))
        ends.append(start + len(kept))
        at += len(kept) + len(MARK)
    moved = []
    for offset in offsets:
        offset -= bisect_left(nuls, offset)
        before, after = starts[min(bisect_left(ends, offset), len(ends) - 1)]
        moved.append(min(after + max(offset - before, 0), len(redacted)))
    return moved


@dataclass(frozen=True, slots=True)
class Piece:
    """A fact to be. `text` is the span, tidied; a table row's also carries its headers."""

    text: str
    start: int
    end: int
    heading: str = ""
    form: Form = Form.SENTENCE
    is_listed: bool = False
