"""A memory as replies show it."""

from typing import Any, NotRequired

from typing_extensions import TypedDict

from accounts.principal import Principal
from memoryproject.operations.framework.excerpts import summary_of
from memoryproject.operations.framework.replies import iso
from memoryproject.operations.recall.provenance import stretch_of
from memoryproject.toolsets.agents.conventions import Projection
from memoryproject.toolsets.agents.projections import Event, Memory
from memoryproject.toolsets.agents.tenancy import tenant_uuid
from memoryproject.toolsets.agents.uuids import uuid_of

LONGEST_CONTENT = 4000


class MemoryEntry(TypedDict):
    id: str
    tenant_id: str
    agent_id: NotRequired[str]
    thread_id: NotRequired[str]
    kind: str
    status: str
    content: str
    summary: str
    attributes: dict[str, Any]
    importance: NotRequired[float]
    confidence: float
    supersedes_memory_id: NotRequired[str]
    last_observed_at: str
    created_at: str
    updated_at: str


def content_of(event: Event) -> str:
    length = event.observation.length if event.observation else LONGEST_CONTENT
    text, whole = stretch_of(event.episode, 0, length)
    return f"{text}…" if event.observation is None and whole > length else text


def entry_of(reader: Principal, memory: Memory, passage: str = "") -> MemoryEntry:
    content = passage or memory.terms.content or content_of(memory.latest)
    entry: MemoryEntry = {
        "id": memory.id,
        "tenant_id": tenant_uuid(reader),
        "kind": memory.kind,
        "status": memory.status,
        "content": content,
        "summary": memory.terms.summary or summary_of(content),
        "attributes": memory.attributes,
        "confidence": memory.confidence,
        "last_observed_at": iso(memory.latest.episode.t_ref),
        "created_at": iso(min(event.episode.known_from for event in memory.events)),
        "updated_at": iso(memory.updated_at),
    }
    if memory.projection == Projection.MERGE:
        entry["attributes"] |= {
            "observation_count": len(memory.events),
            "first_observed_at": iso(memory.events[0].episode.t_ref),
            "last_observed_at": entry["last_observed_at"],
        }
    if observation := memory.latest.observation:
        entry["agent_id"] = uuid_of("agent", observation.agent.public_id)
        if observation.thread:
            entry["thread_id"] = uuid_of("thread", observation.thread.public_id)
    if memory.importance is not None:
        entry["importance"] = memory.importance
    if memory.previous:
        entry["supersedes_memory_id"] = memory.previous.id
    return entry
