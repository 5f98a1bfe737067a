"""Makes outside text safe to store or log: no secrets, and nothing PostgreSQL cannot hold."""

import re
from collections.abc import Iterator
from typing import Any

from memory.redaction.credentials import Span, is_secret, names_a_secret, secrets_in

MARK = "[REDACTED]"

_SURROGATE = re.compile("[\ud800-\udfff]")
_TABLE = re.compile(
    r"^(?P<header>[^\n|]*+\|.*+)\n[ \t|:]*+-[ \t\r|:-]*+\n(?P<rows>(?:[^\n|]*+\|.*+\n?)++)",
    re.MULTILINE,
)
_CELL = re.compile(r"(?:^\||^|(?<=\|))[ \t]*(?P<text>(?:\\.|[^|\\])*+)")


def storable(text: str) -> str:
    """Drops NUL, and replaces half of a surrogate pair."""
    return _SURROGATE.sub("\ufffd", text.replace("\x00", ""))


def redact(text: str) -> str:
    # NUL goes first, or one inside a secret would hide it until it was stored.
    text = storable(text)
    kept, at = [], 0
    for start, end in sorted([*secrets_in(text), *_secret_cells(text)]):
        if start >= at:
            kept.append(text[at:start])
        at = max(at, end)
    return MARK.join([*kept, text[at:]])


def redact_json(value: Any) -> Any:
    if isinstance(value, str):
        return redact(value)
    if isinstance(value, dict):
        return {redact(key): _redact_field(key, item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [redact_json(item) for item in value]
    return value


def _redact_field(key: str, item: Any) -> Any:
    return MARK if isinstance(item, str) and is_secret(key, item) else redact_json(item)


def _secret_cells(text: str) -> Iterator[Span]:
    """In Markdown tables, which is also the form that spreadsheets arrive in."""
    if "|" not in text:
        return
    for table in _TABLE.finditer(text):
        headers = [cell["text"].strip() for cell in _CELL.finditer(table["header"])]
        if not any(map(names_a_secret, headers)):
            continue
        at = table.start("rows")
        for row in table["rows"].split("\n"):
            for header, cell in zip(headers, _CELL.finditer(row), strict=False):
                if is_secret(header, value := cell["text"].rstrip()):
                    yield at + cell.start("text"), at + cell.start("text") + len(value)
            at += len(row) + 1
