"""The one transaction that stores episodes, indexes their words and queues the rest."""

from collections.abc import Sequence

from accounts.principal import Principal
from extraction.segmentation import split
from memory import episodes
from memory.clock import writing
from memory.drafts import Draft
from memory.episodes import Stored
from memoryproject.models import Job
from memoryproject.operations.framework import quotas
from memoryproject.operations.jobs import jobs, runner
from retrieval.index.indexing import index

# How far a repeat looks back for news that has not been read yet.
MAX_UNREAD = 200


def store_draft(actor: Principal, draft: Draft, *, wake: bool = True) -> Stored:
    """An undated repeat is news if what came between ended it, so that is read before deciding."""
    (stored,) = store_drafts(actor, [draft], wake=wake)
    if not stored.is_new and draft.t_ref is None:
        reading = jobs.waiting(actor.tenant_id).filter(kind=Job.Kind.EXTRACT)
        unread = reading.filter(episode_id__gte=stored.episode.pk)
        pks = list(unread.order_by("pk").values_list("pk", flat=True)[:MAX_UNREAD])
        if unread.filter(episode_id__gt=stored.episode.pk).exists():
            runner.run_now(actor.tenant_id, unread.filter(pk__in=pks))
            (stored,) = store_drafts(actor, [draft], wake=wake)
    return stored


def store_drafts(actor: Principal, drafts: Sequence[Draft], *, wake: bool = True) -> list[Stored]:
    """Without `wake`, the caller means to do the queued work itself."""
    prepared = [(draft, split(draft.content)) for draft in drafts]
    with writing(actor) as write:
        quotas.count_ingest(write)
        stored = episodes.store(write, prepared)
        if any(entry.is_new for entry in stored):
            quotas.charge(write)
        facts = [fact for entry in stored for fact in entry.new_facts]
        jobs.queue(actor.tenant_id, facts, index(write, facts))
        if wake and facts:
            jobs.wake(actor.tenant_id)
    return stored
