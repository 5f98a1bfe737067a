"""The export file: JSON Lines, from a header through the rows to a seal over all of them.

After a tenant's own rows, each end user has a row that is their header, and then their rows.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, groupby, islice
from typing import IO, Annotated, Any

from pydantic import AwareDatetime, BaseModel, StringConstraints, ValidationError

from accounts.errors import Invalid

FORMAT, VERSION = "memory-mcp-export", 1
OPENING = f'{{"format":"{FORMAT}"'.encode()
MEDIA_TYPE = "application/x-ndjson"
END_USER = "end_user"

Rows = Iterator[tuple[str, dict[str, Any]]]  # each with the name of its table


class Header(BaseModel):
    format: str = FORMAT
    version: int = VERSION
    tenant: str
    user_id: Annotated[str, StringConstraints(max_length=500, pattern="^[^\x00]*$")] = ""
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


def memories(file: IO[bytes], header: Header) -> Iterator[tuple[Header, Rows]]:
    """Each memory of a verified file. Read its rows before taking the next."""
    headers = [header]

    def memory_of(entry: tuple[str, dict[str, Any]]) -> int:
        if entry[0] == END_USER:
            headers.append(_end_user(entry[1]))
        return len(headers) - 1

    # The first memory may have no rows.
    entries = chain([("", {})], _rows(file))
    for number, own in groupby(entries, memory_of):
        yield headers[number], islice(own, 1, None)


def _end_user(row: dict[str, Any]) -> Header:
    with suppress(ValidationError):
        if (header := Header.model_validate(row)).user_id:
            return header
    raise damaged("an end user's header cannot be read")


def _rows(file: IO[bytes]) -> Rows:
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
