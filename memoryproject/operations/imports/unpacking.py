"""The text of a JSON file, a piece at a time, whether it is plain, compressed or in an archive."""

import io
import json
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from typing import IO, cast

from accounts.errors import Invalid, TooLarge
from extraction.files.encodings import Warn, decode
from extraction.files.limits import MIB

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ZSTD_MARK, ZSTD_SUFFIX = b"\x28\xb5\x2f\xfd", ".zst"
_UNDECODED = re.compile("[\udc80-\udcff]")
_DAMAGE = (zipfile.BadZipFile, zlib.error, zstd.ZstdError, EOFError, NotImplementedError)


class Damaged(Invalid):
    def __init__(self) -> None:
        super().__init__("It is corrupt or was cut short, and cannot be unpacked.")


def decompressed(stream: IO[bytes]) -> Iterator[str]:
    return text_of(cast(IO[bytes], zstd.ZstdFile(stream)))


def text_in(archive: zipfile.ZipFile, name: str) -> Iterator[str]:
    try:
        with archive.open(name) as member:
            yield from text_of(member)
    except _DAMAGE:
        raise Damaged from None


def text_of(stream: IO[bytes], warn: Warn | None = None) -> Iterator[str]:
    """JSON is Unicode. A line that is not was typed in later, and is decoded by itself."""
    text = None
    try:
        encoding = json.detect_encoding(stream.read(4))
        stream.seek(0)
        errors = "replace" if encoding.startswith(("utf-16", "utf-32")) else "surrogateescape"
        text = io.TextIOWrapper(stream, encoding, errors)
        for line in iter(partial(text.readline, MIB), ""):
            yield decode(line.encode(errors=errors), warn) if _UNDECODED.search(line) else line
    except _DAMAGE:
        raise Damaged from None
    finally:
        if text and not stream.closed:
            text.detach()  # Otherwise it would close the stream, which is not its own.


def at_most(text: Iterator[str], limit: int) -> Iterator[str]:
    """For a format whose header may say nothing, or anything, of its size."""
    size = 0
    for piece in text:
        if (size := size + len(piece)) > limit:
            raise TooLarge(
                f"It unpacks to more than the limit of {limit // MIB} MiB.",
                guidance="Use `memory_mcp import` on the server.",
            )
        yield piece
