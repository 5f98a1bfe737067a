"""The tools that count and list a project's memories."""

from typing import Literal, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from accounts.principal import Principal
from memoryproject.operations.browse import catalogue
from memoryproject.operations.browse.catalogue import Overview, Shelf
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import iso
from memoryproject.operations.write.repositories import chosen_project
from memoryproject.toolsets.projects.shapes import (
    MAX_LISTED,
    MEMORY_TYPES,
    Listed,
    ProjectArguments,
    Response,
    listed,
)


class ListArguments(ProjectArguments):
    status: Shelf | None = Field(None, description="By default all. `past` is no longer true.")
    limit: int = Field(50, ge=1, le=MAX_LISTED, description="The most to list, the latest first.")
    offset: int = Field(0, ge=0, le=2**31, description="How many to skip.")


class Counts(TypedDict):
    project: str
    repo_root: NotRequired[str]
    database_status: Literal["up"]
    active_memories: int
    past_memories: int
    archived_memories: int
    memory_types: dict[str, int]
    episodes: int
    pending_episodes: int
    pending_replacement_proposals: int
    last_memory_at: NotRequired[str]


class Page(TypedDict):
    project: str
    total: int
    items: list[Listed]


@operation(writes=False)
def memory_overview(reader: Principal, arguments: ProjectArguments) -> Response[Counts]:
    """Count a project's memories, and what waits to be processed or decided."""
    return {
        "response": counts(catalogue.overview(reader, chosen_project(reader, arguments.project)))
    }


@operation(writes=False)
def memory_list_memories(reader: Principal, arguments: ListArguments) -> Response[Page]:
    """List a project's memories, the latest first."""
    project = chosen_project(reader, arguments.project)
    total, cards = catalogue.listing(
        reader, project, arguments.status, limit=arguments.limit, offset=arguments.offset
    )
    return {"response": {"project": project, "total": total, "items": [*map(listed, cards)]}}


def counts(overview: Overview) -> Counts:
    shown: Counts = {
        "project": overview.project,
        "database_status": "up",  # It has just answered.
        "active_memories": overview.shelves["active"],
        "past_memories": overview.shelves["past"],
        "archived_memories": overview.shelves["archived"],
        "memory_types": {MEMORY_TYPES[type]: count for type, count in overview.types.items()},
        "episodes": overview.episodes,
        "pending_episodes": overview.pending,
        "pending_replacement_proposals": overview.proposals,
    }
    if overview.repo_root:
        shown["repo_root"] = overview.repo_root
    if overview.last_stored:
        shown["last_memory_at"] = iso(overview.last_stored)
    return shown
