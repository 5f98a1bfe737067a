"""Tracing a memory to the episodes that it rests on."""

from collections.abc import Iterator
from itertools import islice
from uuid import UUID

from pydantic import Field
from typing_extensions import TypedDict

from accounts.errors import NotFound
from accounts.principal import Principal
from accounts.scope import tenant_scope
from memoryproject.operations.framework.arguments import Arguments
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import iso
from memoryproject.operations.write.repositories import filters_on
from memoryproject.toolsets.agents import projections
from memoryproject.toolsets.agents.entries import content_of
from memoryproject.toolsets.agents.projections import (
    PROJECTION_NAMES,
    Event,
    Memory,
    episodes_in,
    events_of,
)
from memoryproject.toolsets.agents.tenancy import reachable, tenant_uuid
from memoryproject.toolsets.agents.uuids import public_id_of, uuid_of
from retrieval.filters import Filters
from retrieval.models import Vector

MAX_SOURCES = 100


class ProvenanceArguments(Arguments):
    memory_id: UUID = Field(description="From `list_memories` or `recall`.")


class SourceEntry(TypedDict):
    episode_id: str
    episode_kind: str
    episode_content: str
    episode_created_at: str
    episode_occurred_at: str
    role: str


class Provenance(TypedDict):
    memory_id: str
    tenant_id: str
    projection_name: str
    has_embedding: bool
    sources: list[SourceEntry]


@operation(writes=False)
def get_memory_provenance(caller: Principal, arguments: ProvenanceArguments) -> Provenance:
    """Show the episodes that a memory rests on, then those of the values that it replaced."""
    for reader in reachable(caller).values():
        with tenant_scope(reader.tenant_id):
            if memory := _find(filters_on(reader, ""), arguments.memory_id):
                return {
                    "memory_id": str(arguments.memory_id),
                    "tenant_id": tenant_uuid(reader),
                    "projection_name": PROJECTION_NAMES[memory.projection],
                    "has_embedding": _has_embedding(memory.latest),
                    "sources": list(islice(_sources(memory), MAX_SOURCES)),
                }
    raise NotFound(f"memory_id: there is no memory {arguments.memory_id}.")


def _find(filters: Filters, memory_id: UUID) -> Memory | None:
    public_id = public_id_of("episode", memory_id)
    for event in events_of(filters, episodes_in(filters).filter(public_id=public_id)):
        slot = event.observation.slot if event.observation else None
        if slot is not None and str(memory_id) == uuid_of("keyed", public_id):
            return projections.value_with(projections.values_of(filters, slot), event)
        return projections.digest_of(event)
    return None


def _sources(memory: Memory | None) -> Iterator[SourceEntry]:
    role = "observation"
    while memory:
        for event in reversed(memory.events):
            yield {
                "episode_id": uuid_of("episode", event.episode.public_id),
                "episode_kind": event.episode.source.type,
                "episode_content": content_of(event),
                "episode_created_at": iso(event.episode.known_from),
                "episode_occurred_at": iso(event.episode.t_ref),
                "role": role,
            }
        memory, role = memory.previous, projections.SUPERSEDED


def _has_embedding(event: Event) -> bool:
    return Vector.objects.filter(passage__episode=event.episode).exists()
