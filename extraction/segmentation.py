"""Splits text, plain or Markdown, into the sentences, items and rows that become facts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import sentencex

from extraction.files.outline import LONGEST_HEADING
from extraction.rows import CELL_SEPARATOR, Table, lists_among, names_something, naming_column
from memory.models import Form
from memory.sources.drafts import Piece

LONGEST_FACT = 600

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n|$)")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(?=\S)")
_UNDERLINE = re.compile(r"(={3,}|-{3,})")
_FENCE = re.compile(r"```+(?!.*`)|~~~+")
_BULLET = re.compile(r"\s*(?:>\s?)*(?:[-*+•]|\d{1,3}[.)])\s+(?=\S)")
_LABELLED = re.compile(r"[\w*`][\w *`./()-]{0,40}(?::\s|\s?=\s?)\S")
_RULE = re.compile(r"[-*_=](?:\s*+[-*_=]){2,}")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[\s|:-]+")
_ESCAPE = re.compile(r"\\(?=[#`~=|:-])")
_CELL_EDGE = re.compile(r"(?<!\\)\|")
# A shorter line that is followed by a capital was ended on purpose, not wrapped.
_WRAP_WIDTH = 55
_SENTENCE_WINDOW = 8000
# The splitter takes "Ida", "Ken" and "May" for abbreviations. Before a capital, only titles are.
_NO_TITLE = re.compile(
    r"\b(?!(?:Mrs?|Ms|Mx|Mme|Mlle|Messrs|Drs?|Prof|Rev|Fr|Hon|Gov|Sen|Rep|Pres|Gen|Adm|Col|Maj|Capt"
    r"|Cmdr|Lt|Sgt|Cpl|Pvt|Det|Insp|Supt|Asst|Assoc|Dept|Univ|Ste?|Mt|Ft|Vs|Cf|Ph)\.)"
    r"[A-Z][a-z]{1,5}(?=\. [A-Z][a-z])"
)
# Such as DateTime.Now, .NET and ./gradlew
_INSIDE_A_NAME = re.compile(r"(?<=[A-Za-z0-9_ ]\.)[A-Za-z_]|(?<=\.)[/\\]")
_GAPS = ("\n", CELL_SEPARATOR, ". ", "; ", ", ", " ")  # where to cut a long fact, best first


@dataclass(frozen=True, slots=True)
class _Line:
    start: int
    end: int
    text: str  # without the white space around it, which `start` and `end` also leave out


def split(content: str) -> list[Piece]:
    """Every word of `content` ends up in some piece's text or heading."""
    reader = _Reader(content)
    pieces = list(reader.pieces())
    verdicts = zip(reader.tables, lists_among(list(reader.tables.values())), strict=True)
    listed = {start for rows, is_list in verdicts if is_list for start in rows}
    pieces = [replace(p, is_listed=True) if p.start in listed else p for p in pieces]
    return pieces or list(_fitted(content, 0, len(content), "", Form.SENTENCE))


