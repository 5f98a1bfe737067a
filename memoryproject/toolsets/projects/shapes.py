"""What these tools share: their envelope, their `project` argument and their name for a fact."""

from typing import Generic, Literal, TypeVar

from pydantic import Field
from typing_extensions import TypedDict

from memoryproject.operations.browse.catalogue import Card
from memoryproject.operations.framework.arguments import Arguments, Label
from memoryproject.operations.framework.excerpts import summary_of
from memoryproject.operations.framework.replies import iso

MAX_LISTED = 500

Body = TypeVar("Body")

MemoryType = Literal[
    "architecture",
    "convention",
    "decision",
    "incident",
    "debugging",
    "environment",
    "domain_fact",
    "documentation",
    "task",
    "plan",
    "implementation",
    "refactor",
    "user",
    "feedback",
    "project",
    "reference",
]
MEMORY_TYPES: dict[str, MemoryType] = {
    "note": "project",
    "decision": "decision",
    "metric": "domain_fact",
    "promise": "task",
    "experience": "user",
}
# The types that are not listed are all notes.
FACT_TYPES: dict[MemoryType, str] = {theirs: ours for ours, theirs in MEMORY_TYPES.items()}
FACT_TYPES |= {"plan": "promise", "convention": "experience", "feedback": "experience"}


class Response(TypedDict, Generic[Body]):
    response: Body


class ProjectArguments(Arguments):
    project: Label | None = Field(
        None, description="Required over HTTP. Over stdio, by default the server's project."
    )


class Listed(TypedDict):
    id: str
    summary: str
    preview: str
    memory_type: MemoryType
    status: str
    confidence: float
    updated_at: str
    tags: list[str]


def listed(card: Card) -> Listed:
    return {
        "id": card.fact_id,
        "summary": summary_of(card.text),
        "preview": card.headed_text,
        "memory_type": MEMORY_TYPES[card.type],
        "status": card.shelf,
        "confidence": card.confidence,
        "updated_at": iso(card.updated_at),
        "tags": card.tags,
    }
