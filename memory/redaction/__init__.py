"""Makes outside text safe to store, log or print: no secrets, and no harmful characters."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from memory.redaction import cards, credentials, private, shapes, spoken
from memory.redaction.credentials import Span, is_secret, names_a_secret

MARK = "[REDACTED]"

_SURROGATE = re.compile("[\ud800-\udfff]")
# A terminal obeys these, or reorders the line by them.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_TABLE = re.compile(
    r"^(?P<header>[^\n|]*+\|.*+)\n[ \t|:]*+-[ \t\r|:-]*+\n(?P<rows>(?:[^\n|]*+\|.*+\n?)++)",
    re.MULTILINE,
)
_CELL = re.compile(r"(?:^\||^|(?<=\|))[ \t]*(?P<text>(?:\\.|[^|\\])*+)")


def storable(text: str) -> str:
    """Drops NUL, and replaces half of a surrogate pair."""
    return _SURROGATE.sub("\ufffd", text.replace("\x00", ""))


def printable(text: str, *, one_line: bool = False) -> str:
    """For a terminal. Control characters are spelt out as JSON does, so JSON stays valid."""
    text = text.replace("\n", "\\n") if one_line else text
    return _CONTROL.sub(lambda control: f"\\u{ord(control[0]):04x}", text)


def redact(text: str) -> str:
    # NUL goes first, or one inside a secret would hide it until it was stored.
    text = storable(text)
    return _hidden(text, secret_spans(text), lambda secret: MARK)


def hide_private_lines(text: str) -> str:
    """For text that is cut into parts before they are redacted. Every line keeps its number."""
    spans = _joined(private.secrets_in(text))
    return _hidden(text, spans, lambda secret: MARK + f"\n{MARK}" * secret.count("\n"))


def secret_spans(text: str) -> list[Span]:
    """What `redact` hides, in order and without overlaps."""
    finders = (private, shapes, credentials, spoken, cards)
    found = [span for finder in finders for span in finder.secrets_in(text)]
    return _joined([*found, *_secret_cells(text)])


def redact_json(value: Any) -> Any:
    if isinstance(value, str):
        return redact(value)
    if isinstance(value, dict):
        # In {"name": "DB_PASSWORD", "value": …} it is the name that labels the value.
        labels = {"value": str(value.get("name") or value.get("key") or "")}
        return {redact(k): _redact_field(labels.get(k) or k, item) for k, item in value.items()}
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


def _hidden(text: str, spans: list[Span], mask: Callable[[str], str]) -> str:
    parts, at = [], 0
    for start, end in spans:
        parts += [text[at:start], mask(text[start:end])]
        at = end
    return "".join([*parts, text[at:]])


def _joined(found: Iterable[Span]) -> list[Span]:
    spans: list[Span] = []
    for start, end in sorted(found):
        if spans and start < spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return spans
