"""Decides what a file holds, from its content: a transcript, episodes or a document."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from accounts.errors import Invalid, TooLarge
from accounts.principal import Principal
from extraction.files import archives, formats, mailboxes
from extraction.files.limits import LARGEST_FILE, MIB, require_importable_size
from extraction.files.sandbox import Sandbox
from extraction.transcripts import Transcript, lines, read_stream
from extraction.transcripts.formats import take_opening
from memory.clock import writing
from memory.export.file_format import is_export
from memory.redaction import redact
from memory.sources import removals
from memory.sources.drafts import Draft
from memoryproject.operations.imports import documents, episode_lines, unpacking
from memoryproject.operations.imports.erased import unerased
from memoryproject.operations.imports.files import File, Tally
from memoryproject.operations.write.repositories import project_of_session

SUFFIXES = formats.SUFFIXES | episode_lines.SUFFIXES | {".json", ".zip", unpacking.ZSTD_SUFFIX}

_EXPORTED = re.compile(r"(?:^|/)conversations[\w-]*\.json$")


class Unrelated(Invalid):
    """JSON or an archive, but of no kind that we import."""


def drafts_of(actor: Principal, file: File, sandbox: Sandbox, tally: Tally) -> Iterator[Draft]:
    """Raises a `Failure` for a fault of the whole file, and tallies those of its parts."""
    file.stream.seek(0)
    start = file.stream.read(4096)
    file.stream.seek(0)
    if not start:
        raise Invalid("It is empty.")
    if is_export(start):
        raise Invalid("It is an export, which only `memory_mcp restore --export` brings back.")
    if start.startswith(archives.MARKS):
        return _archive(actor, file, sandbox, tally)
    if start.startswith(unpacking.ZSTD_MARK):
        return _compressed(actor, file, tally)
    if mailboxes.is_mailbox(start):
        return documents.of_mailbox(actor, file, sandbox, tally)
    # This sees through any encoding: the marks and UTF-16's zero bytes are passed over.
    is_json = start.lstrip(b" \t\r\n\x00\xff\xfe" + codecs.BOM_UTF8).startswith((b"{", b"["))
    if is_json or file.suffix in {*episode_lines.SUFFIXES, ".json"}:
        return _records(actor, file, sandbox, tally)
    return documents.of_document(actor, file, sandbox, tally)


def _archive(actor: Principal, file: File, sandbox: Sandbox, tally: Tally) -> Iterator[Draft]:
    """An export's pictures and recordings are never read, so their size does not count."""
    archive = archives.open_archive(file.stream, _EXPORTED.search)
    if "[Content_Types].xml" in archive.namelist():
        yield from documents.of_document(actor, file, sandbox, tally)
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
        text = unpacking.text_in(archive, name)
        try:
            transcript = read_stream(take_opening(text), text, name)
        except unpacking.Damaged as damage:
            tally.problem(file.name, f"{name}: {damage}")
            continue
        if transcript:
            yield from _turns(actor, file, transcript, tally)
        else:
            tally.problem(file.name, f"{name}: It holds no conversations in a known format.")


def _compressed(actor: Principal, file: File, tally: Tally) -> Iterator[Draft]:
    text = unpacking.decompressed(file.stream)
    text = text if file.is_local else unpacking.at_most(text, LARGEST_FILE)
    name = file.source_id.removesuffix(unpacking.ZSTD_SUFFIX)
    is_named_so = name.lower().endswith((*episode_lines.SUFFIXES, ".json"))
    opening = take_opening(text) if is_named_so or not file.is_incidental else ""
    if not (transcript := read_stream(opening, text, name, local=file.is_local)):
        raise Unrelated("It is compressed, but no transcript in a known format. Unpack it first.")
    _refuse_where_only_documents_go(file, "a transcript")
    return _turns(actor, file, transcript, tally)


def _records(actor: Principal, file: File, sandbox: Sandbox, tally: Tally) -> Iterator[Draft]:
    """Of a transcript only the turns are held, so it may have any size."""
    doubts: list[str] = []
    text = unpacking.text_of(file.stream, doubts.append)
    opening = take_opening(text)
    if not opening.strip():
        raise Invalid("It is empty.")
    if transcript := read_stream(opening, text, file.source_id, local=file.is_local):
        _refuse_where_only_documents_go(file, "a transcript")
        yield from _turns(actor, file, transcript, tally)
    elif file.suffix in episode_lines.SUFFIXES or episode_lines.recognises(opening):
        _refuse_where_only_documents_go(file, "episodes")
        require_importable_size(file.size)
        whole = lines.whole(chain([opening], text))
        yield from episode_lines.drafts(actor, file, opening, whole, tally)
    elif file.suffix == ".json":
        raise Unrelated("It is JSON, but neither episodes nor a transcript in a known format.")
    else:
        doubts.clear()
        yield from documents.of_document(actor, file, sandbox, tally)
    for doubt in doubts[:1]:
        tally.warn(file.name, doubt)


def _refuse_where_only_documents_go(file: File, what: str) -> None:
    if file.documents_only:
        raise Invalid(f"It holds {what}, and only documents are taken here. Use `import`.")


def _require_uploadable_text(size: int) -> None:
    if size > LARGEST_FILE:
        raise TooLarge(
            f"Its conversations unpack to more than the limit of {LARGEST_FILE // MIB} MiB.",
            guidance="Upload them in parts, or use `memory_mcp import` on the server.",
        )


def _turns(actor: Principal, file: File, transcript: Transcript, tally: Tally) -> Iterator[Draft]:
    for problem in transcript.problems:
        tally.problem(file.name, problem)
    if transcript.skipped:
        tally.warn(file.name, f"Entries of an unknown kind were skipped: {transcript.skipped}.")
    project = actor.default_project
    if transcript.project:
        project = project_of_session(actor, transcript.folder, local=file.is_local)
    drafts: Iterable[Draft] = transcript.drafts
    if transcript.project not in ("", project):
        tally.warn(file.name, f"Its turns are in the project {project}.")
        # They may have been stored, and then erased, under their folder's name.
        drafts = unerased(actor, list(drafts))
    for draft in drafts:
        draft.project = redact(project)
        yield draft
    if taken_back := [turn.draft() for turn in transcript.taken_back]:
        for draft in taken_back:
            draft.project = redact(project)
            draft.tags = sorted(set(file.tags))
        with writing(actor) as write:
            tally.totals["ended"] += removals.take_back(write, taken_back)
