"""JSON values that follow one another, in a list or not, however they are laid out in lines."""

import json
import re
from collections.abc import Iterable, Iterator

from extraction.files.limits import LARGEST_FILE, MIB
from extraction.transcripts.turns import Record, Transcript

_START = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_BETWEEN = re.compile(r"[\s,\[\]]*")
_DECODER = json.JSONDecoder(strict=False)


def begins_with_an_object(text: str) -> bool:
    return bool(_START.match(text))


def first(opening: str) -> Record:
    try:
        found = _DECODER.raw_decode(opening, opening.index("{"))[0]
    except (RecursionError, ValueError):
        return {}
    return found if begins_with_an_object(opening) else {}


def numbered(text: Iterable[str], transcript: Transcript) -> Iterator[tuple[int, Record]]:
    """Each object with its first line. One at a time, so a file cut short gives what it has."""
    pieces, held, at, line = iter(text), "", 0, 1
    while True:
        gap = _BETWEEN.match(held, at)
        start = gap.end() if gap else at
        line += held.count("\n", at, start)
        try:
            value, at = _DECODER.raw_decode(held, start)
        except (RecursionError, ValueError) as error:
            held, at = held[start:], 0
            if len(held) <= LARGEST_FILE and (more := _take(pieces, max(len(held), MIB))):
                held += more
                continue
            if held:
                transcript.problems.append(f"Line {line}: {_fault(held, error)}, so reading ended.")
            return
        transcript.position += 1
        if isinstance(value, dict):
            yield line, value
        else:
            transcript.skipped += 1
        line += held.count("\n", start, at)


def _take(pieces: Iterator[str], characters: int) -> str:
    taken = []
    while characters > 0 and (piece := next(pieces, "")):
        taken.append(piece)
        characters -= len(piece)
    return "".join(taken)


def _fault(held: str, error: Exception) -> str:
    if len(held) > LARGEST_FILE:
        return f"is not JSON, or is longer than the limit of {LARGEST_FILE // MIB} MiB"
    return f"is not JSON ({str(error).partition(': line ')[0]})"
