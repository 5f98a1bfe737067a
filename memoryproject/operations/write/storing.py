"""The one transaction that stores episodes, indexes their words and queues the rest."""

from collections.abc import Sequence
from contextlib import nullcontext

from django.db import transaction

from accounts import timeouts
from accounts.principal import Principal
from extraction.segmentation import split
from memory.clock import writing
from memory.sources import episodes
from memory.sources.drafts import Draft
from memory.sources.episodes import Stored
from memoryproject.operations.framework import quotas
from memoryproject.operations.jobs import jobs
from memoryproject.operations.write.repeats import Repeats
from retrieval.index.indexing import index

LARGE = 2**18  # characters, whose facts may take longer to store than a usual write is given


def store_draft(actor: Principal, draft: Draft, *, wake: bool = True) -> Stored:
    actor.require_write()
    in_doubt = Repeats(actor).doubts([draft])
    return store_drafts(actor, [draft], wake=wake, repeats_are_news=in_doubt)[0]


def require_room(actor: Principal, drafts: Sequence[Draft]) -> None:
    """Raises what storing them all would, and stores nothing."""
    with writing(actor):
        store_drafts(actor, drafts, wake=False)
        transaction.set_rollback(True)


def store_drafts(
    actor: Principal, drafts: Sequence[Draft], *, wake: bool = True, repeats_are_news: bool = False
) -> list[Stored]:
    """Without `wake`, the caller means to do the queued work itself."""
    prepared = [(draft, split(draft.content)) for draft in drafts]
    is_large = sum(len(draft.content) for draft in drafts) > LARGE
    with timeouts.unhurried() if is_large else nullcontext(), writing(actor) as write:
        quotas.count_ingest(write)
        stored = episodes.store(write, prepared, repeats_are_news=repeats_are_news)
        if any(entry.is_new for entry in stored):
            quotas.charge(write)
        facts = [fact for entry in stored for fact in entry.new_facts]
        jobs.queue(actor.tenant_id, facts, index(write, facts))
        if wake and facts:
            jobs.wake(actor.tenant_id)
    return stored
