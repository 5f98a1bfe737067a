"""Reads `key: value` lines and table rows."""

import re

from extraction.claims.findings import Holds, qualified
from extraction.claims.syntax.phrases import AUXILIARIES, POINTERS, phrase_key
from extraction.claims.syntax.timing import take_period
from extraction.claims.utterance import Utterance
from extraction.claims.values import attribute_values, attributes
from extraction.claims.values.attributes import Attribute, attribute_name
from extraction.claims.values.date_values import leading_date
from extraction.claims.values.normalising import statement
from extraction.claims.vocabulary import WORDS, predicate
from extraction.rows import CELL_SEPARATOR, naming_column
from memory.claims.statements import Statement

_LINE = re.compile(
    r"\s*(?P<key>\w[\w ./'-]{0,60}?) {0,3}(?P<sign>: |=(?!=))\s*(?P<value>\S.{0,200})"
)
_MARKUP = str.maketrans("*`’", "  '")
_NOT_IN_KEYS = AUXILIARIES - {"do"} | POINTERS | {"i", "we"}
_WHEN = re.compile(r"date|day|week|month|quarter|year|period|timestamp|time", re.IGNORECASE)
_LONGEST_VALUE = 8  # words


def read_line(said: Utterance) -> list[Statement] | None:
    """None if the text is not such a line."""
    found = _LINE.fullmatch(said.text.translate(_MARKUP))
    if not found or found["key"].casefold().strip() in WORDS["openers"]:
        return None
    key, value = found["key"].strip(), _cleaned(found["value"])
    tokens = key.casefold().split()
    if len(tokens) > 6 or not _NOT_IN_KEYS.isdisjoint(tokens) or not value or value.endswith("?"):
        return None
    key, qualifiers = take_period(key, said.said_at)
    if not key or key[0].isdigit():
        return None
    owner = _owner(said.heading)
    attribute = Attribute(owner, attribute_name(key)) if owner else attributes.attribute_in(key)
    wordy = len(value.split()) > _LONGEST_VALUE or not _NOT_IN_KEYS.isdisjoint(
        value.lower().split()
    )
    if predicate(attribute.name).kind != "commitment" and wordy and not attribute.known:
        return None
    holds = _holds(attribute, value, said, with_equals=found["sign"] == "=")
    if any(text.startswith(said.text[: found.end("sign")]) for text in said.before) and not owner:
        holds = "many"  # A key that repeats is a list.
    findings = qualified(attribute_values.assigned(attribute, value, said, holds), qualifiers)
    return [statement(finding, said, (0, len(said.text))) for finding in findings]


def read_row(said: Utterance) -> list[Statement]:
    """One cell names the subject, and each of the others is a claim about it."""
    cells, position = [], 0
    for cell in said.text.split(CELL_SEPARATOR):
        header, _, value = cell.translate(_MARKUP).partition(": ")
        if header.strip() and _cleaned(value):
            cells.append((header.strip(), _cleaned(value), (position, position + len(cell))))
        position += len(cell) + len(CELL_SEPARATOR)
    if len(cells) < 2 or said.is_listed:
        return []
    naming = cells[naming_column([header for header, _, _ in cells])]
    header, subject, _ = naming
    cells.remove(naming)
    if _WHEN.fullmatch(header) or any(leading_date(subject, said.said_at)[:2]):
        return []  # A log: its rows add to one another.
    if subject.isdigit():
        subject = f"{_owner(said.heading)} {header} {subject}".strip()
    # With a date beside other figures, those are of that date.
    dates = [phrase_key(value) for header, value, _ in cells if _WHEN.fullmatch(header)]
    when = {"period": " ".join(dates)} if dates and len(cells) > 1 else {}
    statements = []
    for header, value, span in cells:
        attribute = Attribute(subject, attribute_name(header))
        if header.casefold() == "value":
            owner = _owner(said.heading)
            attribute = (
                Attribute(owner, attribute_name(subject))
                if owner
                else attributes.attribute_in(subject)
            )
        findings = attribute_values.assigned(attribute, value, said, _holds(attribute, value, said))
        findings = qualified(findings, when)
        statements += [statement(finding, said, span) for finding in findings]
    return statements


def _cleaned(value: str) -> str:
    return " ".join(value.split()).rstrip(".,;").strip("\"'")


def _owner(heading: str) -> str:
    titles = (title.strip(" *#:") for title in heading.split(" > "))
    named = (title for title in titles if title and phrase_key(title) not in WORDS["sections"])
    return re.sub(r"(?i) (?:settings|config|configuration|notes|status)$", "", " ".join(named))


def _holds(
    attribute: Attribute, value: str, said: Utterance, *, with_equals: bool = False
) -> Holds:
    single = attribute.known or with_equals or attribute_values.is_definite(value, said)
    if attribute.is_shared or not single:
        return "many"
    if attribute.owner or " " in attribute.name:
        return "one"
    # A lone "Status: done" does not say of what, and "db: enable WAL mode" only names its topic.
    return "many" if re.match(r"[a-z]+ \S+ \S", value) else "likely one"
