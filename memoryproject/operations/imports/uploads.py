"""Imports a file that was sent to the server."""

from dataclasses import replace
from typing import IO, Annotated

from pydantic import Field

from accounts.end_users import acting_for
from accounts.principal import Principal
from extraction.files.sandbox import Sandbox
from memory.redaction import redact
from memoryproject.operations.framework import concurrency
from memoryproject.operations.framework.arguments import ForUser, Label, Many, Moment
from memoryproject.operations.framework.declaration import perform
from memoryproject.operations.framework.replies import Reply
from memoryproject.operations.imports.files import File, Imported
from memoryproject.operations.imports.importer import FAULTS, Importer


class UploadArguments(ForUser):
    source_id: Label | None = Field(
        None,
        description="A changed file becomes its next revision. By default it is the file's name, "
        "and then revises only a file of the same sender whose text it continues.",
    )
    t_ref: Moment | None = Field(
        None,
        description="When a document was written; by default its front matter's date, or now. "
        "An email has its own date.",
    )
    project: Label | None = Field(None, description="For whatever names no project itself.")
    policy_tags: Annotated[Many[Label], Field(max_length=32)] = Field(
        [], description="Only a key that is allowed all of these tags can read it."
    )
    lift_tombstones: bool = Field(
        False, description="Let in what was erased of this file, too. For an owner."
    )


def import_upload(
    actor: Principal, stream: IO[bytes], name: str, fields: object
) -> Reply[Imported]:
    """Returns once the file is stored and can be found by its words. A worker does the rest."""
    return perform("import", actor, lambda: _import(actor, stream, name, fields), writes=True)


def _import(actor: Principal, stream: IO[bytes], name: str, fields: object) -> Reply[Imported]:
    arguments = UploadArguments.read(fields, actor.zone)
    actor = acting_for(actor, arguments.user_id, create=True)
    actor = replace(actor, default_project=arguments.project or actor.default_project)
    actor.require_tags(arguments.policy_tags)
    file = File(
        stream=stream,
        name=name,
        source_id=arguments.source_id or name,
        t_ref=arguments.t_ref,
        is_personal=not arguments.source_id,
        lifts_tombstones=arguments.lift_tombstones,
        tags=arguments.policy_tags,
    )
    with concurrency.uploading(actor.root_id), Sandbox() as sandbox:
        importer = Importer(actor, sandbox)
        try:
            importer.add(file)
        except FAULTS as fault:
            raise type(fault)(redact(f"{name}: {fault}"), guidance=fault.guidance) from fault
    return importer.tally.reply()
