"""Stores and embeds a large tenant, and reads only the sentences that a recall will look at.

Reading them all would take longer than the rest of the run, and ranking sees only those.
"""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor

from django.db import connection

from accounts.principal import Principal
from accounts.scope import tenant_scope
from benchmarks.harness.report import note
from benchmarks.updates.tenants import finish_jobs
from memory.batches import batches
from memory.models import Episode, Fact
from memoryproject.models import Job
from memoryproject.operations.imports.importer import EPISODES_PER_BATCH
from memoryproject.operations.jobs import import_runner, jobs, runner
from memoryproject.operations.write.ingest import IngestArguments
from memoryproject.operations.write.storing import store_drafts


def fill(owner: Principal, turns: list[dict[str, str]]) -> None:
    """Goes on from where an earlier run stopped. The vector index grows as it does in an import."""
    with tenant_scope(owner.tenant_id):
        stored = Episode.objects.count()
    waiting = jobs.waiting(owner.tenant_id)

    def embed(episode_ids: list[int]) -> None:
        runner.run_now(owner.tenant_id, waiting.filter(episode_id__in=episode_ids))
        connection.close()

    with ThreadPoolExecutor(import_runner.THREADS) as threads:
        for batch in batches(turns[stored:], EPISODES_PER_BATCH):
            given = [IngestArguments.read(turn, owner.zone) for turn in batch]
            drafts = [arguments.draft(owner, arguments.content) for arguments in given]
            episode_ids = [one.episode.pk for one in store_drafts(owner, drafts, wake=False)]
            waiting.filter(kind=Job.Kind.EXTRACT, episode_id__in=episode_ids).delete()
            threads.submit(embed, episode_ids)
        note(f"Embedding {len(turns):,} sentences")
    finish_jobs(owner, Job.Kind.EMBED)


def read(owner: Principal, fact_ids: Collection[int]) -> None:
    """Gives those that lack them their kinds, topics and names."""
    with tenant_scope(owner.tenant_id):
        unread = list(Fact.objects.filter(pk__in=fact_ids, classifications=None).order_by("pk"))
    note(f"Reading {len(unread):,} sentences")
    jobs.queue(owner.tenant_id, unread, [])
    finish_jobs(owner, Job.Kind.EXTRACT)
