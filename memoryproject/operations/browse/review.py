"""The proposals that wait for a person, each with both of its sides in full."""

from typing import NotRequired

from typing_extensions import TypedDict

from accounts.principal import Principal
from accounts.scope import tenant_scope
from memory.claims.proposals import open_proposals
from memory.models import Proposal
from memoryproject.operations.browse.lines import Line, lines_of
from memoryproject.operations.browse.paging import Page, Paging
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import Reply, iso, reply
from retrieval.graph.entities import present


class Question(TypedDict):
    """`decide_proposal` answers it."""

    proposal_id: str
    cause: str
    why: str
    target: Line
    # For a replacement: the rival, and the slot that both want.
    candidate: NotRequired[Line]
    subject: NotRequired[str]
    predicate: NotRequired[str]
    target_value: NotRequired[str]
    candidate_value: NotRequired[str]
    # For an invalidation.
    t_invalid: NotRequired[str]
    reason: NotRequired[str]


class Queue(TypedDict):
    waiting: int
    questions: Page[Question]


@operation(writes=False)
def review_queue(reader: Principal, arguments: Paging) -> Reply[Queue]:
    """List the conflicts and proposals that wait for a decision, oldest first."""
    with tenant_scope(reader.tenant_id):
        waiting = open_proposals(reader)
        listed = list(
            waiting.select_related("target", "candidate").order_by("pk")[arguments.window]
        )
        rivals = [proposal.candidate.fact_id for proposal in listed if proposal.candidate]
        lines = lines_of(present(reader), [*(proposal.fact_id for proposal in listed), *rivals])
        questions = [_question(proposal, lines) for proposal in listed]
        queue: Queue = {"waiting": waiting.count(), "questions": arguments.page(questions)}
    return reply(queue)


def _question(proposal: Proposal, lines: dict[int, Line]) -> Question:
    question: Question = {
        "proposal_id": proposal.public_id,
        "cause": proposal.cause,
        "why": proposal.get_cause_display(),
        "target": lines[proposal.fact_id],
    }
    if (target := proposal.target) and (candidate := proposal.candidate):
        question["candidate"] = lines[candidate.fact_id]
        question["subject"], question["predicate"] = target.subject, target.predicate
        question["target_value"], question["candidate_value"] = target.value, candidate.value
    if proposal.t_invalid:
        question["t_invalid"], question["reason"] = iso(proposal.t_invalid), proposal.reason
    return question
