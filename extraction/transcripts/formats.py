"""Tells a history's format from its start, and reads it without holding the whole file."""

from collections.abc import Iterable, Iterator
from itertools import chain

from extraction.transcripts import claude_code, codex, cursor, exports, graph, lines, values
from extraction.transcripts.turns import Record, Transcript

OPENING = 2**16
READERS = {reader.FORMAT: reader for reader in (claude_code, codex, cursor, graph)}


def read_transcript(text: str, name: str, *, local: bool = False) -> Transcript | None:
    return read_stream(text, (), name, local=local)


def read_stream(
    opening: str, rest: Iterable[str], name: str, *, local: bool = False
) -> Transcript | None:
    """None if `opening` is in no known format, and then `rest` has not been touched.

    `name` is the file's path or name. Only with `local` are the folders that a transcript
    mentions looked at, to find their repository: an upload must not probe the server's disk.
    """
    opening = opening.removeprefix("\ufeff")
    text, start = chain([opening], rest), opening[:OPENING]
    # The second layout is what `jq` makes of the first.
    for layout, records in ((lines, lines.opening(opening)), (values, [values.first(start)])):
        for reader in READERS.values():
            if any(map(reader.recognises, records)):
                transcript = Transcript(reader.FORMAT, name, local)
                return read_records(layout.numbered(text, transcript), transcript)
    if export := exports.format_of(start):
        transcript = Transcript(export, name, local)
        exports.read(text, transcript)
        return transcript
    return None


def read_records(records: Iterator[tuple[int, Record]], transcript: Transcript) -> Transcript:
    reader = READERS[transcript.format]
    for number, record in records:
        with transcript.reporting(f"Line {number}"):
            transcript.skipped += not reader.read_line(record, transcript)
    transcript.leave_abandoned_branches()
    return transcript


def take_opening(text: Iterator[str]) -> str:
    """Enough of the text to tell its format."""
    pieces, characters = [], 0
    for piece in text:
        pieces.append(piece)
        characters += len(piece)
        if len(pieces) >= lines.OPENING_LINES and characters >= OPENING:
            break
    return "".join(pieces)
