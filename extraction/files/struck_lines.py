"""Finds the text that is struck out on a PDF's page, by a drawn line or by an annotation."""

from collections.abc import Iterator
from ctypes import c_double

import pypdfium2
from pypdfium2 import raw

THICKEST = 3  # points
HEIGHT = (0.12, 0.45)  # above the baseline, in the height of a line of type

Stroke = tuple[float, float, float]  # left, right, and how far up the page


def struck_offsets(page: pypdfium2.PdfPage, text: pypdfium2.PdfTextPage) -> set[int]:
    """A stroke counts if it begins and ends with the text, unlike a table's rule or a chart's."""
    struck: set[int] = set()
    for left, right, level in (*_drawn(page), *_annotated(page)):
        first, last = (text.get_index(x, level, 5, 2) for x in (left + 2, right - 2))
        if first is None or last is None or first < 0:
            continue
        if all(_is_crossed(text, index, level) for index in (first, last)):
            struck.update(i for i in range(first, last + 1) if left < _middle(text, i) < right)
    return {raw.FPDFText_GetTextIndexFromCharIndex(text, index) for index in struck}


def _drawn(page: pypdfium2.PdfPage) -> Iterator[Stroke]:
    for path in page.get_objects([raw.FPDF_PAGEOBJ_PATH], max_depth=1):
        left, bottom, right, top = path.get_bounds()
        if top - bottom <= THICKEST < right - left:
            yield left, right, (bottom + top) / 2


def _annotated(page: pypdfium2.PdfPage) -> Iterator[Stroke]:
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        note, quad = raw.FPDFPage_GetAnnot(page, number), raw.FS_QUADPOINTSF()
        if raw.FPDFAnnot_GetSubtype(note) == raw.FPDF_ANNOT_STRIKEOUT:
            for line in range(raw.FPDFAnnot_CountAttachmentPoints(note)):
                raw.FPDFAnnot_GetAttachmentPoints(note, line, quad)
                yield quad.x1, quad.x2, (quad.y1 + quad.y3) / 2
        raw.FPDFPage_CloseAnnot(note)


def _is_crossed(text: pypdfium2.PdfTextPage, index: int, level: float) -> bool:
    _, bottom, _, top = text.get_charbox(index, loose=True)
    baseline = c_double()
    raw.FPDFText_GetCharOrigin(text, index, c_double(), baseline)
    return bool(HEIGHT[0] * (top - bottom) < level - baseline.value < HEIGHT[1] * (top - bottom))


def _middle(text: pypdfium2.PdfTextPage, index: int) -> float:
    left, _, right, _ = text.get_charbox(index, loose=True)
    return float(left + right) / 2
