"""Reads on in a transcript that its host appends to, from where the last reading stopped."""

import hashlib
import json
from collections.abc import Iterator
from copy import deepcopy
from datetime import datetime
from pathlib import Path
from typing import IO, Any

from extraction.transcripts import lines
from extraction.transcripts.branches import Branches
from extraction.transcripts.formats import read_records, read_stream, take_opening
from extraction.transcripts.turns import Transcript

Bookmark = dict[str, Any]  # plain JSON, with none of what was said

CHECKED = 1024  # bytes before the offset, which tell whether the file has been rewritten
RECENT_LINES = 64
_PLACE = (
    *("thread", "project", "folder", "position", "line", "last_said", "is_delegated"),
    *("calls", "doing", "done"),
)


def read_gained(path: Path, bookmark: Bookmark | None) -> tuple[Transcript | None, Bookmark | None]:
    """What the file has gained since `bookmark`, and the bookmark for next time.

    It is read from its start if it was rewritten or rewound, so turns may be given again.
    """
    with path.open("rb") as file:
        transcript = _read_on(file, str(path), bookmark) if bookmark else None
        if transcript is None:
            file.seek(0)
            text = _whole_lines(file)
            transcript = read_stream(take_opening(text), text, str(path), local=True)
        return transcript, _bookmark(file, transcript) if transcript else None


def _read_on(file: IO[bytes], name: str, bookmark: Bookmark) -> Transcript | None:
    if bookmark.get("check") != _check(file, bookmark.get("offset", 0)):
        return None
    transcript = Transcript(bookmark["format"], name, local=True, **deepcopy(bookmark["place"]))
    transcript.latest = bookmark["latest"] and datetime.fromisoformat(bookmark["latest"])
    transcript.branches = Branches(lines=dict.fromkeys(bookmark["recent"], 0))
    read_records(lines.numbered(_whole_lines(file), transcript), transcript)
    return None if transcript.branches.has_jumped else transcript


def _bookmark(file: IO[bytes], transcript: Transcript) -> Bookmark | None:
    if not transcript.line or transcript.asked:
        return None  # It is not laid out in lines, or its next line needs the text of an earlier.
    branches, offset = transcript.branches, file.tell()
    recent = [line for line, exchange in branches.lines.items() if exchange == branches.current]
    return {
        "offset": offset,
        "check": _check(file, offset),
        "format": transcript.format,
        "place": {name: getattr(transcript, name) for name in _PLACE},
        "latest": transcript.latest and transcript.latest.isoformat(),
        "recent": recent[-RECENT_LINES:],
    }


def _check(file: IO[bytes], offset: int) -> str:
    """Leaves the file at `offset`. A bookmark that has other fields than ours fails it too."""
    start = file.seek(max(offset - CHECKED, 0))
    return hashlib.sha256(repr(_PLACE).encode() + file.read(offset - start)).hexdigest()[:24]


def _whole_lines(file: IO[bytes]) -> Iterator[str]:
    """A line that is still being written is left for next time."""
    for data in iter(file.readline, b""):
        line = data.decode(errors="replace")
        if not line.endswith("\n") and file.tell() > len(data) and not _is_json(line):
            file.seek(-len(data), 1)
            return
        yield line


def _is_json(line: str) -> bool:
    try:
        json.loads(line, strict=False)
    except (RecursionError, ValueError):
        return False
    return True
