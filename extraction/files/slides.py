"""PowerPoint decks: each slide's shapes, tables, charts and notes, under its title."""

import io
from collections.abc import Iterable
from typing import Any

import pptx
from lxml import etree
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape

from extraction.files.outline import Document, Outline
from extraction.files.tables import write_grid

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
C = "{http://schemas.openxmlformats.org/drawingml/2006/chart}"
# Shapes that hold an equation are wrapped in this, and python-pptx passes over them.
NEWER_CONTENT = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Choice"
DIAGRAM_DATA = "/diagramData"  # SmartArt


def read(data: bytes) -> Document:
    outline = Outline()
    for number, slide in enumerate(pptx.Presentation(io.BytesIO(data)).slides, 1):
        outline.end_headings()
        outline.locate(f"slide {number}")
        for font in slide.element.xpath(".//a:rPr[@strike and @strike != 'noStrike']"):
            for text in font.itersiblings(f"{A}t"):
                text.text = ""
        title = slide.shapes.title
        if title is not None and title.has_text_frame:
            outline.heading(1, title.text_frame.text)
        _write_shapes(outline, (shape for shape in slide.shapes if shape != title))
        for newer in slide.element.iter(NEWER_CONTENT):
            if newer.getparent().getparent().tag.endswith("}spTree"):
                _write_text(outline, newer)
        for link in slide.part.rels.values():
            if link.reltype.endswith(DIAGRAM_DATA):
                parser = etree.XMLParser(resolve_entities=False)
                _write_text(outline, etree.fromstring(link.target_part.blob, parser))
        if slide.has_notes_slide:
            outline.locate(f"slide {number}, notes")
            _write_shapes(outline, slide.notes_slide.shapes)
    return outline.document()


def _write_shapes(outline: Outline, shapes: Iterable[Any]) -> None:
    for shape in shapes:
        if isinstance(shape, GroupShape):
            _write_shapes(outline, shape.shapes)
        elif getattr(shape, "has_table", False):
            write_grid(outline, _grid(shape.table))
        elif getattr(shape, "has_chart", False):
            _write_chart(outline, shape.chart.element)
        elif not _is_slide_number(shape):
            _write_text(outline, shape.element)
            for description in shape.element.xpath("./*/p:cNvPr/@descr"):
                outline.paragraph(description)


def _is_slide_number(shape: Any) -> bool:
    return bool(
        shape.is_placeholder and shape.placeholder_format.type == PP_PLACEHOLDER.SLIDE_NUMBER
    )


def _write_text(outline: Outline, element: Any) -> None:
    for paragraph in element.iter(f"{A}p"):
        parts = paragraph.iter(f"{A}t", f"{A}br")
        outline.paragraph("".join(" " if p.tag == f"{A}br" else p.text or "" for p in parts))


def _grid(table: Any) -> list[list[str]]:
    grid = [[cell.text for cell in row.cells] for row in table.rows]
    for top, row in enumerate(table.rows):
        for column, cell in enumerate(row.cells):
            if cell.is_merge_origin:
                for below in grid[top + 1 : top + cell.span_height]:
                    below[column] = cell.text
    return grid


def _write_chart(outline: Outline, chart: Any) -> None:
    """Reads the cached values, which every kind of chart keeps in the same way."""
    _write_text(outline, chart)
    for series in chart.iter(f"{C}ser"):
        labels, values = (_points(series.find(f"{C}{part}")) for part in ("cat", "val"))
        name = series.findtext(f"{C}tx//{C}v", "")
        if values:
            outline.table(["", name], ([labels.get(at, ""), values[at]] for at in values))


def _points(data: Any) -> dict[str, str]:
    points = () if data is None else data.iter(f"{C}pt")
    return {point.get("idx"): " ".join(point.findtext(f"{C}v", "").split()) for point in points}
