"""PDFs. They hold lines, so paragraphs and headings are told by length and by the size of type."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import pypdfium2
from pypdfium2 import raw

from accounts.errors import Invalid
from extraction.files.outline import Document, Outline
from extraction.files.struck_lines import struck_offsets

LONGEST_TITLE = 120
HEADING_SIZE = 1.18  # times the size of the body's type
NARROWEST_COLUMN = 40  # characters
FULL_LINE = 0.8  # of the page's long lines

_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_WORD = re.compile(r"\w+(?:-\w+)*")
# PDFium joins a word that is hyphenated over two lines, and leaves one of these in the joint.
_BROKEN_WORD = re.compile(r"(?<!\w)(\w+)[\x02\ufffe]\s*(?=(\w+))")
_BULLET = re.compile(r"[•◦▪■●○‣∙·\uf0a7\uf0b7]\s*|[-–*]\s+")
_NUMBERED = re.compile(r"\(?\d{1,3}[.)]\s")


@dataclass(slots=True)
class _Text:
    text: str
    size: float


def read(data: bytes) -> Document:
    try:
        pdf = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Invalid("It is an encrypted PDF. Save a copy without the password.") from None
        raise
    with pdf:
        pages = [_lines(pdf, index) for index in range(len(pdf))]
    if not any(pages):
        raise Invalid("It is a PDF with no text, as scanned pages are. Run OCR on it first.")
    outline = Outline()
    _mend_broken_words([line for page in pages for line in page])
    _write(outline, pages)
    if blank := [str(number) for number, page in enumerate(pages, 1) if not page]:
        shown = ", ".join(blank[:20]) + (", …" if blank[20:] else "")
        outline.warnings.append(f"Pages with no text, which may be scanned, are left out: {shown}.")
    return outline.document()


def _lines(pdf: pypdfium2.PdfDocument, index: int) -> list[_Text]:
    if pdf.get_formtype():  # What was filled into a form lies over the page, until it is flattened.
        raw.FPDFPage_Flatten(form := pdf[index], raw.FLAT_NORMALDISPLAY)
        form.close()
    page = pdf[index]
    text = page.get_textpage()
    shown = text.get_text_range()
    if struck := struck_offsets(page, text):
        shown = "".join(" " if at in struck else letter for at, letter in enumerate(shown))
    lines = [
        _Text(found[0], min(_size(text, found.start()), _size(text, found.end() - 1)))
        for found in _LINE.finditer(shown)
    ]
    page.close()
    for edge in (0, -1):
        if len(lines) > 1 and lines[edge].text == str(index + 1):
            del lines[edge]
    return lines


def _size(text: pypdfium2.PdfTextPage, offset: int) -> float:
    """Many programs set type at size 1, and scale it."""
    index, matrix = raw.FPDFText_GetCharIndexFromTextIndex(text, offset), raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(text, index, matrix)
    size: float = raw.FPDFText_GetFontSize(text, index) * math.hypot(matrix.c, matrix.d)
    return round(size * 2) / 2


def _mend_broken_words(lines: list[_Text]) -> None:
    """A hyphen is kept where the document's other words suggest that it belongs."""
    whole = (re.sub(r"(?<!\w)\w+[\x02\ufffe]\w*", "", line.text).lower() for line in lines)
    words = {word for text in whole for word in _WORD.findall(text)}

    def mended(found: re.Match[str]) -> str:
        head, tail = found[1].lower(), found[2].lower()
        are_words = min(len(head), len(tail)) > 3 and {head, tail} <= words
        starts_anew = not found[2][0].islower() and not found[1].isupper()
        belongs = f"{head}-{tail}" in words or are_words or starts_anew
        return found[1] + "-" * (belongs and head + tail not in words)

    for line in lines:
        line.text = _BROKEN_WORD.sub(mended, line.text)


def _write(outline: Outline, pages: list[list[_Text]]) -> None:
    sizes: Counter[float] = Counter()
    for page in pages:
        for line in page:
            sizes[line.size] += len(line.text)
    ((body, _),) = sizes.most_common(1)
    large = sorted((size for size in sizes if size >= body * HEADING_SIZE > 0), reverse=True)
    unfinished = False
    for number, page in enumerate(pages, 1):
        outline.locate(f"page {number}")
        for at, block in enumerate(_blocks(page, large)):
            is_heading = block.size in large and _could_be_title(block.text)
            if is_heading:
                outline.heading(large.index(block.size) + 1, block.text)
            elif bullet := _BULLET.match(block.text):
                outline.item(block.text[bullet.end() :])
            else:
                runs_on = unfinished and at == 0 and block.text[0].islower()
                outline.paragraph(block.text, runs_on=runs_on)
            unfinished = not is_heading and block.text[-1] not in ".!?"


def _could_be_title(text: str) -> bool:
    has_words = sum(map(str.isalpha, text)) * 2 > len(text) > 2
    return has_words and len(text) <= LONGEST_TITLE and text[-1] not in ".,;"


def _blocks(lines: list[_Text], large: list[float]) -> Iterator[_Text]:
    """Joins each wrapped line to the one before."""
    if not lines:
        return
    lengths = sorted(len(line.text) for line in lines)
    full = max(NARROWEST_COLUMN, lengths[len(lengths) * 3 // 4] * FULL_LINE)
    block = [lines[0]]
    for line in lines[1:]:
        if not _wraps(block[-1], line, full, large):
            yield _joined(block)
            block = []
        block.append(line)
    yield _joined(block)


def _wraps(last: _Text, line: _Text, full: float, large: list[float]) -> bool:
    if _BULLET.match(line.text) or (_NUMBERED.match(line.text) and last.text[-1] in ".:;"):
        return False
    if last.size in large or line.size in large:
        return last.size == line.size
    # A line that ends on a figure is more likely a table's row than prose.
    is_full = len(last.text) >= full and not last.text[-1].isdigit()
    is_cut = _is_unspaced(last.text[-1]) and len(last.text) >= full / 2
    return is_full or is_cut or line.text[0].islower() or last.text[-1] == ","


def _joined(lines: list[_Text]) -> _Text:
    parts = [lines[0].text]
    for line in lines[1:]:
        end = parts[-1][-2:]
        is_one_word = re.fullmatch(r"\w-", end) or _is_unspaced(end[-1] + line.text[0])
        parts.append(line.text if is_one_word else f" {line.text}")
    return _Text("".join(parts), lines[0].size)


def _is_unspaced(text: str) -> bool:
    """Chinese and Japanese wrap anywhere, and have no space to put back."""
    return all("\u3001" <= character <= "\u9fff" for character in text)
