"""What every reader writes: Markdown, with the places that a citation can name."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

LONGEST_HEADING = 160

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_LINE_END = re.compile("\r\n?|[\x0b\x0c\x85\u2028\u2029]")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\xad\u200b\ufeff\ufffe\uffff]")
_LIGATURE_OR_SPACE = re.compile("[\ufb00-\ufb06\xa0\u202f]")
# Text that would be taken for a heading, a fence or a rule.
_MARKUP = re.compile(r"^(?=#|```|~~~|[=|:-][ =|:-]*$)", re.MULTILINE)


@dataclass
class Document:
    """Plain values only, since it crosses from the parser's process as JSON."""

    text: str
    locators: list[tuple[int, str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    attachment: str = ""  # Its name inside the file; blank for the file itself.
    source_type: str = "document"
    speaker: str = ""
    thread: str = ""
    date: str = ""  # in ISO 8601, perhaps with no time or no zone
    message_id: str = ""


def tidy(text: str) -> str:
    """Evens out what differs between systems and shows no difference to a reader."""
    text = _INVISIBLE.sub("", _LINE_END.sub("\n", _COLOUR.sub("", text)))
    text = _LIGATURE_OR_SPACE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return unicodedata.normalize("NFC", text)


def one_line(text: str) -> str:
    return " ".join(tidy(text).split())


class Outline:
    def __init__(self) -> None:
        self.warnings: list[str] = []
        self._blocks: list[str] = []
        self._size = 0
        self._locators: list[tuple[int, str]] = []
        self._place = ""

    def locate(self, place: str) -> None:
        """What is written from now on is cited as `place`."""
        self._place = place

    def heading(self, level: int, text: str) -> None:
        text = one_line(text)
        if len(text) > LONGEST_HEADING:
            self.paragraph(text)
        elif text:
            self._write(f"{'#' * min(max(level, 1), 6)} {text}")

    def end_headings(self) -> None:
        if self._blocks:
            self._blocks.append("\n\n#")
            self._size += len(self._blocks[-1])

    def paragraph(self, text: str, *, runs_on: bool = False) -> None:
        """With `runs_on`, it continues the last one, as a sentence does over a page break."""
        lines = (" ".join(line.split()) for line in tidy(text).split("\n"))
        self._write(_MARKUP.sub(r"\\", "\n".join(lines).strip()), "\n" if runs_on else "\n\n")

    def item(self, text: str) -> None:
        if text := one_line(text):
            self._write(f"- {text}")

    def code(self, text: str) -> None:
        if text := tidy(text).strip("\n").rstrip():
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            self._write(f"{fence}\n{text}\n{fence}")

    def table(self, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        lines = (header, ["---"] * len(header), *rows)
        self._write("\n".join(_row(cells) for cells in lines))

    def document(self) -> Document:
        return Document("".join(self._blocks), self._locators, self.warnings)

    def _write(self, block: str, gap: str = "\n\n") -> None:
        if not block:
            return
        gap = gap if self._blocks else ""
        if self._place:
            self._locators.append((self._size + len(gap), self._place))
            self._place = ""
        self._blocks.append(gap + block)
        self._size += len(gap) + len(block)


def _row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"
