"""Excel workbooks: each sheet's values, under its name."""

import io
from datetime import datetime, time

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum

from extraction.files.outline import Document, Outline
from extraction.files.struck_cells import Cells, struck_cells
from extraction.files.tables import write_grid


def read(data: bytes) -> Document:
    outline, struck = Outline(), struck_cells(data)
    with CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
        kinds = {sheet.name: sheet.typ for sheet in workbook.sheets_metadata}
        for name in (name for name, kind in kinds.items() if kind == SheetTypeEnum.WorkSheet):
            grid = _grid(workbook.get_sheet_by_name(name), struck.get(name, {}))
            if any(map(any, grid)):
                outline.locate(f"sheet {name}")
                outline.heading(1, name)
                write_grid(outline, grid, sheet=True)
    return outline.document()


def _grid(sheet: CalamineSheet, struck: Cells) -> list[list[str]]:
    grid = [[_text(value) for value in row] for row in sheet.to_python()]
    top, left = sheet.start or (0, 0)
    for (number, column), text in struck.items():
        if 0 <= number - top < len(grid) and 0 <= column - left < len(grid[0]):
            grid[number - top][column - left] = text
    # A cell that is merged downwards belongs to each of its rows.
    for (first, column), (last, _) in sheet.merged_cell_ranges or ():
        if 0 <= first - top < len(grid) and 0 <= column - left < len(grid[0]):
            for row in grid[first - top + 1 : last - top + 1]:
                if any(row):
                    row[column - left] = grid[first - top][column - left]
    return grid


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.15g}"  # The digits that Excel shows: 0.3, not 0.30000000000000004.
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(value)
