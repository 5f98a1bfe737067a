"""Reviewing the changes that memory would not make by itself."""

from typing import Annotated, Literal, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from accounts.principal import Principal
from accounts.scope import tenant_scope
from memory.claims import proposals
from memory.clock import writing
from memory.models import Proposal, Verdict
from memoryproject.operations.browse.lines import Line, lines_of
from memoryproject.operations.framework.arguments import Arguments, Label, id_of
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.paging import Offset
from memoryproject.operations.framework.replies import Envelope, Reply, iso, reply
from retrieval.graph.entities import present


class ListArguments(Arguments):
    project: Label | None = Field(None, description="Only this project's.")
    limit: int = Field(50, ge=1, le=500, description="The most to list, oldest first.")
    offset: Offset = Field(0, description="How many to skip.")


class DecideArguments(Arguments):
    proposal_id: Annotated[str, id_of("proposal")] = Field(description="From `list-proposals`.")
    decision: Literal["accept", "reject", "reverse"] = Field(
        description="accept: the candidate replaces the target. reject: both stand. "
        "reverse: the target wins their conflict."
    )


class ProposalEntry(TypedDict):
    proposal_id: str
    cause: str
    why: str
    project: str
    created_at: str
    target: Line
    candidate: NotRequired[Line]
    # For a replacement: the slot that both want.
    subject: NotRequired[str]
    predicate: NotRequired[str]
    target_value: NotRequired[str]
    candidate_value: NotRequired[str]
    # For a proposed invalidation, which has no candidate.
    t_invalid: NotRequired[str]
    reason: NotRequired[str]


class Listing(Envelope):
    result: list[ProposalEntry]
    total: int


_DECISIONS = {
    "accept": Verdict.Decision.ACCEPTED,
    "reject": Verdict.Decision.REJECTED,
    "reverse": Verdict.Decision.REVERSED,
}


@operation(writes=False)
def list_proposals(reader: Principal, arguments: ListArguments) -> Listing:
    """List the conflicts and possible replacements that wait for a decision."""
    with tenant_scope(reader.tenant_id):
        waiting = proposals.open_proposals(reader).order_by("pk")
        if arguments.project:
            waiting = waiting.filter(fact__episode__source__project=arguments.project)
        waiting = waiting.select_related("fact__episode__source", "target", "candidate")
        listed = list(
            waiting.defer("fact__episode__content")[arguments.offset :][: arguments.limit]
        )
        rivals = [proposal.candidate.fact_id for proposal in listed if proposal.candidate]
        lines = lines_of(present(reader), [*(proposal.fact_id for proposal in listed), *rivals])
        entries = [_entry(proposal, lines) for proposal in listed]
        return {"status": "success", "result": entries, "total": waiting.count()}


@operation(writes=True, destructive=True)
def decide_proposal(actor: Principal, arguments: DecideArguments) -> Reply[str]:
    """Settle a conflict or a possible replacement. What is replaced stays in history."""
    decision = _DECISIONS[arguments.decision]
    with writing(actor) as write:
        proposals.decide(write, arguments.proposal_id, decision)
    return reply(decision.value)


def _entry(proposal: Proposal, lines: dict[int, Line]) -> ProposalEntry:
    entry: ProposalEntry = {
        "proposal_id": proposal.public_id,
        "cause": proposal.cause,
        "why": proposal.get_cause_display(),
        "project": proposal.fact.episode.source.project,
        "created_at": iso(proposal.known_from),
        "target": lines[proposal.fact_id],
    }
    if (target := proposal.target) and (candidate := proposal.candidate):
        entry["candidate"] = lines[candidate.fact_id]
        entry["subject"], entry["predicate"] = target.subject, target.predicate
        entry["target_value"], entry["candidate_value"] = target.value, candidate.value
    if proposal.t_invalid:
        entry["t_invalid"], entry["reason"] = iso(proposal.t_invalid), proposal.reason
    return entry
