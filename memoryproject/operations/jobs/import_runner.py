"""Processes an import as it is stored: this thread reads facts, and others embed and judge."""

import os
from collections import deque
from collections.abc import Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

from django.db import connection
from django.db.models import QuerySet

from accounts import timeouts
from memoryproject.models import Job
from memoryproject.operations.jobs import jobs, runner

# Models and the database both run outside Python's lock, so threads do use every core.
THREADS = min(os.cpu_count() or 1, 4)
ITEMS_PER_SHARE = 128
# Storing runs no further ahead of the models than this many shares.
BACKLOG = 4 * THREADS


class Work:
    def __init__(self, tenant_id: int, threads: ThreadPoolExecutor) -> None:
        self._tenant_id = tenant_id
        self._threads = threads
        self._shares: deque[Future[list[str]]] = deque()
        self.errors: list[str] = []

    def add(self, episode_ids: Collection[int]) -> None:
        """Call once the episodes are committed."""
        theirs = jobs.waiting(self._tenant_id).filter(episode_id__in=episode_ids)
        self._share_out(theirs.filter(kind=Job.Kind.EMBED))
        self._note(runner.run_now(self._tenant_id, theirs.filter(kind=Job.Kind.EXTRACT)))
        self._share_out(theirs.filter(kind=Job.Kind.JUDGE))
        self._note(runner.failures(episode_ids))
        self.wait(leaving=BACKLOG)

    def wait(self, leaving: int = 0) -> None:
        while len(self._shares) > leaving:
            self._note(self._shares.popleft().result())

    def _share_out(self, waiting: QuerySet[Job]) -> None:
        # Leased now, so that a worker does not take up what waits in our backlog.
        jobs.reserve(waiting)
        for share in _shares(list(waiting.order_by("pk").values_list("pk", "items"))):
            self._shares.append(self._threads.submit(self._do, share))

    @timeouts.unhurried()
    def _do(self, job_ids: list[int]) -> list[str]:
        try:
            share = jobs.waiting(self._tenant_id).filter(pk__in=job_ids)
            return runner.run_now(self._tenant_id, share)
        finally:
            connection.close()

    def _note(self, errors: list[str]) -> None:
        self.errors = list(dict.fromkeys(self.errors + errors))


@contextmanager
def alongside(tenant_id: int) -> Iterator[Work]:
    """All that was added is finished on exit. After an error, what is left waits for a worker."""
    for model in (*runner.MODELS, *runner.PACKAGED_MODELS):
        model.start()
    threads = ThreadPoolExecutor(THREADS, thread_name_prefix="import")
    try:
        work = Work(tenant_id, threads)
        yield work
        runner.refresh_communities(tenant_id)
        work.wait()
    finally:
        threads.shutdown(cancel_futures=True)


def _shares(waiting: list[tuple[int, list[int]]]) -> Iterator[list[int]]:
    share: list[int] = []
    size = 0
    for pk, items in waiting:
        share.append(pk)
        size += len(items)
        if size >= ITEMS_PER_SHARE:
            yield share
            share, size = [], 0
    if share:
        yield share
