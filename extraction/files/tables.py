"""Finds the tables in a grid of cells, so that each row can carry its headers."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import zip_longest

from extraction.files import date_cells
from extraction.files.outline import Outline, one_line

Row = list[str]
ROWS_TO_JUDGE_BY = 50
LONGEST_HEADER = 120
LONGEST_UNIT = 10

_FIGURE = re.compile(r"[-+($€£¥]* ?\d[\d.,:/ -]*[%)€]?")
_PERIOD = re.compile(r"(?:19|20)\d\d(?:[-/]\d\d(?:-\d\d)?)?")


def write_grid(outline: Outline, grid: Iterable[Iterable[str]], *, sheet: bool = False) -> None:
    """A `sheet` was typed or exported, so its dates are respelled in one way."""
    for rows in _tables([_trimmed(row) for row in grid]):
        at = _first_full_row(rows)
        for note in rows[:at]:
            outline.paragraph(" ".join(filter(None, note)))
        header: Row = []
        if at + 1 < len(rows) and _is_header(rows[at], rows[at + 1]):
            header = _with_groups(rows[at], rows[at - 1] if at else [])
            at += 1
            if at + 1 < len(rows) and _are_units(rows[at], rows[at + 1]):
                pairs = zip_longest(header, rows[at], fillvalue="")
                header = [
                    f"{name} ({unit.strip('()[]')})" if unit.strip("-") else name
                    for name, unit in pairs
                ]
                at += 1
        if sheet:
            _respell_dates(outline, header, rows[at:])
        outline.table(header or [""], rows[at:])


def _trimmed(cells: Iterable[str]) -> Row:
    row = [cell if cell.isascii() and cell.isalnum() else cell and one_line(cell) for cell in cells]
    while row and not row[-1]:
        row.pop()
    return row


def _tables(grid: list[Row]) -> Iterator[list[Row]]:
    """Empty rows are passed over, unless words follow where the table had figures."""
    rows: list[Row] = []
    for at, row in enumerate(grid):
        if row and rows and not grid[at - 1] and _starts_anew(rows, grid[at : at + 3]):
            yield rows
            rows = []
        if row:
            rows.append(row)
    if rows:
        yield rows


def _starts_anew(rows: list[Row], coming: list[Row]) -> bool:
    if len(rows) < 2 or len(coming) < 2 or not any(map(_FIGURE.fullmatch, rows[-1])):
        return False
    top = coming[1] if _filled(coming[0]) == 1 else coming[0]  # It may have a title.
    if _filled(top) < 2 or any(map(_FIGURE.fullmatch, top)):
        return False
    replaced = [new for old, new in zip_longest(rows[-1], top) if old and _FIGURE.fullmatch(old)]
    is_gap_in_data = any(not cell or cell.lower() in ("n/a", "na", "-") for cell in replaced)
    return len(top) != len(rows[-1]) or not is_gap_in_data


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _first_full_row(rows: list[Row]) -> int:
    """Titles and export details above a table are narrower than the table."""
    sample = rows[:ROWS_TO_JUDGE_BY]
    widths = Counter(len(row) for row in sample if _filled(row) > 1) or Counter([0])
    width = max(widths, key=lambda width: (widths[width] * width, width))
    usual = max((_filled(row) for row in sample if len(row) == width), default=0)
    for at, row in enumerate(sample):
        if len(row) >= width and _filled(row) * 2 > usual:
            return at
        if len(row) == width - 1 > 2 and _filled(row) == len(row):  # The last column has no name.
            return at
    return 0


def _is_header(row: Row, below: Row) -> bool:
    cells = list(filter(None, row))
    if len(row) == 1 or len(cells) == 1 == _filled(below):
        return False  # The top of a single column is as likely to be the first of a list.
    if any(len(cell) > LONGEST_HEADER for cell in cells):
        return False
    if len(row) == 2 and row[0].endswith(":") and not row[1].endswith(":"):
        return False  # A form: labels on the left, values on the right.
    figures = [at for at, cell in enumerate(row) if _FIGURE.fullmatch(cell)]
    # Years and months head columns too, unless the column goes on with more of them.
    return all(
        _PERIOD.fullmatch(row[at]) and not _PERIOD.fullmatch("".join(below[at : at + 1]))
        for at in figures
    ) or len(figures) * 4 < len(cells)


def _are_units(row: Row, below: Row) -> bool:
    """Short words, which stand only above figures."""
    pairs = [pair for pair in zip_longest(row, below, fillvalue="") if pair[0]]
    return not row[0] and all(
        len(unit) <= LONGEST_UNIT and not _FIGURE.fullmatch(unit) and _FIGURE.fullmatch(value)
        for unit, value in pairs
    )


def _with_groups(header: Row, above: Row) -> Row:
    """Names that repeat are told apart by the group above them, as in `Q1 Plan`, `Q2 Plan`."""
    if _filled(above) < 2:
        return header
    counts = Counter(header)
    group, names = "", []
    for at, name in enumerate(header):
        group = "".join(above[at : at + 1]) or group
        names.append(f"{group} {name}".strip() if counts[name] > 1 else name)
    return names


def _respell_dates(outline: Outline, header: Row, rows: list[Row]) -> None:
    columns: dict[int, dict[str, None]] = {}
    for row in rows:
        for at, cell in enumerate(row):
            columns.setdefault(at, {})[cell] = None
    spellings = {}
    for at, column in columns.items():
        spellings[at], doubtful = date_cells.respell(column)
        if doubtful:
            name = "".join(header[at : at + 1]) or at + 1
            outline.warnings.append(
                f"Column {name}: dates such as {doubtful} could be day first or month first, "
                "so they are kept as written. YYYY-MM-DD leaves no doubt."
            )
    for row in rows:
        row[:] = [spellings[at].get(cell, cell) for at, cell in enumerate(row)]
