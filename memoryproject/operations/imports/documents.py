"""Drafts of a document, or of each message in a mailbox."""

import hashlib
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import chain, islice

from accounts.errors import Invalid, TooLarge
from accounts.principal import Principal, Trust
from extraction.files import mailboxes
from extraction.files.limits import require_importable_size
from extraction.files.outline import Document
from extraction.files.sandbox import Sandbox
from memory.redaction import redact
from memory.sources.drafts import Draft
from memoryproject.operations.imports.files import File, Tally


def of_document(actor: Principal, file: File, sandbox: Sandbox, tally: Tally) -> Iterator[Draft]:
    require_importable_size(file.size)
    file.stream.seek(0)
    for document in sandbox.read(file.stream.read(), file.name):
        yield _draft(actor, file, document, tally)


def of_mailbox(actor: Principal, file: File, sandbox: Sandbox, tally: Tally) -> Iterator[Draft]:
    """A message is named by its id, so it is the same source wherever in the mailbox it moves."""
    messages = mailboxes.messages(file.stream)
    first = list(islice(messages, 2))
    if len(first) == 1 and file.suffix == ".eml":
        yield from of_document(actor, file, sandbox, tally)
        return
    discarded, names = 0, set[str]()
    for number, message in enumerate(chain(first, messages), 1):
        if mailboxes.is_discarded(message):
            discarded += 1
            continue
        try:
            require_importable_size(len(message))
            documents = sandbox.read(message, "message.eml")
        except (Invalid, TooLarge) as fault:
            tally.problem(file.name, f"Message {number}: {fault}")
            continue
        letter = documents[0]
        name = letter.message_id
        if not name or name in names:  # Some programs give none, or the same one to all.
            name = hashlib.sha256(ascii((letter.date, redact(letter.text))).encode()).hexdigest()[
                :16
            ]
        names.add(name)
        for document in documents:
            document.attachment = "#".join(filter(None, [name, document.attachment]))
            document.warnings = [f"Message {number}: {warning}" for warning in document.warnings]
            yield _draft(actor, file, document, tally)
    if discarded:
        tally.warn(file.name, f"Messages that are deleted or spam were skipped: {discarded}.")


def _draft(actor: Principal, file: File, document: Document, tally: Tally) -> Draft:
    for warning in document.warnings:
        tally.warn(file.name, warning)
    return Draft(
        content=document.text,
        locators=document.locators,
        source_type=document.source_type,
        source_id="#".join(filter(None, [file.source_id, document.attachment])),
        project=actor.default_project,
        thread=document.thread,
        speaker=document.speaker,
        t_ref=_written_at(actor, file, document),
        is_file=True,
        is_personal=file.is_personal,
        trust_at_most=Trust.EXTERNAL,
    )


def _written_at(actor: Principal, file: File, document: Document) -> datetime | None:
    """A note's own date gives way to a caller's `t_ref`. One in the future is that of an event."""
    if not document.date:
        return file.t_ref
    stated = datetime.fromisoformat(document.date)
    stated = stated if stated.tzinfo else stated.replace(tzinfo=actor.zone)
    is_mail = bool(document.thread or document.source_type == "email")
    is_overruled = (file.t_ref and not file.is_local) or stated > datetime.now(UTC)
    return file.t_ref if is_overruled and not is_mail else stated
