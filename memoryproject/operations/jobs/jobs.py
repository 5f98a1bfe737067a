"""The record of work that is still to do, and who is told about it."""

import json
import time
import uuid
from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import timedelta
from functools import partial
from itertools import groupby

from django.conf import settings
from django.db import connection, transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Greatest, Now

from accounts.principal import Principal
from memory.models import Fact
from memoryproject.models import Job
from retrieval.models import Passage

ITEMS_PER_JOB = 128
JOBS_PER_BATCH = 256
ITEMS_PER_BATCH = 512
LEASE = timedelta(minutes=2)
MAX_ATTEMPTS = 5
ENOUGH_TASKS = 8
DONE_KEPT = timedelta(days=1)
PRUNE_SECONDS = 3600
FEW_JOBS, ROOM_FOR_FEW = 2000, 2**20  # rows, and bytes
HOLDER = uuid.uuid4()  # This process, and the workers that it forks.

_notify: Callable[[int], None] | None = None
_next_pruning = 0.0


def queue(tenant_id: int, facts: Sequence[Fact], passages: Sequence[Passage]) -> None:
    _insert(tenant_id, [*_jobs(Job.Kind.EXTRACT, facts), *_jobs(Job.Kind.EMBED, passages)])


def queue_judging(tenant_id: int, facts: Sequence[Fact]) -> None:
    """Whoever has just read the facts goes on to these, so nobody is woken."""
    _insert(tenant_id, list(_jobs(Job.Kind.JUDGE, facts)))


def _insert(tenant_id: int, jobs: list[dict[str, object]]) -> None:
    if not jobs:
        return
    # An import queues two jobs for each turn, and building them as models cost more than this.
    with connection.cursor() as cursor:
        cursor.execute(
            """
            INSERT INTO memoryproject_job
                (tenant_id, state, attempts, error, episode_id, kind, items)
            SELECT %s, %s, 0, '', *
            FROM json_to_recordset(%s) AS job (episode bigint, kind text, items bigint[])
            """,
            [tenant_id, Job.State.WAITING.value, json.dumps(jobs)],
        )


def _jobs(kind: str, rows: Sequence[Fact | Passage]) -> Iterator[dict[str, object]]:
    for episode_id, own in groupby(rows, lambda row: row.episode_id):
        ids = [row.pk for row in own]
        for at in range(0, len(ids), ITEMS_PER_JOB):
            yield {"episode": episode_id, "kind": kind, "items": ids[at : at + ITEMS_PER_JOB]}


def wake(tenant_id: int) -> None:
    """Takes effect when the caller's transaction commits."""
    if _notify:
        transaction.on_commit(partial(_notify, tenant_id))
    elif not _has_enough_tasks():
        from django_q.tasks import async_task

        async_task("memoryproject.tasks.work")


