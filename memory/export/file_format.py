"""The export file: JSON Lines, from a header through the rows to a seal over all of them."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from typing import IO, Annotated, Any

from pydantic import AwareDatetime, BaseModel, StringConstraints, ValidationError

from accounts.errors import Invalid

FORMAT, VERSION = "memory-mcp-export", 1
OPENING = f'{{"format":"{FORMAT}"'.encode()
MEDIA_TYPE = "application/x-ndjson"


class Header(BaseModel):
    format: str = FORMAT
    version: int = VERSION
    tenant: str
    time_zone: str
    id_key: Annotated[str, StringConstraints(pattern="^[0-9a-f]{64}$")]
    author: Annotated[str, StringConstraints(pattern="^([0-9a-f]{32})?$")]
    known_at: AwareDatetime
    unread: list[int]  # the facts whose claims and names are still to be read


def is_export(start: bytes) -> bool:
    return start.startswith(OPENING)


def row_line(table: str, row_json: str) -> str:
    return f'{{"table":"{table}","row":{row_json}}}\n'


def sealed(header: Header, chunks: Iterable[str]) -> Iterator[bytes]:
    first = f"{header.model_dump_json()}\n".encode()
    checksum = hashlib.sha256(first)
    yield first
    for chunk in map(str.encode, chunks):
        checksum.update(chunk)
        yield chunk
    yield _seal(checksum.hexdigest())


def verified_header(file: IO[bytes]) -> Header:
    """Reads the file to its end, and refuses it unless every byte is as it was written."""
    file.seek(0)
    if not is_export(file.read(len(OPENING))):
        raise Invalid(
            "The file is not an export.",
            guidance="`restore` without --export takes a backup, and `import` takes documents.",
        )
    file.seek(0)
    checksum, first = hashlib.sha256(), file.readline()
    last = first
    for line in file:
        checksum.update(last)
        last = line
    if not (last.startswith(b'{"sha256":') and last.endswith(b"\n")):
        raise damaged("it is cut off, or has had something added")
    if last != _seal(checksum.hexdigest()):
        raise damaged("its checksum does not match")
    try:
        if (version := json.loads(first).get("version")) != VERSION:
            raise Invalid(
                f"The export is of format version {version}, and this release reads {VERSION}.",
                guidance="Restore it with a newer release.",
            )
        return Header.model_validate_json(first)
    except (ValueError, ValidationError):
        raise damaged("its header cannot be read") from None


def rows(file: IO[bytes]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each row of a verified file, with the name of its table."""
    file.seek(0)
    file.readline()
    for number, line in enumerate(file, 2):
        try:
            if "sha256" not in (entry := json.loads(line)):
                yield str(entry["table"]), dict(entry["row"])
        except (KeyError, TypeError, ValueError, RecursionError):
            raise damaged(f"line {number} is not a row") from None


def damaged(cause: str) -> Invalid:
    return Invalid(
        f"The export is damaged: {cause}.", guidance="Nothing was restored. Make a new export."
    )


def _seal(checksum: str) -> bytes:
    return f'{{"sha256":"{checksum}"}}\n'.encode()
