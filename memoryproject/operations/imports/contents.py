"""Decides what a file holds, from its content: a transcript, episodes or a document."""

import codecs
import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from typing import IO

from accounts.errors import Invalid, TooLarge
from accounts.principal import Principal, Trust
from extraction.files import archives, formats
from extraction.files.encodings import decode
from extraction.files.limits import LARGEST_FILE, MIB, require_importable_size
from extraction.files.sandbox import Sandbox
from extraction.transcripts import Transcript, read_transcript
from memory.export.file_format import is_export
from memory.redaction import redact
from memory.sources import repositories
from memory.sources.drafts import Draft
from memoryproject.operations.imports import episode_lines
from memoryproject.operations.imports.files import File, Tally

SUFFIXES = formats.SUFFIXES | episode_lines.SUFFIXES | {".json", ".zip"}
OPENING_LINES, OPENING_CHARACTERS = 20, 2**16
_UNDECODED = re.compile("[\udc80-\udcff]")

_EXPORTED = re.compile(r"(?:^|/)conversations[\w-]*\.json$")


class Unrelated(Invalid):
    """JSON or an archive, but of no kind that we import."""


def drafts_of(actor: Principal, file: File, sandbox: Sandbox, tally: Tally) -> Iterator[Draft]:
    """Raises a `Failure` for a fault of the whole file, and tallies those of its parts."""
    require_importable_size(file.stream.seek(0, io.SEEK_END))
    file.stream.seek(0)
    start = file.stream.read(4096)
    file.stream.seek(0)
    if not start:
        raise Invalid("It is empty.")
    if is_export(start):
        raise Invalid("It is an export, which only `memory_mcp restore --export` brings back.")
    if start.startswith(archives.MARKS):
        return _archive(actor, file, sandbox, tally)
    # This sees through any encoding: the marks and UTF-16's zero bytes are passed over.
    is_json = start.lstrip(b" \t\r\n\x00\xff\xfe" + codecs.BOM_UTF8).startswith((b"{", b"["))
    if is_json or file.suffix in {*episode_lines.SUFFIXES, ".json"}:
        return _records(actor, file, sandbox, tally)
    return _documents(actor, file, sandbox, tally)


def _archive(actor: Principal, file: File, sandbox: Sandbox, tally: Tally) -> Iterator[Draft]:
    archive = archives.open_archive(file.stream)
    if "[Content_Types].xml" in archive.namelist():
        yield from _documents(actor, file, sandbox, tally)
        return
    exported = sorted(filter(_EXPORTED.search, archive.namelist()))
    if not exported:
        raise Unrelated(
            "It is an archive, but no DOCX, XLSX, PPTX or chat export. Unpack it first."
        )
    _refuse_where_only_documents_go(file, "a chat export")
    if not file.is_local:  # It is parsed in this process, which serves other callers too.
        _require_uploadable_text(sum(archive.getinfo(name).file_size for name in exported))
    for name in exported:
        try:
            # In blocks: one read of everything would unpack past the size that was declared.
            with archive.open(name) as member:
                data = b"".join(iter(partial(member.read, 2**20), b""))
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError):
            tally.problem(file.name, f"{name}: It is corrupt and cannot be unpacked.")
            continue
        if transcript := read_transcript(data.decode(errors="replace"), name):
            yield from _turns(actor, file, transcript, tally)
        else:
            tally.problem(file.name, f"{name}: It holds no conversations in a known format.")


def _records(actor: Principal, file: File, sandbox: Sandbox, tally: Tally) -> Iterator[Draft]:
    lines = _lines(file.stream)
    opening = _opening(lines)
    text = "".join(opening)
    if not text.strip():
        raise Invalid("It is empty.")
    if transcript := read_transcript(text, file.source_id, local=file.is_local):
        _refuse_where_only_documents_go(file, "a transcript")
        if rest := "".join(lines):
            transcript = read_transcript(text + rest, file.source_id, local=file.is_local)
        assert transcript
        yield from _turns(actor, file, transcript, tally)
    elif file.suffix in episode_lines.SUFFIXES or episode_lines.recognises(text):
        _refuse_where_only_documents_go(file, "episodes")
        yield from episode_lines.drafts(actor, file, opening, lines, tally)
    elif file.suffix == ".json":
        raise Unrelated("It is JSON, but neither episodes nor a transcript in a known format.")
    else:
        yield from _documents(actor, file, sandbox, tally)


def _refuse_where_only_documents_go(file: File, what: str) -> None:
    if file.documents_only:
        raise Invalid(f"It holds {what}, and only documents are taken here. Use `import`.")


def _require_uploadable_text(size: int) -> None:
    if size > LARGEST_FILE:
        raise TooLarge(
            f"Its conversations unpack to more than the limit of {LARGEST_FILE // MIB} MiB.",
            guidance="Upload them in parts, or use `memory_mcp import` on the server.",
        )


def _lines(stream: IO[bytes]) -> Iterator[str]:
    """JSON is Unicode. A line that is not was typed in later, and is decoded by itself."""
    encoding = json.detect_encoding(stream.read(4))
    stream.seek(0)
    errors = "replace" if encoding.startswith(("utf-16", "utf-32")) else "surrogateescape"
    text = io.TextIOWrapper(stream, encoding, errors)
    try:
        for line in iter(text.readline, ""):
            yield decode(line.encode(errors=errors)) if _UNDECODED.search(line) else line
    finally:
        if not stream.closed:
            text.detach()  # Otherwise it would close the stream, which is not its own.


def _opening(lines: Iterator[str]) -> list[str]:
    opening, characters = [], 0
    for line in lines:
        opening.append(line)
        characters += len(line)
        if len(opening) >= OPENING_LINES and characters >= OPENING_CHARACTERS:
            break
    return opening


def _turns(actor: Principal, file: File, transcript: Transcript, tally: Tally) -> Iterator[Draft]:
    for problem in transcript.problems:
        tally.problem(file.name, problem)
    if transcript.skipped:
        tally.warn(file.name, f"Entries of an unknown kind were skipped: {transcript.skipped}.")
    if transcript.root:
        repositories.record(actor, transcript.project, str(transcript.root))
    for draft in transcript.drafts:
        draft.project = draft.project or redact(actor.default_project)
        yield draft


def _documents(actor: Principal, file: File, sandbox: Sandbox, tally: Tally) -> Iterator[Draft]:
    file.stream.seek(0)
    for document in sandbox.read(file.stream.read(), file.name):
        for warning in document.warnings:
            tally.warn(file.name, warning)
        yield Draft(
            content=document.text,
            locators=document.locators,
            source_type=document.source_type,
            source_id="#".join(filter(None, [file.source_id, document.attachment])),
            project=actor.default_project,
            thread=document.thread,
            speaker=document.speaker,
            t_ref=datetime.fromisoformat(document.date) if document.date else file.t_ref,
            is_file=True,
            is_personal=file.is_personal,
            trust_at_most=Trust.EXTERNAL,
        )