class _Reader:
    def __init__(self, content: str) -> None:
        self.content = content
        self.lines = [_line(found) for found in _LINE.finditer(content)]
        self.at = 0
        self.titles: dict[int, str] = {}
        self.tables: dict[tuple[int, ...], Table] = {}  # by where their rows start

    @property
    def heading(self) -> str:
        """A long path sheds its middle first, since the top names the whole document."""
        titles = list(self.titles.values())
        while len(" > ".join(titles)) > LONGEST_HEADING:
            del titles[1 if len(titles) > 2 else 0]
        return " > ".join(titles)

    def pieces(self) -> Iterator[Piece]:
        bare: Piece | None = None  # a heading with nothing under it yet
        while self.at < len(self.lines):
            line = self.lines[self.at]
            if not line.text or _RULE.fullmatch(line.text):
                self.at += 1
            elif line.text == "#":  # An empty heading: what follows stands under none.
                self.titles = {}
                self.at += 1
            elif title := self._title():
                level, piece = title
                self.titles = {n: text for n, text in self.titles.items() if n < level}
                self.titles[level] = piece.text
                if bare and not _leads(bare.text, self.heading):
                    yield bare
                bare = piece
            else:
                for piece in self._block():
                    if bare and not _leads(bare.text, piece.heading):
                        yield bare
                    bare = None
                    yield piece
        if bare:
            yield bare

    def _peek(self, ahead: int = 0) -> str:
        index = self.at + ahead
        return self.lines[index].text if index < len(self.lines) else ""

    def _title(self) -> tuple[int, Piece] | None:
        line = self.lines[self.at]
        if len(line.text) > LONGEST_HEADING:
            return None
        if marks := _HEADING.match(line.text):
            level, start, length = len(marks[1]), line.start + marks.end(), 1
        elif _UNDERLINE.fullmatch(self._peek(1)) and not _opens_block(line.text):
            level, start, length = 1 if "=" in self._peek(1) else 2, line.start, 2
        else:
            return None
        self.at += length
        above = " > ".join(text for n, text in self.titles.items() if n < level)
        return level, Piece(
            self.content[start : line.end], start, line.end, above[-LONGEST_HEADING:]
        )

    def _block(self) -> Iterator[Piece]:
        if fence := _FENCE.match(self._peek()):
            return self._code(fence[0])
        if "|" in self._peek() and _TABLE_RULE.fullmatch(self._peek(1)):
            return self._table()
        return self._paragraph()

    def _code(self, fence: str) -> Iterator[Piece]:
        first = self.at = self.at + 1
        while self.at < len(self.lines) and not self._peek().startswith(fence):
            self.at += 1
        body = self.lines[first : self.at]
        self.at += self._peek().strip(fence[0]) == ""
        if body:
            yield from _fitted(self.content, body[0].start, body[-1].end, self.heading, Form.CODE)

    def _table(self) -> Iterator[Piece]:
        top = self.lines[self.at]
        headers, used = _cells(top.text), {""}
        naming, subjects = naming_column(headers), {}
        self.at += 2
        while "|" in self._peek():
            line, cells = self.lines[self.at], _cells(self._peek())
            self.at += 1
            pairs = [
                (header, cell)
                for header, cell in zip(headers + [""] * len(cells), cells, strict=False)
                if cell
            ]
            used.update(header for header, _ in pairs)
            text = CELL_SEPARATOR.join(f"{name}: {cell}" if name else cell for name, cell in pairs)
            subject = subjects[line.start] = "".join(cells[naming : naming + 1])
            for part in _fitted(text, 0, len(text), "", Form.ROW):
                is_named = names_something(subject) and f"{headers[naming]}: {subject}" in part.text
                yield Piece(part.text, line.start, line.end, self.heading, Form.ROW, not is_named)
        if subjects:
            self.tables[tuple(subjects)] = Table(self.heading, tuple(headers), [*subjects.values()])
        if not used.issuperset(headers):  # As code, in which no names or claims are looked for.
            yield from _fitted(self.content, top.start, top.end, self.heading, Form.CODE)

    def _paragraph(self) -> Iterator[Piece]:
        first = last = self.lines[self.at]
        self.at += 1
        while _continues(last.text, self._peek()) and not _TABLE_RULE.fullmatch(self._peek(1)):
            last = self.lines[self.at]
            self.at += 1
        mark = _BULLET.match(first.text) or _ESCAPE.match(first.text)
        start = first.start + (mark.end() if mark else 0)
        for begin, end in _sentences(self.content, start, last.end):
            yield from _fitted(self.content, begin, end, self.heading, Form.SENTENCE)


def _line(found: re.Match[str]) -> _Line:
    text = found[0].strip()
    start = found.start() + len(found[0]) - len(found[0].lstrip())
    return _Line(start, start + len(text), text)


def _leads(title: str, heading: str) -> bool:
    return f" > {title} > " in f" > {heading} > "


def _cells(row: str) -> list[str]:
    cells = _CELL_EDGE.split(row.removeprefix("|"))
    return [cell.strip().replace("\\|", "|") for cell in cells]


def _opens_block(text: str) -> bool:
    return any(pattern.match(text) for pattern in (_HEADING, _FENCE, _BULLET, _LABELLED, _ESCAPE))


def _continues(previous: str, text: str) -> bool:
    if not text or _opens_block(text) or _RULE.fullmatch(text):
        return False
    return len(previous) >= _WRAP_WIDTH or text[0].islower()


def _sentences(content: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Reads a window at a time, so that one endless paragraph costs no more than many short."""
    while start < end:
        stop = min(end, start + _SENTENCE_WINDOW)
        # Wrapped lines are one paragraph. Each character is swapped for one, so offsets hold.
        window = content[start:stop].replace("\r", " ").replace("\n", " ")
        window = _NO_TITLE.sub(lambda word: "Z".ljust(len(word[0]), "z"), window)
        found = sentencex.get_sentence_boundaries("en", window)
        starts = (sentence["start_index"] for sentence in found)
        starts = (at for at in starts if not _INSIDE_A_NAME.match(window, at))
        edges = sorted({0, *starts, len(window)})
        if stop < end and len(edges) > 2:
            edges.pop()  # The last sentence may go on in the next window.
        for begin, finish in pairwise(edges):
            yield start + begin, start + finish
        start += edges[-1]


def _fitted(content: str, start: int, end: int, heading: str, form: Form) -> Iterator[Piece]:
    """The span as one piece, or as several if it is too long, cut between lines or words."""
    while start < end:
        stop = min(end, start + LONGEST_FACT)
        if stop < end:
            earliest = start + LONGEST_FACT // 2
            gaps = (content.rfind(gap, earliest, stop) for gap in _GAPS)
            stop = next((gap + 1 for gap in gaps if gap > 0), stop)
        raw = content[start:stop]
        if text := raw.strip():
            begin = start + len(raw) - len(raw.lstrip())
            tidy = text if form is Form.CODE else " ".join(text.split())
            yield Piece(tidy, begin, begin + len(text), heading, form)
        start = stop
