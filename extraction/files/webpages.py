"""HTML, as the text that a browser would show."""

import re
from collections.abc import Callable, Iterator

from lxml import etree
from lxml.etree import _Element as Element

from extraction.files.outline import Document, Outline, one_line
from extraction.files.tables import write_grid

WIDEST_SPAN = 100
_UNSEEN = {
    *("script", "style", "template", "title", "svg", "nav", "select", "iframe", "rt"),
    "private",  # What a writer puts in this tag is never stored.
}
_HIDDEN = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_STRIKING = {"del", "s", "strike"}
_STRUCK = re.compile(r"text-decoration(?:-line)?\s*:[^;]*line-through", re.IGNORECASE)
_RULE = re.compile(r"(?<![^{}])([^{}]*)\{([^{}]*)\}")
_SELECTOR = re.compile(r"[a-z\d]+(?:[.#][\w-]+)*|(?:[.#][\w-]+)+")
_STRIKING_CLASSES = {"line-through", "text-decoration-line-through"}  # Tailwind's and Bootstrap's
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details"),
    *("div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr"),
    *("legend", "li", "main", "ol", "p", "pre", "section", "summary", "table", "td", "th", "tr"),
    *("ul", *_HEADINGS),
}


def read(html: str) -> Document:
    page = parse(html)
    outline = Outline()
    title = one_line(page.findtext("head/title") or "")
    if title not in (one_line(_text(heading)) for heading in page.iter("h1")):
        outline.heading(1, title)
    write(outline, page)
    return outline.document()


def parse(html: str) -> Element:
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    # Browsers show what follows these end tags, and the parser would drop it.
    html = re.sub(r"</(?:body|html)\s*>", "", html, flags=re.IGNORECASE)
    page: Element | None = etree.fromstring(html.encode(errors="replace") or b" ", parser)
    if page is None:
        return etree.Element("html")
    _drop_struck(page)
    return page


def _drop_struck(page: Element) -> None:
    """Google Docs and Notion strike text out through a class, which the page's style defines."""
    styles = " ".join(style.text or "" for style in page.iter("style"))
    struck = [
        element
        for selectors, declarations in _RULE.findall(re.sub(r"/\*[^*]*\*/", "", styles))
        if _STRUCK.search(declarations)
        for selector in selectors.split(",")
        for element in _selected(page, selector)
    ]
    for element in page.iter():
        has_class = not _STRIKING_CLASSES.isdisjoint(element.get("class", "").split())
        if element.tag in _STRIKING or has_class or _STRUCK.search(element.get("style", "")):
            struck.append(element)
    for element in struck:
        element.clear(keep_tail=True)


def _selected(page: Element, selector: str) -> list[Element]:
    """By tags, classes, ids and ancestors. A selector with anything else selects nothing."""
    steps = selector.replace(">", " ").split()
    if not (steps and all(map(_SELECTOR.fullmatch, steps))):
        return []
    path = ""
    for step in steps:
        tag, *marks = re.split(r"(?=[.#])", step)
        path += f"//*[name()='{tag}']" if tag else "//*"
        for mark in marks:
            words = f"concat(' ', normalize-space(@{'id' if mark[0] == '#' else 'class'}), ' ')"
            path += f"[contains({words}, ' {mark[1:]} ')]"
    found: list[Element] = page.xpath(path)
    return found


def write(
    outline: Outline,
    page: Element,
    *,
    below: int = 0,
    is_quote: Callable[[Element], bool] = lambda element: False,
) -> None:
    """The page's headings stand `below` that many levels."""
    writer = _Writer(outline, below, is_quote)
    writer.visit(page)
    writer.flush()


class _Writer:
    def __init__(self, outline: Outline, below: int, is_quote: Callable[[Element], bool]) -> None:
        self.outline = outline
        self.below = below
        self.is_quote = is_quote
        self.words: list[str] = []

    def flush(self) -> None:
        self.outline.paragraph("".join(self.words))
        self.words = []

    def visit(self, element: Element) -> None:
        if _is_unseen(element):
            return
        tag = str(element.tag)
        if tag in _BLOCKS:
            self.flush()
        if self.is_quote(element):
            quote = Outline()
            write(quote, element, below=self.below)
            lines = quote.document().text.split("\n")
            self.outline.paragraph("\n".join(f"> {line}" for line in lines))
        elif tag in _HEADINGS:
            self.outline.heading(_HEADINGS[tag] + self.below, _text(element).rstrip(" \n¶"))
        elif tag == "pre":
            self.outline.code(_text(element))
        elif tag == "table" and _holds_data(element):
            for caption in element.findall("caption"):
                self.visit(caption)
            write_grid(self.outline, _grid(element))
        else:
            self.words.append("\n" if tag == "br" else _flowed(element.text))
            for child in element:
                self.visit(child)
                self.words.append(_flowed(child.tail))
        if tag in _BLOCKS:
            self.flush()


def _flowed(text: str | None) -> str:
    return re.sub(r"[\r\n]", " ", text or "")


def _is_unseen(element: Element) -> bool:
    # A closed tab is a click away, and React sends a page's parts hidden, to be moved into place.
    is_shown_later = element.get("role") == "tabpanel" or element.get("id", "").startswith("S:")
    is_hidden = element.get("hidden", "until-found") != "until-found" and not is_shown_later
    return element.tag in _UNSEEN or is_hidden or bool(_HIDDEN.search(element.get("style", "")))


def _text(element: Element) -> str:
    return "".join(_parts(element))


def _parts(element: Element) -> Iterator[str]:
    if _is_unseen(element):
        return
    yield element.text or ""
    for child in element:
        gap = "\n" if child.tag in _BLOCKS or child.tag == "br" else ""
        yield from (gap, _text(child), gap * (child.tag != "br"), child.tail or "")


def _holds_data(table: Element) -> bool:
    """Emails and old pages use tables to lay out their text."""
    if table.get("role") == "presentation" or table.xpath(".//table|.//h1|.//h2|.//h3|.//pre"):
        return False
    rows = [row.xpath("td|th") for row in table.iter("tr")]
    return sum(len(cells) > 1 for cells in rows) > 1


def _grid(table: Element) -> Iterator[list[str]]:
    spanning: dict[int, tuple[str, int]] = {}  # by column: the text, and the last row that it fills
    for number, row in enumerate(table.iter("tr")):
        texts = {column: text for column, (text, last) in spanning.items() if last >= number}
        column = 0
        for cell in row.iterchildren("td", "th"):
            while column in texts:
                column += 1
            for text in [_text(cell)] + [""] * (_span(cell, "colspan") - 1):
                texts[column] = text
                spanning[column] = (text, number + _span(cell, "rowspan") - 1)
                column += 1
        if not _is_unseen(row):
            yield [texts.get(column, "") for column in range(max(texts, default=-1) + 1)]


def _span(cell: Element, name: str) -> int:
    value = cell.get(name, "").strip()[:4]
    return min(max(int(value), 1), WIDEST_SPAN) if value.isdecimal() else 1
