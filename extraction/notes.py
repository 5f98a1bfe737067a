"""Reads a page of Markdown notes as entries with dates, and adds and removes entries.

What stands under a time of day is one entry. Elsewhere, each paragraph and list item is one.
Lines end in a line feed alone.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import date, time
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

from extraction.files.date_cells import readings
from extraction.files.markdown import front_matter
from extraction.files.outline import tidy
from memory.redaction import hide_private_lines

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock

_CLOCK = re.compile(
    r"(?P<hour>\d\d?):(?P<minute>[0-5]\d)(?::[0-5]\d(?:\.\d+)?Z?)?(?:\s?(?P<half>[ap])\.?m\b\.?)?",
    re.IGNORECASE | re.ASCII,
)
_SEPARATORS = " ,:|·–—-[]()*_"
_LONGEST_DATE = 5  # words
_DEEPEST = 16  # At 20 levels, the parser takes the rest of the page for part of the block.


@dataclass(frozen=True)
class Entry:
    content: str  # led by the headings above it, except those that only say when
    day: date | None
    clock: time | None
    lines: range
    heading_lines: tuple[int, ...]

    @property
    def stamp(self) -> str:
        """When it says that it was written; blank if it does not say."""
        clock = self.clock.isoformat("minutes") if self.clock else ""
        return f"{self.day or ''} {clock}".strip()


@dataclass(frozen=True)
class _Block:
    lines: range
    level: int = 0  # of a heading
    title: str = ""
    open_fence: str = ""


@dataclass
class _Heading:
    line: int
    level: int
    title: str
    day: date | None = None
    clock: time | None = None
    body: list[range] = field(default_factory=list)  # gathered only under a time of day


def entries_of(page: str, day: date | None = None) -> list[Entry]:
    """`day` is the page's own, for entries that stand under no other. Else its front matter's."""
    page = hide_private_lines(page)
    lines, dates = _plain_lines(page), front_matter(page).dates
    day = day or (date.fromisoformat(dates[0][:10]) if len(dates) == 1 else None)
    above: list[_Heading] = []
    found: list[tuple[list[_Heading], list[range]]] = []
    for block in _blocks(page):
        if block.level:
            above = [heading for heading in above if heading.level < block.level]
        if above and above[-1].clock:
            above[-1].body.append(block.lines)
        elif block.level:
            above = [*above, _heading(block, day)]
            if above[-1].clock:
                found.append((above, above[-1].body))
        else:
            found.append((above, [block.lines]))
    return [_entry(lines, headings, body, day) for headings, body in found if body]


def with_entry(page: str, heading: str, content: str) -> str:
    """Appends `content` under a time of day, so that it is read back whole, as one entry."""
    lines = _closed(content).split("\n")
    for block in _blocks(content):
        if 0 < block.level <= 2:
            lines[block.lines.start] = f"{'#' * (block.level + 2)} {block.title}"
    return f"{_closed(page)}\n\n## {heading}\n\n" + "\n".join(lines) + "\n"


def with_item(page: str, section: str, stamp: str, sentence: str) -> str:
    """Adds a dated list item at the end of a section, which is begun if the page has none."""
    page = _closed(page)
    item = f"### {stamp}\n\n- {sentence}\n"
    outline = [block for block in _blocks(page) if 0 < block.level <= 2]
    for block, following in pairwise([*outline, None]):
        if block and block.level == 2 and block.title.casefold() == section.casefold():
            lines = page.split("\n")
            at = following.lines.start if following else len(lines)
            rest = ["", *lines[at:], ""] if following else []
            return "\n".join(lines[:at]).rstrip() + f"\n\n{item}" + "\n".join(rest)
    return f"{page}\n\n## {section}\n\n{item}"


def without(page: str, entries: Collection[Entry], unwanted: Collection[Entry]) -> str:
    """Headings that are left with nothing under them go too, except the page's title."""
    needed = {0} if page.startswith("# ") else set()
    needed |= {line for e in entries if e not in unwanted for line in e.heading_lines}
    cut = {line for entry in unwanted for line in (*entry.lines, *entry.heading_lines)} - needed
    kept: list[str] = []
    for number, line in enumerate(page.split("\n")):
        if not line.strip() and number - 1 in cut and (not kept or not kept[-1].strip()):
            cut.add(number)
        elif number not in cut:
            kept.append(line)
    return "\n".join(kept).rstrip("\n") + "\n"


