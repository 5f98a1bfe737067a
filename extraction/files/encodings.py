"""Bytes to text."""

import chardet

from accounts.errors import Invalid


def encoding_of(data: bytes) -> str:
    encoding = chardet.detect(data, max_bytes=len(data) or 1, prefer_superset=True)["encoding"]
    if encoding is None:
        raise Invalid("It is not text, nor a document in a format that can be read.")
    return encoding


def decode(data: bytes) -> str:
    return data.decode(encoding_of(data), errors="replace")
