"""Stores a turn that a hook captured, by the rules of an imported transcript."""

from dataclasses import replace
from typing import Literal

from pydantic import Field

from accounts.principal import Principal, Trust
from memory.clock import writing
from memory.sources import removals
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import Reply, reply
from memoryproject.operations.imports.erased import unerased
from memoryproject.operations.write.ingest import IngestArguments
from memoryproject.operations.write.storing import store_drafts

Outcome = Literal["stored", "duplicate", "erased", "taken_back"]


class CaptureArguments(IngestArguments):
    taken_back: bool = Field(
        False, description="The person has rewound past this turn, so its facts are invalidated."
    )


@operation(writes=True)
def capture(actor: Principal, arguments: CaptureArguments) -> Reply[Outcome]:
    """Store one turn of a transcript, as hooks do. The result says what became of it.

    Unlike with `ingest`, a turn that was erased stays out, and a repeat is never news.
    """
    turn = replace(arguments.draft(actor, arguments.content), once=True, trust_at_most=Trust.AGENT)
    outcome: Outcome = "erased"
    # Under the tenant's clock, so that no erasure falls between the check and the storing.
    with writing(actor) as write:
        if arguments.taken_back:
            removals.take_back(write, [turn])
            outcome = "taken_back"
        elif unerased(actor, [turn]):
            (stored,) = store_drafts(actor, [turn])
            outcome = "stored" if stored.is_new else "duplicate"
    return reply(outcome, warnings=arguments.warnings)
