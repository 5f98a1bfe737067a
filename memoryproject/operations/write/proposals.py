"""Reviewing the changes that memory would not make by itself."""

from typing import Annotated, Literal, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from accounts.principal import Principal
from accounts.scope import tenant_scope
from memory.claims import proposals
from memory.clock import writing
from memory.models import Proposal, Verdict
from memoryproject.operations.framework.arguments import Arguments, Label, id_of
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import Reply, iso, reply


class ListArguments(Arguments):
    project: Label | None = Field(None, description="Only this project's.")
    limit: int = Field(50, ge=1, le=500, description="The most to list, oldest first.")


class DecideArguments(Arguments):
    proposal_id: Annotated[str, id_of("proposal")] = Field(description="From `list-proposals`.")
    decision: Literal["accept", "reject", "reverse"] = Field(
        description="accept: the candidate replaces the target. reject: both stand. "
        "reverse: the target wins their conflict."
    )


class Side(TypedDict):
    fact_id: str
    content: str


class ProposalEntry(TypedDict):
    proposal_id: str
    cause: str
    why: str
    project: str
    created_at: str
    target: Side
    candidate: NotRequired[Side]
    # For a proposed invalidation, which has no candidate.
    t_invalid: NotRequired[str]
    reason: NotRequired[str]


_DECISIONS = {
    "accept": Verdict.Decision.ACCEPTED,
    "reject": Verdict.Decision.REJECTED,
    "reverse": Verdict.Decision.REVERSED,
}


@operation(writes=False)
def list_proposals(reader: Principal, arguments: ListArguments) -> Reply[list[ProposalEntry]]:
    """List the conflicts and possible replacements that wait for a decision."""
    with tenant_scope(reader.tenant_id):
        waiting = proposals.open_proposals(reader).order_by("pk")
        if arguments.project:
            waiting = waiting.filter(fact__episode__source__project=arguments.project)
        waiting = waiting.select_related("fact__episode__source", "candidate__fact")
        return reply([*map(_entry, waiting.defer("fact__episode__content")[: arguments.limit])])


@operation(writes=True, destructive=True)
def decide_proposal(actor: Principal, arguments: DecideArguments) -> Reply[str]:
    """Settle a conflict or a possible replacement. What is replaced stays in history."""
    decision = _DECISIONS[arguments.decision]
    with writing(actor) as write:
        proposals.decide(write, arguments.proposal_id, decision)
    return reply(decision.value)


def _entry(proposal: Proposal) -> ProposalEntry:
    entry: ProposalEntry = {
        "proposal_id": proposal.public_id,
        "cause": proposal.cause,
        "why": proposal.get_cause_display(),
        "project": proposal.fact.episode.source.project,
        "created_at": iso(proposal.known_from),
        "target": {"fact_id": proposal.fact.public_id, "content": proposal.fact.text},
    }
    if proposal.candidate:
        fact = proposal.candidate.fact
        entry["candidate"] = {"fact_id": fact.public_id, "content": fact.text}
    if proposal.t_invalid:
        entry["t_invalid"], entry["reason"] = iso(proposal.t_invalid), proposal.reason
    return entry
