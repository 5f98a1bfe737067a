"""`delete` and its kin, which erase for good; and `users`, from which `reset` deletes."""

from typing import Annotated, Literal

from django.db.models import Min
from django.db.models.fields.json import KT
from pydantic import Field
from typing_extensions import TypedDict

from accounts import end_users
from accounts.models import Meter, Tenant
from accounts.principal import Principal
from accounts.scope import NOBODY, tenant_scope
from memory.models import Episode, Source
from memoryproject.operations.erasure.erase import erase, erase_sources
from memoryproject.operations.framework.arguments import Arguments, Metadata, Text
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.permissions import require_whole_memory
from memoryproject.operations.framework.replies import iso
from memoryproject.toolsets.mem0.filters import LABELS, Match, Whose, matches
from memoryproject.toolsets.mem0.reading import OneMemory
from memoryproject.toolsets.mem0.records import locate, matching
from memoryproject.toolsets.mem0.writing import MAX_BATCH, Done


class DeleteAllArguments(Whose):
    metadata: Metadata = Field(default_factory=dict)


class Deletions(Arguments):
    memories: Annotated[list[OneMemory], Field(max_length=MAX_BATCH)]


class OneEntity(Arguments):
    type: Literal["user", "agent", "app", "run"]
    name: Text


class Entity(TypedDict):
    type: str
    name: str
    created_at: str


class Entities(TypedDict):
    count: int
    next: None
    previous: None
    results: list[Entity]


@operation(writes=True, destructive=True, per_user=False)
def delete(caller: Principal, arguments: OneMemory) -> Done:
    """Erase a memory, with its history."""
    return batch_delete.run(caller, Deletions(memories=[arguments]))


@operation(writes=True, destructive=True, per_user=False)
def batch_delete(caller: Principal, arguments: Deletions) -> Done:
    """Erase several memories, once all have been found."""
    sources: dict[Principal, list[int]] = {}
    for each in arguments.memories:
        actor, latest = locate(caller, each.memory_id)
        sources.setdefault(actor, []).append(latest.source_id)
    erased = [erase_sources(a, Source.objects.filter(pk__in=own)) for a, own in sources.items()]
    return _deleted(sum(each["sources"] for each in erased))


@operation(writes=True, destructive=True, per_user=False)
def delete_all(caller: Principal, arguments: DeleteAllArguments) -> Done:
    """Erase what `get_all` would list. A `user_id` alone erases that end user."""
    found = matches(caller, arguments.filters, metadata=arguments.metadata)
    for match in found:  # So that a refusal comes before anything is erased.
        end_users.acting_for(caller, match.user_id)
    return _deleted(sum(_erase(end_users.acting_for(caller, m.user_id), m) for m in found))


@operation(writes=True, destructive=True, per_user=False)
def delete_entity(caller: Principal, arguments: OneEntity) -> Done:
    """Erase what one of `users` has."""
    return delete_all(caller, {f"{arguments.type}_id": arguments.name})


def _erase(actor: Principal, match: Match) -> int:
    if actor.tenant_id == NOBODY:
        return 0
    if not (match.pairs or match.created_at or actor.is_limited):
        return erase(actor, {"user_id": actor.user_id, "confirmed": True})["result"]["sources"]
    with tenant_scope(actor.tenant_id):
        episodes = matching(actor, match, standing=False)
    if not episodes:
        return 0
    return erase_sources(actor, Source.objects.filter(episodes__in=episodes))["sources"]


def _deleted(count: int) -> Done:
    return {"message": f"Deleted {count} {'memory' if count == 1 else 'memories'}."}


@operation(writes=False, per_user=False)
def users(caller: Principal, arguments: Arguments) -> Entities:
    """The end users who have memories; and the agents, apps and runs of the caller's own memory."""
    require_whole_memory(caller, "The list of users")
    people = end_users.of_tenant(caller.tenant_id)
    if caller.user_id:
        people = Tenant.objects.filter(pk=caller.tenant_id)
    people = people.filter(pk__in=Meter.objects.filter(episodes__gt=0).values("tenant"))
    found = [("user", *row) for row in people.values_list("user_id", "created_at")]
    with tenant_scope(caller.tenant_id):
        for label in LABELS:
            labelled = Episode.objects.filter(caller.readable(), metadata__has_key=label)
            rows = labelled.values_list(KT(f"metadata__{label}")).annotate(first=Min("known_from"))
            found += [(label.removesuffix("_id"), *row) for row in rows.order_by("first")]
    results: list[Entity] = [
        {"type": kind, "name": name, "created_at": iso(since)} for kind, name, since in found
    ]
    return {"count": len(results), "next": None, "previous": None, "results": results}
