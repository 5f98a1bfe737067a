"""Stored text as HTML, with tables, code and the words of a search marked. All of it is escaped."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import cycle, groupby

import regex
from django.urls import reverse
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from extraction.rows import CELL_SEPARATOR
from memoryproject.operations.library.reading import Span
from retrieval.index.terms import terms_of

# Scripts that put no space between words are matched a character at a time.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_WORD = regex.compile(rf"({_UNSPACED}|[\w--{_UNSPACED}]+(?:['’]\w+)?)", regex.VERSION1)
_HEADING = re.compile(r"^#{1,6} +(.+)\n*", re.MULTILINE)
_INLINE = re.compile(r"(?<!`)`([^`\n]+)`(?!`)|(?<!\S)\*\*(\w(?:[^*\n]*[^*\s])?)\*\*(?![\w*])")
_TABLE_HEAD = re.compile(r"(?:^\|.*\n)+\Z", re.MULTILINE)


Row = list[tuple[str, SafeString]]  # each cell under its header


def said(text: str, query: str = "") -> SafeString:
    terms, blocks = set(terms_of(query)), []
    for is_table, lines in groupby(text.split("\n"), lambda line: bool(cells_of(line))):
        if is_table:
            rows = [[(h, inline(cell, terms)) for h, cell in cells_of(line)] for line in lines]
            blocks.append(_table(rows, terms))
        else:
            blocks.append(inline("\n".join(lines), terms))
    return _joined(blocks)


def inline(text: str, terms: Collection[str] = ()) -> SafeString:
    """Agents write Markdown. Its code and bold are shown as such, and the rest as it was typed."""
    parts = zip(cycle(("{}", "<code>{}</code>", "<b>{}</b>")), _INLINE.split(text))
    return _joined(format_html(tag, _marked(part, terms)) for tag, part in parts if part)


def prose(spans: Sequence[Span]) -> SafeString:
    """A message or a document as it came, each sentence leading to its fact."""
    blocks: list[SafeString] = []
    rows: list[Row] = []
    for span, following in zip(spans, [*spans[1:], None], strict=True):
        if row := _row(span):
            rows.append(row)
            continue
        text = span["text"].lstrip() if rows else span["text"]
        if "fact" not in span and following and _row(following):
            text = _TABLE_HEAD.sub("", text).rstrip()
            if not text:
                continue
        blocks += [_table(rows)] if rows else []
        blocks.append(_link(span, inline(text)) if "fact" in span else _with_headings(text))
        rows = []
    return _joined([*blocks, _table(rows)] if rows else blocks)


def cells_of(text: str) -> list[tuple[str, str]]:
    """Each header with its cell; or nothing, unless the text is a table's row."""
    cells = [cell.partition(": ") for cell in text.split(CELL_SEPARATOR)]
    is_row = len(cells) > 1 and all(colon for _, colon, _ in cells)
    return [(header, cell) for header, _, cell in cells] if is_row else []


def _row(span: Span) -> Row | None:
    if "fact" not in span or not (cells := cells_of(content := span["fact"]["content"])):
        return None
    if len(content) < len(" ".join(span["text"].strip(" |").split())):
        return None  # It is only the first part of a long row.
    return [(header, _link(span, inline(cell))) for header, cell in cells]


def _link(span: Span, html: SafeString) -> SafeString:
    fact = span["fact"]
    standing = "past" if fact["status"] == "past" else "archived" if fact["archived"] else ""
    title = {"past": "No longer true", "archived": "Archived"}.get(standing, "")
    address = reverse("memory:record", args=[fact["fact_id"]])
    return format_html('<a class="{}" title="{}" href="{}">{}</a>', standing, title, address, html)


def _with_headings(text: str) -> SafeString:
    parts = enumerate(_HEADING.split(text))
    return _joined(
        format_html("<strong>{}</strong>", x) if at % 2 else escape(x) for at, x in parts
    )


def _marked(text: str, terms: Collection[str]) -> SafeString:
    if not terms:
        return escape(text)
    return _joined(
        format_html("<mark>{}</mark>", part)
        if at % 2 and any(term in terms for term in terms_of(part))
        else escape(part)
        for at, part in enumerate(_WORD.split(text))
    )


def _table(rows: Sequence[Row], terms: Collection[str] = ()) -> SafeString:
    """A row leaves out its empty cells, so the columns are those of all the rows."""
    keyed = [_by_column(row) for row in rows]
    columns = list(dict.fromkeys(column for cells in keyed for column in cells))
    head = _joined(format_html("<th>{}</th>", _marked(header, terms)) for header, _ in columns)
    body = _joined(
        format_html(
            "<tr>{}</tr>", _joined(format_html("<td>{}</td>", cells.get(c, "")) for c in columns)
        )
        for cells in keyed
    )
    table = '<div class="scrolls"><table><thead><tr>{}</tr></thead><tbody>{}</tbody></table></div>'
    return format_html(table, head, body)


def _by_column(row: Row) -> dict[tuple[str, int], SafeString]:
    """Two columns may have one header."""
    headers = [header for header, _ in row]
    return {(h, headers[:at].count(h)): cell for at, (h, cell) in enumerate(row)}


def _joined(parts: Iterable[SafeString]) -> SafeString:
    return mark_safe("".join(parts))
