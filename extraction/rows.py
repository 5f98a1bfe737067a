"""Whether a table describes things, one to a row, or lists events such as orders."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

CELL_SEPARATOR = " | "
_NAMING = ("name", "id", "key", "title", "item", "setting")
# Every table counts from 1, so such a number means nothing outside its own.
_COUNTER = re.compile(
    r"id|#|no\.?|nr\.?|n°|num(?:ber)?|row|line|index|rank|item|key", re.IGNORECASE
)
_AMOUNT = re.compile(r"[-+$€£¥]? ?\d[\d., ]*[%€]?")
_TOTAL = re.compile(
    r"\**(?:(?:grand |sub-?)?totals?|sum|summe|gesamt|average|mean)[:*]*", re.IGNORECASE
)
_HEADER = re.compile(r"(?:^|(?<= \| ))(?:(?! \| ).){1,120}?(?=: )")


@dataclass(frozen=True)
class Table:
    heading: str
    headers: tuple[str, ...]
    subjects: list[str]  # each row's cell in the naming column


def naming_column(headers: Sequence[str]) -> int:
    plain = [header.strip(" *`").casefold() for header in headers]
    first = next((at for at, header in enumerate(plain) if header), 0)
    return next((at for at, header in enumerate(plain) if header in _NAMING), first)


def lists_among(tables: Sequence[Table]) -> Iterator[bool]:
    """For each table of one document, whether it is a list, whose rows add to one another.

    Tables with the same headers count as one, as a workbook's sheets for each month do.
    """
    subjects: dict[object, Counter[str]] = defaultdict(Counter)
    for table in tables:
        subjects[_kind(table)].update(filter(None, map(str.casefold, table.subjects)))
    repeats = {kind for kind, counts in subjects.items() if max(counts.values(), default=0) > 1}
    return (_kind(table) in repeats or _has_only_figures(table) for table in tables)


def names_something(cell: str) -> bool:
    return bool(cell) and not _TOTAL.fullmatch(cell)


def header_spans(row: str) -> Iterable[range]:
    """Where the headers stand in a row's text."""
    return [range(*found.span()) for found in _HEADER.finditer(row)]


def _kind(table: Table) -> object:
    """Settings belong to the heading that they stand under."""
    headers = [header.strip(" *`").casefold() for header in table.headers]
    return tuple(headers), table.heading if "value" in headers else ""


def _has_only_figures(table: Table) -> bool:
    """Amounts name nothing. Whole numbers do, if their header says of what: "Order 1001"."""
    cells = list(filter(names_something, table.subjects))
    if not all(map(_AMOUNT.fullmatch, cells)) or any(cell.count(".") > 1 for cell in cells):
        return False
    header = table.headers[naming_column(table.headers)].strip(" *`")
    return bool(_COUNTER.fullmatch(header)) or not all(map(str.isdigit, cells))