def _has_enough_tasks() -> bool:
    """A task does a whole batch and queues the next, so behind a few, more would find nothing."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT 1 FROM django_q_ormq WHERE lock < statement_timestamp() OFFSET %s LIMIT 1",
            [ENOUGH_TASKS - 1],
        )
        return cursor.fetchone() is not None


def keep_work_here(notify: Callable[[int], None]) -> None:
    """For a process that does its own jobs: `notify` hears of them, and no worker does."""
    global _notify
    _notify = notify


def waiting(tenant_id: int) -> QuerySet[Job]:
    return _waiting().filter(tenant_id=tenant_id)


def _waiting() -> QuerySet[Job]:
    """While embeddings are disabled their jobs are set aside, to be done if they are enabled."""
    jobs = Job.objects.filter(state=Job.State.WAITING)
    return jobs if settings.EMBEDDINGS_ENABLED else jobs.exclude(kind=Job.Kind.EMBED)


def due() -> QuerySet[Job]:
    return _waiting().filter(due_at__lte=Now())


def tenants_with_work() -> list[int]:
    return list(due().values_list("tenant_id", flat=True).distinct())


def pending_episodes(reader: Principal) -> int:
    jobs = waiting(reader.tenant_id)
    if reader.is_limited:
        jobs = jobs.filter(reader.readable("episode__source"))
    return jobs.values("episode_id").distinct().count()


@transaction.atomic
def take(jobs: QuerySet[Job], *, counts: bool = True) -> list[Job]:
    """Leases a batch. The attempt is counted first, in case it kills the process."""
    batch: list[Job] = []
    room = ITEMS_PER_BATCH
    for job in jobs.select_for_update(skip_locked=True).order_by("pk")[:JOBS_PER_BATCH]:
        if job.attempts >= MAX_ATTEMPTS:
            _rows([job]).update(state=Job.State.FAILED, finished_at=Now())
            continue
        # A job that has gone wrong twice runs alone, so that it takes no others down with it.
        suspect = job.attempts >= 2
        if batch and (suspect or len(job.items) > room):
            break
        batch.append(job)
        room -= len(job.items)
        if suspect:
            break
    attempt = {"attempts": F("attempts") + 1, "holder": HOLDER} if counts else {}
    _rows(batch).update(due_at=Now() + LEASE, **attempt)
    return batch


@transaction.atomic
def await_release(jobs: QuerySet[Job]) -> None:
    """For jobs that `take` had to skip. It locks one row only, and so cannot deadlock."""
    first = jobs.order_by("pk").values("pk")[:1]
    Job.objects.filter(pk__in=first).select_for_update().first()


@transaction.atomic
def reserve(jobs: QuerySet[Job]) -> None:
    """Keeps workers away for a while from jobs that the caller is about to do."""
    free = jobs.select_for_update(skip_locked=True).values("pk")
    Job.objects.filter(pk__in=free).update(due_at=Now() + LEASE)


def mark_done(batch: Collection[Job]) -> list[Job]:
    """Call in the transaction that stores the results. Returns the jobs that were not yet done."""
    with connection.cursor() as cursor:
        # Rows are locked in order, so that two overlapping batches cannot deadlock.
        cursor.execute(
            """
            UPDATE memoryproject_job SET state = %(done)s, ended_at = now(), error = '',
                items = '{}'
            WHERE id = ANY(ARRAY(SELECT id FROM memoryproject_job
                                 WHERE id = ANY(%(ids)s::bigint[]) AND state <> %(done)s
                                 ORDER BY id FOR UPDATE))
            RETURNING id
            """,
            {"done": Job.State.DONE.value, "ids": [job.pk for job in batch]},
        )
        mine = {pk for (pk,) in cursor.fetchall()}
    return [job for job in batch if job.pk in mine]


def put_back(batch: Collection[Job], *, error: str, delay: float, refund: bool = False) -> None:
    """A wait for something else to mend, such as a missing model, does not count as an attempt."""
    _rows(batch).filter(state=Job.State.WAITING).update(
        attempts=Greatest(F("attempts") - int(refund), 0),
        due_at=Now() + timedelta(seconds=delay),
        error=error,
        holder=None,
    )


def give_back(*, refund: bool = True) -> None:
    """What this process was doing is due at once. After an orderly stop it costs no attempt."""
    Job.objects.filter(state=Job.State.WAITING, holder=HOLDER).update(
        attempts=Greatest(F("attempts") - int(refund), 0), due_at=Now(), holder=None
    )


def revive(jobs: QuerySet[Job], *, attempts: int = MAX_ATTEMPTS) -> int:
    """Queues again those that failed for good, with this many attempts left."""
    return jobs.filter(state=Job.State.FAILED).update(
        state=Job.State.WAITING, attempts=MAX_ATTEMPTS - attempts, due_at=Now(), finished_at=None
    )


def prune_now_and_then() -> None:
    global _next_pruning
    if time.monotonic() >= _next_pruning:
        _next_pruning = time.monotonic() + PRUNE_SECONDS
        prune()


def prune(kept: timedelta = DONE_KEPT) -> None:
    """Removes the jobs that were done a while ago. One that failed stays until it is retried."""
    Job.objects.filter(state=Job.State.DONE, finished_at__lt=Now() - kept).delete()
    # An index never shrinks, so an import's jobs would keep their room for ever. Rewriting the
    # table holds up writers, but only for as long as it takes to copy the few that are left.
    if _room() > ROOM_FOR_FEW and Job.objects.count() < FEW_JOBS:
        with connection.cursor() as cursor:
            cursor.execute("VACUUM (FULL, SKIP_LOCKED) memoryproject_job")


def _room() -> int:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_total_relation_size('memoryproject_job')")
        return int(cursor.fetchone()[0])


def _rows(batch: Collection[Job]) -> QuerySet[Job]:
    return Job.objects.filter(pk__in=[job.pk for job in batch])
