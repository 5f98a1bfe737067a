"""Moves a tenant to the configured embedding model. The old vectors serve until the new are whole.

What is stored is the only record of progress, so a run that was killed resumes like any other.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection
from django.db.models import QuerySet
from django.db.models.functions import Now
from typing_extensions import TypedDict

from accounts import timeouts
from accounts.errors import Conflict, Misconfigured, Unavailable
from accounts.principal import Principal
from accounts.scope import tenant_scope
from memory.batches import batches
from memory.erasure.lock import between_erasures
from memoryproject.models import Job
from memoryproject.operations.framework.errors import is_outage
from memoryproject.operations.framework.replies import Reply, reply
from memoryproject.operations.jobs import jobs, runner
from retrieval.embedders import Embedder, embedder
from retrieval.index import spaces, vector_index, vectors
from retrieval.lazy_model import ModelUnavailable
from retrieval.models import Passage, Space

logger = logging.getLogger(__name__)
PASSAGES_PER_STEP = 128
RESUME = "What is done is kept, and recall still works. Run the command again to resume"


class Reembedded(TypedDict):
    model: str
    dimension: int
    passages: int
    embedded: int  # by this run
    failed: int
    switched: bool


@timeouts.unhurried()
def reembed(
    actor: Principal,
    *,
    max_failures: int | None = None,
    retry_failed: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Reply[Reembedded]:
    """With the model unchanged, it fills in the vectors that are missing."""
    actor.require_write()
    if not settings.EMBEDDINGS_ENABLED:
        raise Misconfigured("EMBEDDINGS_ENABLED, EMBEDDINGS_PROVIDER: embeddings are disabled.")
    try:
        model = embedder.get()
        with _alone(actor.tenant_id):
            result = _move(actor.tenant_id, model, max_failures, retry_failed, progress)
    except ModelUnavailable as failure:
        raise Unavailable(str(failure), guidance=f"{RESUME}.") from failure
    if not result["failed"]:
        return reply(result)
    guidance = "Passages that failed are found by their words only; see --retry-failed."
    return reply(result, partial=True, guidance=guidance)


def _move(
    tenant_id: int,
    model: Embedder,
    max_failures: int | None,
    retry_failed: bool,
    progress: Callable[[int, int], None],
) -> Reembedded:
    with tenant_scope(tenant_id):
        space = spaces.prepare(tenant_id, model)
        # Some may since have been erased, or have got their vector from a job.
        failed = vectors.lacking(tenant_id, space.key).filter(pk__in=space.failed)
        space.failed = [] if retry_failed else list(failed.values_list("pk", flat=True))
        space.save(update_fields=["failed"])
        total = Passage.objects.filter(tenant_id=tenant_id).count()
        done = total - _to_do(space).count()
    allowed = max(10, total // 10) if max_failures is None else max_failures
    embedded = 0
    progress(done, total)
    _check(space, allowed)
    for step in _steps(space):
        embedded += _fill(space, model, step, allowed)
        done += len(step)
        progress(done, total := max(done, total))
    while vector_index.build_step(tenant_id, space.key):
        pass
    _switch(space)
    _drop_others(space)
    return {
        "model": str(model.recipe),
        "dimension": model.dimension,
        "passages": total,
        "embedded": embedded,
        "failed": len(space.failed),
        "switched": not space.is_active,
    }


def _to_do(space: Space) -> QuerySet[Passage]:
    return vectors.lacking(space.tenant_id, space.key).exclude(pk__in=space.failed).order_by("pk")


def _steps(space: Space) -> Iterator[list[int]]:
    """What lacks a vector, and then once more for what was written meanwhile."""
    for _ in range(2):
        with tenant_scope(space.tenant_id):
            ids = list(_to_do(space).values_list("pk", flat=True))
        yield from batches(ids, PASSAGES_PER_STEP)


def _fill(space: Space, model: Embedder, passage_ids: list[int], allowed: int) -> int:
    """Halves a batch that fails, until the passages at fault are alone."""
    try:
        embedded = vectors.embed(space.tenant_id, model, passage_ids)
    except Exception as error:  # Each model refuses a text in its own way.
        if isinstance(error, ModelUnavailable) or is_outage(error):
            raise
        if half := len(passage_ids) // 2:
            halves = passage_ids[:half], passage_ids[half:]
            return sum(_fill(space, model, part, allowed) for part in halves)
        logger.warning("Passage %s was not embedded: %s", passage_ids[0], type(error).__name__)
        space.failed += passage_ids
        with tenant_scope(space.tenant_id):
            space.save(update_fields=["failed"])
        _check(space, allowed)
        return 0
    with between_erasures(space.tenant_id):
        vectors.save(space.tenant_id, embedded)
    return len(embedded.vectors)


def _check(space: Space, allowed: int) -> None:
    if len(space.failed) > allowed:
        raise Unavailable(
            f"--max-failures: {len(space.failed)} could not be embedded, and {allowed} may fail.",
            guidance=f"{RESUME}, with --retry-failed or a higher --max-failures.",
        )


def _switch(space: Space) -> None:
    """The last arrivals become jobs in the same transaction, so that a kill cannot lose them."""
    embedding = Job.objects.filter(tenant_id=space.tenant_id, kind=Job.Kind.EMBED)
    with tenant_scope(space.tenant_id):
        spaces.activate(space)
        jobs.queue(space.tenant_id, [], list(_to_do(space)))
        embedding.filter(state=Job.State.FAILED).delete()  # Their passages have had a new try.
        settled = embedding.filter(state=Job.State.WAITING, items__overlap=space.failed)
        settled.update(state=Job.State.DONE, finished_at=Now())
    runner.run_now(space.tenant_id, embedding.filter(state=Job.State.WAITING))


def _drop_others(space: Space) -> None:
    others = Space.objects.filter(tenant_id=space.tenant_id).exclude(pk=space.pk)
    with tenant_scope(space.tenant_id):
        keys = list(others.values_list("key", flat=True))
    for key in keys:
        vectors.drop(space.tenant_id, key)
        with tenant_scope(space.tenant_id):
            others.filter(key=key).delete()


@contextmanager
def _alone(tenant_id: int) -> Iterator[None]:
    """Two runs with different models would each drop the other's vectors.

    The lock is a transaction's, on a connection of its own: it passes through PgBouncer, and it
    ends with the process however that ends.
    """
    guard = connection.copy()
    try:
        guard.set_autocommit(False)
        with guard.cursor() as cursor:
            cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")  # A host's own.
            cursor.execute(
                "SELECT pg_try_advisory_xact_lock(hashtext(%s))", [f"reembed {tenant_id}"]
            )
            if not cursor.fetchone()[0]:
                raise Conflict(
                    "Another reembed is running for this tenant.", guidance="Let it finish."
                )
        yield
    finally:
        guard.rollback()
        guard.close()
