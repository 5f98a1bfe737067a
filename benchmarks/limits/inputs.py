"""Inputs of an exact size. They reach it with filler, since that much prose takes minutes."""

import io
import zipfile
from random import Random
from typing import Any

import docx

from benchmarks.harness.server import message
from benchmarks.load.requests import note

BOUNDARY = "boundary-of-the-form"
FORM = f"multipart/form-data; boundary={BOUNDARY}"
_PICTURE = "docProps/thumbnail.jpeg"  # The reader loads it with the rest of the package.


def prose(size: int, ending: str = "") -> str:
    chance, text = Random(size), ""
    while len(text) < size:
        text += f"{note(chance)} "
    return text[: size - len(ending)] + ending


def nested(depth: int) -> bytes:
    """A recall whose `_meta`, which is the client's to fill, takes the message to this depth."""
    meta: dict[str, Any] = {}
    for _ in range(depth - 3):
        meta = {"inner": meta}
    return message("tools/call", name="assemble_context", arguments={"query": "x"}, _meta=meta)


def document(sentence: str, size: int, *, unpacked: bool = False) -> bytes:
    """A DOCX of one sentence and a blank picture, which has this size as a file or unpacked."""
    saved, draft = io.BytesIO(), docx.Document()
    draft.add_paragraph(sentence)
    draft.save(saved)
    with zipfile.ZipFile(saved) as original:
        parts = {name: original.read(name) for name in original.namelist() if name != _PICTURE}
    if unpacked:
        return _packed(parts, size - sum(map(len, parts.values())), zipfile.ZIP_DEFLATED)
    return _packed(parts, size - len(_packed(parts, 0, zipfile.ZIP_STORED)), zipfile.ZIP_STORED)


def _packed(parts: dict[str, bytes], picture: int, method: int) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method, compresslevel=1) as archive:
        for name, data in (parts | {_PICTURE: bytes(picture)}).items():
            archive.writestr(name, data)
    return stream.getvalue()


def form(name: str, data: bytes) -> bytes:
    head = f'--{BOUNDARY}\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'
    return head.encode() + data + f"\r\n--{BOUNDARY}--\r\n".encode()
