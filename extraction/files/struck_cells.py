"""Finds the text that is struck out in a workbook. Its reader gives values, and no fonts."""

import io
import re
import zipfile
from collections.abc import Iterator

from lxml import etree
from lxml.etree import _Element as Element

_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_PLACE = re.compile(r"([A-Z]+)(\d+)")

Cells = dict[tuple[int, int], str]  # by row and column, from 0: what is left of the cell's text


def struck_cells(data: bytes) -> dict[str, Cells]:
    """By sheet."""
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        styles, strings = _struck_styles(package), _struck_strings(package)
        if not (styles or strings):
            return {}
        links = _elements(package, "xl/_rels/workbook.xml.rels", "Relationship")
        parts = {link.get("Id"): link.get("Target", "").split("xl/")[-1] for link in links}
        return {
            sheet.get("name", ""): dict(
                _cells(package, f"xl/{parts.get(sheet.get(_RELATION))}", styles, strings)
            )
            for sheet in _elements(package, "xl/workbook.xml", "sheet")
        }


def _struck_styles(package: zipfile.ZipFile) -> set[str]:
    struck = set()
    for sheet in _elements(package, "xl/styles.xml", "styleSheet"):
        fonts = {
            str(n) for n, font in enumerate(sheet.iterfind("{*}fonts/{*}font")) if _is_struck(font)
        }
        styles = enumerate(sheet.iterfind("{*}cellXfs/{*}xf"))
        struck = {str(number) for number, style in styles if style.get("fontId") in fonts}
    return struck


def _struck_strings(package: zipfile.ZipFile) -> dict[str, str]:
    """Where only some of a cell's words are struck out."""
    left = {}
    for number, string in enumerate(_elements(package, "xl/sharedStrings.xml", "si")):
        runs = [(run.findtext("{*}t", ""), _is_struck(run)) for run in string.iterfind("{*}r")]
        if any(is_struck for _, is_struck in runs):
            left[str(number)] = "".join(text for text, is_struck in runs if not is_struck)
    return left


def _cells(
    package: zipfile.ZipFile, part: str, styles: set[str], strings: dict[str, str]
) -> Iterator[tuple[tuple[int, int], str]]:
    for cell in _elements(package, part, "c"):
        left = strings.get(cell.findtext("{*}v", "")) if cell.get("t") == "s" else None
        place = _PLACE.fullmatch(cell.get("r", ""))
        if place and (left is not None or cell.get("s") in styles):
            column = sum(26**at * (ord(letter) - 64) for at, letter in enumerate(place[1][::-1]))
            yield (int(place[2]) - 1, column - 1), left or ""


def _is_struck(element: Element) -> bool:
    return any(mark.get("val") not in ("0", "false") for mark in element.iter("{*}strike"))


def _elements(package: zipfile.ZipFile, part: str, tag: str) -> Iterator[Element]:
    if part in package.namelist():
        with package.open(part) as stream:
            for _, element in etree.iterparse(stream, tag=f"{{*}}{tag}", resolve_entities=False):
                yield element
                element.clear()
