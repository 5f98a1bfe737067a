"""The tools that show one memory, and its history."""

from typing import Annotated, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from accounts.principal import Principal
from memoryproject.operations.browse import catalogue
from memoryproject.operations.browse.catalogue import Card
from memoryproject.operations.framework.arguments import Arguments, id_of
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.excerpts import summary_of
from memoryproject.operations.framework.replies import iso
from memoryproject.toolsets.projects.shapes import (
    Listed,
    Response,
    listed,
)


class MemoryArguments(Arguments):
    memory_id: Annotated[str, id_of("fact")] = Field(description="From a search or a listing.")


class Ending(TypedDict):
    valid_to: NotRequired[str]


class Version(Listed, Ending):
    canonical_text: str
    canonical_id: str
    version_no: int
    is_tombstone: bool
    created_at: str
    valid_from: str


class Quoted(TypedDict):
    episode_id: str
    excerpt: str
    said_at: str


class Related(TypedDict):
    memory_id: str
    relation_type: str
    summary: str


class Entry(Version):
    project: str
    source_id: str
    sources: list[Quoted]
    related_memories: list[Related]


class History(TypedDict):
    canonical_id: str
    project: str
    versions: list[Version]


@operation(writes=False)
def memory_get_memory(reader: Principal, arguments: MemoryArguments) -> Response[Entry]:
    """Show one memory, with its sources and the memories that are related to it."""
    found = catalogue.detail(reader, arguments.memory_id)
    entry: Entry = {
        **_version(found.card, found.succession),
        "project": found.card.project,
        "source_id": found.card.source_id,
        "sources": [
            {
                "episode_id": source["episode_id"],
                "excerpt": source["episode_content"],
                "said_at": source["episode_t_ref"],
            }
            for source in found.sources
        ],
        "related_memories": [
            {"memory_id": card.fact_id, "relation_type": relation, "summary": summary_of(card.text)}
            for relation, card in found.related
        ],
    }
    return {"response": entry}


@operation(writes=False)
def memory_memory_history(reader: Principal, arguments: MemoryArguments) -> Response[History]:
    """Show what a memory replaced and what has replaced it, oldest first."""
    found = catalogue.detail(reader, arguments.memory_id)
    history: History = {
        "canonical_id": found.succession[0].fact_id,
        "project": found.card.project,
        "versions": [_version(card, found.succession) for card in found.succession],
    }
    return {"response": history}


def _version(card: Card, succession: list[Card]) -> Version:
    ending: Ending = {"valid_to": iso(card.valid_to)} if card.valid_to else {}
    return {
        **listed(card),
        **ending,
        "canonical_text": card.text,
        "canonical_id": succession[0].fact_id,
        "version_no": succession.index(card) + 1,
        "is_tombstone": card.is_retracted,
        "created_at": iso(card.created_at),
        "valid_from": iso(card.valid_from),
    }
