"""Word documents, as they read with every tracked change accepted, less what is struck out.

python-docx opens the package. Its own text leaves out text boxes, content controls, insertions and
notes, so the XML is walked here.
"""

import io
import re
from collections.abc import Iterator

import docx
from lxml import etree
from lxml.etree import _Element as Element

from extraction.files.outline import Document, Outline
from extraction.files.tables import write_grid

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
MATH_TEXT = "{http://schemas.openxmlformats.org/officeDocument/2006/math}t"
# A second copy of a drawing, for older programs.
FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
MARGINS = ("header", "footer", "footnotes", "endnotes", "comments")

_CHARACTERS = {f"{W}tab": " ", f"{W}ptab": " ", f"{W}br": "\n", f"{W}cr": "\n"}
_CHARACTERS[f"{W}noBreakHyphen"] = "-"
_UNREAD = {FALLBACK, f"{W}del", f"{W}moveFrom", f"{W}pPr", f"{W}rt"}
_HEADING_STYLE = re.compile(r"heading (\d)|title", re.IGNORECASE)


def read(data: bytes) -> Document:
    document = docx.Document(io.BytesIO(data))
    reader = _Reader(document.styles.element)
    reader.write(reader.unstruck(document.element))
    related = [link for link in document.part.rels.values() if not link.is_external]
    for margin in MARGINS:
        for link in related:
            if link.reltype.endswith(f"/{margin}"):
                reader.outline.end_headings()
                reader.outline.locate(margin)
                parser = etree.XMLParser(resolve_entities=False)
                reader.write(reader.unstruck(etree.fromstring(link.target_part.blob, parser)))
    return reader.outline.document()


class _Reader:
    def __init__(self, styles: Element) -> None:
        self.outline = Outline()
        self.levels = {style.get(f"{W}styleId", ""): _style_level(style) for style in styles}
        self.styles = {style.get(f"{W}styleId"): style for style in styles}

    def unstruck(self, part: Element) -> Element:
        for run in list(part.iter(f"{W}r")):
            if next((mark for mark in map(_strike, self._formats(run)) if mark is not None), False):
                run.clear()
        return part

    def _formats(self, run: Element) -> Iterator[Element]:
        """The run, then the styles that it takes its font from, nearest first."""
        yield run
        paragraph = next(run.iterancestors(f"{W}p"), run)
        for name in (_value(run, f"{W}rPr/{W}rStyle"), _value(paragraph, f"{W}pPr/{W}pStyle")):
            seen = set()
            while name in self.styles and name not in seen:
                seen.add(name)
                yield self.styles[name]
                name = _value(self.styles[name], f"{W}basedOn")

    def write(self, container: Element) -> None:
        for block in _nearest(container, f"{W}p", f"{W}tbl"):
            if block.tag == f"{W}p":
                self._paragraph(block)
            else:
                self._table(block)

    def _paragraph(self, paragraph: Element) -> None:
        text = _text(paragraph)
        style = _value(paragraph, f"{W}pPr/{W}pStyle")
        if level := _outline_level(paragraph) or self.levels.get(style):
            self.outline.heading(level, text)
        elif paragraph.find(f"{W}pPr/{W}numPr") is not None:
            self.outline.item(text)
        else:
            self.outline.paragraph(text)
        for box in _nearest(paragraph, f"{W}txbxContent"):
            self.write(box)

    def _table(self, table: Element) -> None:
        rows = {row: list(_nearest(row, f"{W}tc")) for row in _nearest(table, f"{W}tr")}
        if len(rows) == 1 or all(len(cells) == 1 for cells in rows.values()):
            self.write(table)  # It is a frame around ordinary text.
            return
        grid: list[list[str]] = []
        for row, cells in rows.items():
            texts = [""] * int(_value(row, f"{W}trPr/{W}gridBefore") or 0)
            for cell in cells:
                merge = cell.find(f"{W}tcPr/{W}vMerge")
                if grid and merge is not None and merge.get(f"{W}val") != "restart":
                    texts.append("".join(grid[-1][len(texts) : len(texts) + 1]))
                else:
                    texts.append(_cell_text(cell))
                texts += [""] * (int(_value(cell, f"{W}tcPr/{W}gridSpan") or 1) - 1)
            grid.append(texts)
        write_grid(self.outline, grid)


def _nearest(element: Element, *tags: str) -> Iterator[Element]:
    """The descendants with these tags, without looking inside them."""
    for child in element:
        if child.tag in tags:
            yield child
        elif child.tag not in _UNREAD:
            yield from _nearest(child, *tags)


def _text(paragraph: Element) -> str:
    parts = _nearest(paragraph, f"{W}t", MATH_TEXT, f"{W}txbxContent", *_CHARACTERS)
    return "".join(_CHARACTERS.get(str(part.tag)) or part.text or "" for part in parts)


def _cell_text(cell: Element) -> str:
    texts = []
    for paragraph in _nearest(cell, f"{W}p"):
        texts += [_text(paragraph), *map(_cell_text, _nearest(paragraph, f"{W}txbxContent"))]
    return " ".join(texts)


def _value(element: Element, path: str) -> str:
    found = element.find(path)
    return "" if found is None else found.get(f"{W}val", "")


def _strike(element: Element) -> bool | None:
    """None if it does not say."""
    marks = [*element.findall(f"{W}rPr/{W}strike"), *element.findall(f"{W}rPr/{W}dstrike")]
    return any(m.get(f"{W}val") not in ("0", "false", "off") for m in marks) if marks else None


def _outline_level(element: Element) -> int | None:
    level = _value(element, f"{W}pPr/{W}outlineLvl")
    return int(level) + 2 if level.isdigit() and int(level) < 9 else None  # 9 is body text.


def _style_level(style: Element) -> int | None:
    """The title is level 1, so that it stays above Heading 1."""
    if named := _HEADING_STYLE.fullmatch(_value(style, f"{W}name")):
        return int(named[1] or 0) + 1
    return _outline_level(style)