def day_in(text: str, expected: date | None = None) -> date | None:
    """A date that can be read two ways, such as 01/02/2025, counts only if one is expected."""
    days = {date.fromisoformat(iso[:10]) for iso in readings(text).values()}
    return days.pop() if len(days) == 1 else expected if expected in days else None


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Without these rules no line is swallowed, and a rule below a paragraph makes no heading.
    parser = MarkdownIt("commonmark").disable(["html_block", "lheading", "reference", "inline"])
    parser.block.ruler.before("code", "deep_line", _pass_deep_line)
    return parser


def _pass_deep_line(state: "StateBlock", line: int, stop: int, silent: bool) -> bool:
    """Only where the outermost blocks end matters, so what is deep inside is not parsed."""
    if state.level < _DEEPEST:
        return False
    state.line = line + 1
    return True


def _plain_lines(page: str) -> list[str]:
    """As a reader sees them, and as many as the page has."""
    lines = (tidy(line).replace("\n", " ") for line in page.split("\n"))
    return [line if line.strip() else "" for line in lines]


def _blocks(page: str) -> Iterator[_Block]:
    lines = _plain_lines(page)
    tokens = _parser().parse("\n".join(lines))
    for at, token in enumerate(tokens):
        is_item = token.type == "list_item_open" and token.level == 1
        is_block = token.level == 0 and token.type != "hr" and "_list_" not in token.type
        if not token.map or not (is_item or is_block):
            continue
        start, stop = token.map
        while stop > start + 1 and not lines[stop - 1].strip():
            stop -= 1
        if token.type == "heading_open":
            yield _Block(range(start, stop), len(token.markup), tokens[at + 1].content)
        elif token.type == "fence":
            last = lines[stop - 1].strip()
            is_closed = stop > start + 1 and last.startswith(token.markup) and len(set(last)) == 1
            yield _Block(range(start, stop), open_fence="" if is_closed else token.markup)
        else:
            yield _Block(range(start, stop))


def _closed(text: str) -> str:
    """A fence that is left open would take in all that is appended after it."""
    fences = [block.open_fence for block in _blocks(text)]
    return "\n".join([text.rstrip(), *filter(None, fences[-1:])])


def _heading(block: _Block, expected: date | None) -> _Heading:
    """Takes a date and a time of day off the front of the title."""
    heading = _Heading(block.lines.start, block.level, block.title)
    words = re.sub(r"(?<=\d\d-\d\d)T(?=\d)", " ", block.title).strip(_SEPARATORS).split()
    for length in range(1, _LONGEST_DATE + 1):
        if day := day_in(" ".join(words[:length]).strip(_SEPARATORS), expected):
            heading.day, words = day, words[length:]
            break
    rest = " ".join(words).strip(_SEPARATORS)
    if (found := _CLOCK.match(rest)) and int(found["hour"]) <= 24:
        hour = int(found["hour"]) % 24
        if found["half"]:
            hour = hour % 12 + 12 * (found["half"].lower() == "p")
        heading.clock, rest = time(hour, int(found["minute"])), rest[found.end() :]
    if heading.day or heading.clock:
        heading.title = rest.strip(_SEPARATORS)
    elif block.level == 1 and rest.casefold() in ("memory", "long-term memory"):
        heading.title = ""
    return heading


def _entry(lines: list[str], above: list[_Heading], body: list[range], day: date | None) -> Entry:
    span = range(body[0].start, body[-1].stop)
    titles = [f"{'#' * heading.level} {heading.title}" for heading in above if heading.title]
    return Entry(
        content="\n\n".join([*titles, "\n".join(lines[number].rstrip() for number in span)]),
        day=next((heading.day for heading in reversed(above) if heading.day), day),
        clock=above[-1].clock if above else None,
        lines=span,
        heading_lines=tuple(heading.line for heading in above),
    )
