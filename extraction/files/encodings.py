"""Bytes to text."""

import re
from collections.abc import Callable

import chardet

from accounts.errors import Invalid

# Hardly any program still writes these, yet a few accents can pass for one of them.
_BYGONE = [
    *("mac-cyrillic", "mac-greek", "mac-iceland", "mac-latin2", "mac-turkish", "hp-roman8"),
    *("iso8859-4", "koi8-t", "cp737", "cp855", "cp856", "cp862"),
]
SURE = 0.7  # chardet's confidence
_BEYOND_ASCII = re.compile(r"[!-~]{0,20}[^\x00-\x7f]\S{0,20}")

Warn = Callable[[str], None]


def encoding_of(data: bytes, warn: Warn | None = None) -> str:
    """`warn` hears of a guess that may be wrong, as one from a few accents often is."""
    found = chardet.detect(
        data, max_bytes=len(data) or 1, prefer_superset=True, exclude_encodings=_BYGONE
    )
    if (encoding := found["encoding"]) is None:
        raise Invalid("It is not text, nor a document in a format that can be read.")
    is_guess = found["confidence"] < SURE and not encoding.lower().startswith("utf")
    if warn and is_guess and (word := _BEYOND_ASCII.search(data.decode(encoding, "replace"))):
        warn(
            f"It is not UTF-8, and its encoding is unclear. It was read as {encoding}, which gives "
            f"“{word[0]}”. If that is wrong, save it as UTF-8."
        )
    return encoding


def decode(data: bytes, warn: Warn | None = None) -> str:
    return data.decode(encoding_of(data, warn), errors="replace")
