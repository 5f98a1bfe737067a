"""The tools that list what has happened in a project, and what waits for a decision."""

from typing import NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from accounts.principal import Principal
from memoryproject.operations.framework.arguments import Moment
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.excerpts import summary_of
from memoryproject.operations.framework.replies import iso
from memoryproject.operations.write.proposals import ProposalEntry, list_proposals
from memoryproject.operations.write.repositories import chosen_project
from memoryproject.toolsets.projects.services.activities import Activity, Kind, activities
from memoryproject.toolsets.projects.shapes import (
    MAX_LISTED,
    ProjectArguments,
    Response,
)


class ActivityArguments(ProjectArguments):
    limit: int = Field(50, ge=1, le=MAX_LISTED, description="The most to list, the latest first.")
    kind: Kind | None = Field(None, description="Only this kind.")
    since: Moment | None = Field(None, description="Only those recorded at or after this time.")
    before: Moment | None = Field(None, description="Only those recorded before this time.")
    include_details: bool = Field(True, description="Adds the ids that each one concerns.")


class Event(TypedDict):
    recorded_at: str
    kind: Kind
    summary: str
    details: NotRequired[dict[str, str]]


class Events(TypedDict):
    project: str
    items: list[Event]


class Replacement(TypedDict):
    id: str
    project: str
    target_memory_id: str
    target_summary: str
    candidate_summary: NotRequired[str]
    candidate_canonical_text: NotRequired[str]
    reasons: list[str]
    created_at: str


class Replacements(TypedDict):
    project: str
    proposals: list[Replacement]


@operation(writes=False)
def memory_list_activities(reader: Principal, arguments: ActivityArguments) -> Response[Events]:
    """List what was stored, replaced, ended, proposed, decided and archived, the latest first."""
    project = chosen_project(reader, arguments.project)
    found = activities(
        reader,
        project,
        limit=arguments.limit,
        kind=arguments.kind,
        since=arguments.since,
        before=arguments.before,
    )
    items = [event(activity, details=arguments.include_details) for activity in found]
    return {"response": {"project": project, "items": items}}


@operation(writes=False)
def memory_list_replacement_proposals(
    reader: Principal, arguments: ProjectArguments
) -> Response[Replacements]:
    """List the conflicts and possible replacements that wait for a person's decision."""
    project = chosen_project(reader, arguments.project)
    asked = list_proposals.arguments(project=project, limit=MAX_LISTED)
    waiting = list_proposals.run(reader, asked)["result"]
    return {"response": {"project": project, "proposals": [*map(_replacement, waiting)]}}


def event(activity: Activity, *, details: bool = False) -> Event:
    shown = Event(
        recorded_at=iso(activity.recorded_at), kind=activity.kind, summary=activity.summary
    )
    if details:
        shown["details"] = {name: value for name, value in activity.details.items() if value}
    return shown


def _replacement(proposal: ProposalEntry) -> Replacement:
    replacement: Replacement = {
        "id": proposal["proposal_id"],
        "project": proposal["project"],
        "target_memory_id": proposal["target"]["fact_id"],
        "target_summary": summary_of(proposal["target"]["content"]),
        "reasons": [reason for reason in (proposal["why"], proposal.get("reason")) if reason],
        "created_at": proposal["created_at"],
    }
    if candidate := proposal.get("candidate"):
        replacement["candidate_summary"] = summary_of(candidate["content"])
        replacement["candidate_canonical_text"] = candidate["content"]
    return replacement
