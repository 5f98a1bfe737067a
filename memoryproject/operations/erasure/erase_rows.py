"""Erases rows in every layer: memory, the index, jobs, logs and the hooks' spool."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

from django.db.models import Q

from accounts import audit, end_users, timeouts
from accounts.errors import Invalid
from accounts.principal import Principal
from accounts.scope import tenant_scope
from accounts.tenants import slug_of
from extraction.claims import claim_inputs
from memory import erasure
from memory.clock import Write, writing
from memory.erasure import tombstones
from memory.erasure.extent import Extent
from memory.erasure.table_policy import erasable, transient
from memory.models import Episode, Fact, Tombstone
from memory.sources.drafts import Draft
from memoryproject.datafolder.spool import Spool
from memoryproject.models import Job
from memoryproject.operations.framework import quotas
from memoryproject.operations.jobs import index_building, jobs
from retrieval.index import vector_index
from retrieval.index.indexing import index
from retrieval.index.unindexing import unindex
from retrieval.models import Passage, Space

TURN = ("content", "source_id", "project", "thread", "speaker")


def remove(write: Write, extent: Extent) -> None:
    """Call after `erasure.begin`."""
    actor = write.actor
    shortened = Q(episode__in=extent.cut, fact_ids__overlap=list(extent.facts))
    loose = unindex(write, Passage.objects.filter(Q(episode__in=extent.episodes) | shortened))
    undone = Job.objects.filter(episode__in=extent.episodes).exclude(kind=Job.Kind.EMBED)
    undone = undone.exclude(state=Job.State.DONE)
    unread = {pk for items in undone.values_list("items", flat=True) for pk in items}
    _drop_given_claims(write, extent)
    erasure.carry_out(write, extent)
    index_again(write, loose - extent.facts, unread)
    erasure.empty(write, transient())
    quotas.recount(write)
    counts = {"episodes": len(extent.episodes), "facts": len(extent.facts)}
    audit.record("erase", actor=actor.member, tenant_id=actor.root_id, **counts)
    renew_worn_index(actor)


def renew_worn_index(actor: Principal) -> None:
    """Call in a write that has taken vectors away."""
    if vector_index.drop_worn(actor.tenant_id):
        index_building.queue_step(actor.tenant_id)
        jobs.wake(actor.tenant_id)


def _drop_given_claims(write: Write, extent: Extent) -> None:
    """What the agent spelled out for a sentence goes with it, in whatever words."""
    for episode in Episode.objects.filter(pk__in=extent.cut).exclude(claims=[]).only("claims"):
        resting = claim_inputs.claims_by_fact(episode)
        gone = [given for fact in extent.facts for given in resting.get(fact, ())]
        kept = [given for given in episode.claims if given not in gone]
        erasure.keep_given_claims(write, episode, kept)


def index_again(write: Write, fact_ids: Collection[int], unread: Collection[int]) -> None:
    """Gives the facts passages, and queues their embedding, and the reading of the `unread`."""
    rows = Fact.objects.filter(pk__in=fact_ids).select_related("episode__source")
    facts = list(rows.defer("episode__content", "episode__locators").order_by("episode_id", "pk"))
    if facts:
        to_read = [fact for fact in facts if fact.pk in unread]
        jobs.queue(write.actor.tenant_id, to_read, index(write, facts))
        jobs.wake(write.actor.tenant_id)


@timeouts.unhurried()
def remove_everything(actor: Principal, *, leave_tombstones: bool) -> None:
    """An end user's whole memory, or a tenant's with those of all its end users."""
    _discard_turns(actor, lambda turn: True)
    for memory in end_users.each_memory(actor):
        _empty(memory, leave_tombstones=leave_tombstones and not memory.user_id)


def _empty(actor: Principal, *, leave_tombstones: bool) -> None:
    tenant_id = actor.tenant_id
    with writing(actor, even_if_deleted=True) as write:
        erasure.begin(write)
        if leave_tombstones:
            episodes = Episode.objects.filter(tenant_id=tenant_id).select_related("source")
            tombstones.mark_sources(write, episodes)
            tombstones.mark_episodes(write, episodes.iterator(100))
        spaces = list(Space.objects.filter(tenant_id=tenant_id).values_list("key", flat=True))
        kept = [Tombstone] if leave_tombstones else []
        erasure.empty(write, [table for table in erasable() if table not in kept])
        quotas.recount(write)
        if actor.user_id:
            end_users.forget(actor)
        action = "erase.user" if actor.user_id else "erase.everything"
        audit.record(action, actor=actor.member, tenant_id=actor.root_id)
        for space in spaces:
            vector_index.drop(tenant_id, space)


def await_spool(actor: Principal) -> None:
    """Call before erasing. Afterwards, a refusal would leave turns that no repeat could reach."""
    if not actor.user_id:
        Spool.of_tenant(slug_of(actor)).await_delivery()


def clear_spool(
    actor: Principal, *, thread: str | None, project: str | None, whole: bool = False
) -> None:
    """Drops the captured turns that would bring erased text back, or add to an erased thread.

    With `whole`, every thread of the project has been erased.
    """

    def is_erased(turn: Mapping[str, Any]) -> bool:
        try:
            draft = Draft(**{name: str(turn.get(name, "")) for name in TURN})  # type: ignore[arg-type]
        except Invalid:
            return False
        is_inside = (whole or draft.thread == thread) and project in (None, draft.project)
        if is_inside and not actor.is_limited:
            return True
        with tenant_scope(actor.tenant_id):
            return tombstones.barred(actor, [draft])[0]

    _discard_turns(actor, is_erased)


def _discard_turns(actor: Principal, is_erased: Callable[[Mapping[str, Any]], bool]) -> None:
    if not actor.user_id:  # The spool holds the tenant's own turns.
        Spool.of_tenant(slug_of(actor)).discard(is_erased)
