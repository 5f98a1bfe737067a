"""What django-q2 runs. Stored schedules and queued tasks name these, so they keep their paths."""

import time
from datetime import timedelta

from django.conf import settings
from django.db.models.functions import Coalesce
from django.utils import timezone
from django_q.models import Task

from accounts.members import tidying
from memoryproject.operations.jobs import jobs, runner
from memoryproject.operations.lifecycle import schedules
from memoryproject.server import store
from retrieval.upkeep import usage

FAILURES_KEPT = timedelta(days=7)

_last_served: dict[tuple[int, int | None], float] = {}


def work() -> None:
    """One batch for the tenant that has waited longest, whoever's write it was that woke us.

    Otherwise one tenant's ten thousand writes would stand in the queue before another's one.
    A tenant's end users take turns within its turn.
    """
    waiting = jobs.due().values_list(Coalesce("tenant__parent", "tenant"), "tenant").distinct()
    for root_id, tenant_id in sorted(waiting, key=_waited):
        _last_served[root_id, None] = _last_served[root_id, tenant_id] = time.monotonic()
        if runner.work(tenant_id):
            jobs.wake(tenant_id)
            return


def _waited(memory: tuple[int, int]) -> tuple[float, float]:
    return _last_served.get((memory[0], None), 0), _last_served.get(memory, 0)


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
