"""Bytes to text."""

import chardet

from accounts.errors import Invalid

# Hardly any program still writes these, yet a few accents can pass for one of them.
_BYGONE = ["mac-cyrillic", "mac-greek", "mac-iceland", "mac-latin2", "mac-turkish", "iso8859-4"]


def encoding_of(data: bytes) -> str:
    encoding = chardet.detect(
        data, max_bytes=len(data) or 1, prefer_superset=True, exclude_encodings=_BYGONE
    )["encoding"]
    if encoding is None:
        raise Invalid("It is not text, nor a document in a format that can be read.")
    return encoding


def decode(data: bytes) -> str:
    return data.decode(encoding_of(data), errors="replace")
