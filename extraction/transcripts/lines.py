"""Formats that have one JSON object on each line."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from accounts.errors import TooLarge
from extraction.files.limits import LARGEST_FILE, MIB
from extraction.transcripts.turns import Record, Transcript, Unreadable

OPENING_LINES = 20
_LINE = re.compile(r"(?!\Z)[^\r\n]*(?:\r\n|\r|\n|\Z)")


def opening(text: str) -> list[Record]:
    """The first few objects, or none if this is prose that only quotes some."""
    lines = list(islice(filter(None, map(_trimmed, whole([text]))), OPENING_LINES))
    records = []
    for line in lines:
        with suppress(Unreadable):
            records.append(_record(line))
    is_prose = len(records) * 2 < len(lines) or any(line.startswith("```") for line in lines)
    return [] if is_prose else records


def numbered(text: Iterable[str], transcript: Transcript) -> Iterator[tuple[int, Record]]:
    """Each object with its line. A line that holds none is reported."""
    for line in map(_trimmed, whole(text)):
        transcript.line += 1
        if line:
            transcript.position += 1
            with transcript.reporting(f"Line {transcript.line}"):
                yield transcript.line, _record(line)


def whole(text: Iterable[str]) -> Iterator[str]:
    """The lines of a text that comes in pieces of any length."""
    parts: list[str] = []
    size = 0
    for part in (found[0] for piece in text for found in _LINE.finditer(piece)):
        parts.append(part)
        size += len(part)
        if size > LARGEST_FILE:
            raise TooLarge(f"It has a line longer than the limit of {LARGEST_FILE // MIB} MiB.")
        if part.endswith(("\n", "\r")):
            yield "".join(parts)
            parts, size = [], 0
    if parts:
        yield "".join(parts)


def _trimmed(line: str) -> str:
    """Files that were joined keep their byte-order marks, and a crash can leave NULs."""
    return line.strip().strip("\ufeff\x00\x1a")


def _record(line: str) -> Record:
    if not line.startswith("{"):
        raise Unreadable("is not a JSON object")
    try:
        record: Record = json.loads(line, strict=False)
    except RecursionError:
        raise Unreadable("is nested too deeply") from None
    except ValueError as error:
        raise Unreadable(f"is not JSON: {str(error).partition(': line ')[0]}") from None
    return record
