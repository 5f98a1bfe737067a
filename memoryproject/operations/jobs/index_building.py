"""Keeps the build of a large tenant's vector index going, a job for each step."""

from memory.erasure.lock import between_erasures
from memoryproject.operations.jobs import jobs
from retrieval.index import vector_index
from retrieval.models import Passage


def queue_step(tenant_id: int) -> None:
    """Any embedding job takes a step. This one is an old passage's, so that no caller waits for it.

    A small tenant gets none.
    """
    with between_erasures(tenant_id):
        passages = Passage.objects.filter(tenant_id=tenant_id).order_by("pk")
        jobs.queue(tenant_id, [], list(passages[vector_index.SCAN_LIMIT :][:1]))
