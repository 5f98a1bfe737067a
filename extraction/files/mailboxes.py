"""Mailboxes in the mbox format, as Thunderbird, Apple Mail and Google Takeout export them."""

import codecs
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, pairwise
from typing import IO

from extraction.files.limits import LARGEST_FILE

SUFFIXES = {".mbox", ".mbx"}
# A sentence may begin with "From" too, but not go on with a time of day and then a header.
_SEPARATOR = re.compile(rb"From (?:-|\S+ .*\d:\d\d.*|\S+@\S+|MAILER-DAEMON)(?: .*)?\n")
_HEADER = re.compile(rb"[!-9;-~]+:")
_ESCAPED = re.compile(rb">+From ")
_END_OF_HEADERS = re.compile(rb"\n\n|\Z")
# Thunderbird only flags what was deleted, until the folder is compacted.
_DISCARDED = re.compile(
    rb"^X-Mozilla-Status: [0-9a-f]{3}[89a-f]\b|^X-Gmail-Labels:(?:.*,)? ?(?:Spam|Trash)(?:,|$)",
    re.IGNORECASE | re.MULTILINE,
)


def is_mailbox(start: bytes) -> bool:
    start = (
        start.removeprefix(codecs.BOM_UTF8).lstrip().replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    )
    first = _SEPARATOR.match(start)
    return bool(first and _HEADER.match(start, first.end()))


def messages(stream: IO[bytes]) -> Iterator[bytes]:
    """One that is too large is cut short just past the limit."""
    message = None
    lines = chain(_lines(stream), [b""])
    for line, following in pairwise(lines):
        if _SEPARATOR.fullmatch(line.removeprefix(codecs.BOM_UTF8)) and _HEADER.match(following):
            if message:
                yield bytes(message)
            message = bytearray()
        elif message is not None and len(message) <= LARGEST_FILE:
            message += line[1:] if _ESCAPED.match(line) else line
    if message:
        yield bytes(message)


def _lines(stream: IO[bytes]) -> Iterator[bytes]:
    """With line feeds, whatever the file has. Latin-1 only carries the bytes through unchanged."""
    text = io.TextIOWrapper(stream, "latin-1")
    try:
        yield from (
            line.encode("latin-1") for line in iter(partial(text.readline, LARGEST_FILE), "")
        )
    finally:
        if not stream.closed:
            text.detach()  # Otherwise it would close the stream, which is not its own.


def is_discarded(message: bytes) -> bool:
    return bool(_DISCARDED.search(_END_OF_HEADERS.split(message, maxsplit=1)[0]))
