"""Sources as Mem0's memories: their ids, finding them, and their shape."""

from dataclasses import replace
from typing import Any, NotRequired
from uuid import UUID

from django.db.models import OuterRef, QuerySet, Subquery
from typing_extensions import TypedDict

from accounts import end_users
from accounts.errors import NotFound
from accounts.principal import Principal
from accounts.scope import tenant_scope
from memory.models import Episode
from memoryproject.operations.framework.replies import iso
from memoryproject.operations.recall.listings import latest_revisions
from memoryproject.operations.recall.tenant_state import state_of
from memoryproject.toolsets.mem0.filters import LABELS, Match


class Memory(TypedDict):
    id: str
    memory: str
    role: str | None
    user_id: str | None
    agent_id: str | None
    app_id: str | None
    run_id: str | None
    metadata: dict[str, Any]
    categories: list[str]
    created_at: str
    updated_at: str
    score: NotRequired[float]
    status: NotRequired[str]


def id_of(reader: Principal, source_key: str) -> str:
    """Calls name a memory by its id alone, so the id says whose it is."""
    return str(UUID((end_users.tag_of(reader.id_key) + source_key)[:32]))


def locate(caller: Principal, memory_id: UUID) -> tuple[Principal, Episode]:
    """The caller as the memory's end user, and its latest revision."""
    actor = end_users.acting_for_tag(caller, memory_id.hex)
    start = memory_id.hex[end_users.TAG_LENGTH :]
    with tenant_scope(actor.tenant_id):
        own = revisions(actor).filter(source__key__gte=start, source__key__lt=f"{start}g")
        latest = own.order_by("revision").last()
    if latest is None or id_of(actor, latest.source.key) != str(memory_id):
        raise NotFound(f"memory_id: there is no memory {memory_id}.")
    return actor, latest


def revisions(reader: Principal) -> QuerySet[Episode]:
    """Each has `created_at`, when its source's first revision was said."""
    first = Episode.objects.filter(source=OuterRef("source")).order_by("revision").values("t_ref")
    readable = Episode.objects.filter(reader.readable("source"), source__tenant=reader.tenant_id)
    return readable.select_related("source").annotate(created_at=Subquery(first[:1]))


def matching(
    reader: Principal, match: Match, *, standing: bool, latest_only: bool = False
) -> list[int]:
    """The latest revisions. With `standing`, not those that have been invalidated."""
    present = state_of(reader).present
    filters = replace(
        present,
        metadata=tuple(match.pairs.items()),
        valid_at=present.asked_at if latest_only else None,
    )
    found = latest_revisions(filters, with_a_fact=standing)
    if not match.created_at:
        return found
    bounds = match.created_at.model_dump(exclude_none=True)
    within = {f"created_at__{bound}": moment for bound, moment in bounds.items()}
    return list(revisions(reader).filter(pk__in=found, **within).values_list("pk", flat=True))


def memory_of(reader: Principal, episode: Episode) -> Memory:
    """`episode` is one of `revisions`."""
    metadata = episode.metadata
    return {
        "id": id_of(reader, episode.source.key),
        "memory": episode.content,
        "role": episode.speaker or None,
        "user_id": reader.user_id or None,
        "agent_id": metadata.get("agent_id"),
        "app_id": metadata.get("app_id"),
        "run_id": metadata.get("run_id"),
        "metadata": {name: value for name, value in metadata.items() if name not in LABELS},
        "categories": [],
        "created_at": iso(episode.created_at),  # type: ignore[attr-defined]
        "updated_at": iso(episode.known_from),
    }
