"""What django-q2 runs. Stored schedules and queued tasks name these, so they keep their paths."""

import time
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.conf import settings
from django.db.models import Q
from django.db.models.functions import Coalesce
from django.utils import timezone
from django_q.models import Task

from accounts.errors import Unavailable
from accounts.members import tidying
from memoryproject.operations.framework.errors import translate_errors
from memoryproject.operations.jobs import jobs, runner
from memoryproject.operations.lifecycle import schedules
from memoryproject.server import store
from retrieval.upkeep import usage

FAILURES_KEPT = timedelta(days=7)

_last_served: dict[int, float] = {}
_rounds: dict[int, deque[int]] = defaultdict(deque)  # by tenant, the memories yet to have a turn


@contextmanager
def _until_an_outage() -> Iterator[None]:
    """That is no failure of the task's: one line is logged, and the next sweep takes it up."""
    with suppress(Unavailable), translate_errors():
        yield


@_until_an_outage()
def work() -> None:
    """One batch for the tenant that has waited longest, whoever's write it was that woke us.

    Otherwise one tenant's ten thousand writes would stand in the queue before another's one.
    """
    roots = jobs.due().values_list(Coalesce("tenant__parent", "tenant"), flat=True).distinct()
    for root_id in sorted(roots, key=lambda pk: _last_served.get(pk, 0)):
        _last_served[root_id] = time.monotonic()
        for tenant_id in _in_turn(root_id):
            if runner.work(tenant_id):
                jobs.wake(tenant_id)
                return


def _in_turn(root_id: int) -> Iterator[int]:
    """A tenant's end users share its turns, in rounds, so that newcomers keep nobody waiting."""
    waiting = _rounds[root_id]
    while waiting:
        yield waiting.popleft()
    due = jobs.due().filter(Q(tenant=root_id) | Q(tenant__parent=root_id))
    waiting.extend(due.order_by("tenant").values_list("tenant", flat=True).distinct())
    while waiting:
        yield waiting.popleft()


@_until_an_outage()
def sweep() -> None:
    """Picks up the jobs that nobody was told of, or whose worker died."""
    runner.refund_interrupted()
    for tenant_id in jobs.tenants_with_work()[: settings.Q_CLUSTER["workers"]]:
        jobs.wake(tenant_id)
    jobs.prune_now_and_then()
    usage.prune_now_and_then()
    tidying.tidy_now_and_then()
    store.expire_backups()
    # django-q2 saves each task that fails, whatever its `save_limit`, and never removes one.
    Task.objects.filter(stopped__lt=timezone.now() - FAILURES_KEPT).delete()


def upkeep(step: str, after: int = 0) -> None:
    """Scheduled decay or archiving, for the first active tenant whose id follows `after`."""
    schedules.take_turns(step, after)
