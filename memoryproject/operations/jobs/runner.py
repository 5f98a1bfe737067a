"""Does jobs. Any process may, and two doing the same job store its results once."""

from collections.abc import Callable, Collection
from typing import Any

from django.db import connection
from django.db.models import QuerySet
from psycopg.errors import QueryCanceled

from accounts import timeouts
from accounts.errors import Failure
from accounts.models import Tenant
from accounts.principal import Principal
from extraction import entity_linking
from extraction.changes.classifying import tagger
from extraction.changes.judging import judge
from extraction.claims.syntax.parsing import parser, parser_files
from memory.clock import writing
from memory.erasure.lock import between_erasures
from memoryproject.models import Job
from memoryproject.operations.framework.errors import as_failure, is_outage
from memoryproject.operations.jobs import index_building, jobs
from memoryproject.operations.jobs.extract_job import extract_facts
from memoryproject.operations.jobs.judge_job import judge_facts
from retrieval.embedders import embedder
from retrieval.graph import communities
from retrieval.index import indexing, spaces, vector_index, vectors
from retrieval.lazy_model import RETRY_SECONDS, LazyModel, ModelUnavailable

PART = 128  # passages
BUSY_SECONDS = 5  # that a job leaves to other tenants, when a long write holds its own
MODELS: list[LazyModel[Any]] = [embedder, parser, *entity_linking.MODELS]
# What a web process has at hand before it is ready.
WEB_MODELS: list[LazyModel[Any]] = [parser_files if one is parser else one for one in MODELS]
# These come with the package, and a web process loads them only if `extract` has it do a job.
PACKAGED_MODELS: list[LazyModel[Any]] = [tagger, judge]

_interrupted: set[Job] = set()


def _embed(tenant: Principal, batch: list[Job]) -> None:
    passage_ids = [item for job in batch for item in job.items]
    # Saved a part at a time, so that a provider's rate limit cannot undo the whole batch.
    parts = [passage_ids[at : at + PART] for at in range(0, len(passage_ids), PART)]
    while parts:
        model = spaces.model_of(spaces.active(tenant.tenant_id))
        embedded = vectors.embed(tenant.tenant_id, model, parts[0])
        with between_erasures(tenant.tenant_id):
            if not Job.objects.filter(pk__in=[job.pk for job in batch]).exists():
                return  # Erased, perhaps with the whole memory, which must not get a space again.
            if not spaces.hold(tenant.tenant_id, model):
                continue  # `reembed` switched spaces while the model ran.
            vectors.save(tenant.tenant_id, embedded)
        del parts[0]
    if vector_index.build_step(tenant.tenant_id):
        index_building.queue_step(tenant.tenant_id)  # First, so that a kill cannot end the build.
        jobs.wake(tenant.tenant_id)
    jobs.mark_done(batch)


def _index(tenant: Principal, batch: list[Job]) -> None:
    """An upgrade queues these. Until then a passage is found by the words that it had."""
    with writing(tenant) as write:
        passage_ids = [item for job in jobs.mark_done(batch) for item in job.items]
        indexing.reindex(write, passage_ids)
        jobs.queue(tenant.tenant_id, [], vectors.drop_long(tenant.tenant_id, passage_ids))


_STEPS: dict[str, Callable[[Principal, list[Job]], None]] = {
    Job.Kind.INDEX: _index,
    Job.Kind.EXTRACT: extract_facts,
    Job.Kind.EMBED: _embed,
    Job.Kind.JUDGE: judge_facts,
}


def work(tenant_id: int) -> bool:
    """Does one batch of each kind that is due, and says whether there was any."""
    refund_interrupted()
    worked = False
    for kind in _STEPS:
        if batch := jobs.take(jobs.due().filter(tenant_id=tenant_id, kind=kind)):
            _attempt(tenant_id, batch)
            worked = True
            if kind == Job.Kind.EXTRACT:
                refresh_communities(tenant_id)
    return worked


def refund_interrupted() -> None:
    """An outage is not a job's fault, but the refund has to wait for the database."""
    if owed := _interrupted.copy():
        jobs.put_back(owed, error="", delay=0, refund=True)
        _interrupted.difference_update(owed)


def refresh_communities(tenant_id: int) -> None:
    if tenant := Tenant.objects.filter(pk=tenant_id).first():
        communities.refresh(Principal.of(tenant))


def finish(tenant_id: int, episode_ids: Collection[int]) -> list[str]:
    """Does these episodes' jobs now, even those that a worker holds. Returns any obstacles."""
    # With one attempt left a job runs alone, and soon fails again if nothing has been mended.
    jobs.revive(Job.objects.filter(tenant_id=tenant_id, episode_id__in=episode_ids), attempts=1)
    mine = jobs.waiting(tenant_id).filter(episode_id__in=episode_ids)
    errors = [error for kind in _STEPS for error in run_now(tenant_id, mine.filter(kind=kind))]
    return errors + failures(episode_ids)


def follow_changes(tenant_id: int, waiting: QuerySet[Job]) -> list[str]:
    """Does all but the embedding now. Reading queues the judging, which `waiting` must take in."""
    kinds = Job.Kind.EXTRACT, Job.Kind.JUDGE
    return [error for kind in kinds for error in run_now(tenant_id, waiting.filter(kind=kind))]


def run_now(tenant_id: int, of_one_kind: QuerySet[Job]) -> list[str]:
    """Does these waiting jobs now, or says what is in the way."""
    while of_one_kind.exists():
        # Callers who hurry the same episode along must not use up its attempts.
        batch = jobs.take(of_one_kind, counts=False)
        if not batch:
            jobs.await_release(of_one_kind)
        elif failure := _attempt(tenant_id, batch, counted=False):
            return [str(failure)]
    return []


def failures(episode_ids: Collection[int]) -> list[str]:
    failed = Job.objects.filter(episode_id__in=episode_ids, state=Job.State.FAILED)
    return [
        f"The {kind} step failed for good: {error or 'it ended its worker.'}"
        for kind, error in failed.values_list("kind", "error").distinct()
    ]


def _attempt(tenant_id: int, batch: list[Job], *, counted: bool = True) -> Failure | None:
    try:
        _STEPS[batch[0].kind](Principal.of(Tenant.objects.get(pk=tenant_id)), batch)
    except KeyboardInterrupt:
        connection.close()  # It may have been cut off in the middle of a statement.
        jobs.put_back(batch, error="", delay=0, refund=counted)
        raise
    except ModelUnavailable as failure:
        jobs.put_back(batch, error=str(failure), delay=RETRY_SECONDS, refund=counted)
        return failure
    except Exception as error:  # The job is tried again, and in the end is marked as failed.
        if timeouts.is_lock_wait(error):
            jobs.put_back(batch, error="", delay=BUSY_SECONDS, refund=counted)
            if not counted:
                raise  # The caller can try again, and must not settle for less.
            timeouts.end_stuck_transactions()
            return as_failure(error)
        # A statement that runs out of time may do so every time, so that does cost an attempt.
        if is_outage(error) and not isinstance(error.__cause__, QueryCanceled):
            _interrupted.update(batch if counted else ())
            raise
        unexpected = as_failure(error)
        jobs.put_back(batch, error=str(unexpected), delay=2 ** batch[0].attempts)
        return unexpected
    return None
