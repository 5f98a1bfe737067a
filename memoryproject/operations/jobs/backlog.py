"""The jobs of every tenant, as an operator sees them."""

from dataclasses import dataclass

from django.db.models import Min
from django.db.models.functions import Now

from memoryproject.models import Job
from memoryproject.operations.jobs import jobs, runner


@dataclass(frozen=True)
class Backlog:
    waiting: int
    stalled: int
    failed: int
    error: str


def survey() -> Backlog:
    waiting = Job.objects.filter(state=Job.State.WAITING)
    failed = Job.objects.filter(state=Job.State.FAILED)
    # Behind a worker that is getting through a long queue, an old job has not stalled.
    is_moving = Job.objects.filter(finished_at__gt=Now() - jobs.LEASE).exists()
    overdue = waiting.filter(due_at__lt=Now() - jobs.LEASE)
    errors = (failed if failed.exists() else waiting).exclude(error="").order_by("pk")
    return Backlog(
        waiting=waiting.count(),
        stalled=0 if is_moving else overdue.count(),
        failed=failed.count(),
        error=errors.values_list("error", flat=True).last() or "",
    )


def counts() -> dict[tuple[str, str], int]:
    """How many jobs are not done, by kind and state."""
    return {
        (kind.value, state.value): Job.objects.filter(kind=kind, state=state).count()
        for kind in Job.Kind
        for state in (Job.State.WAITING, Job.State.FAILED)
    }


def longest_wait() -> float:
    """For how many seconds the most overdue job has been due."""
    wait = jobs.due().aggregate(wait=Now() - Min("due_at"))["wait"]
    return wait.total_seconds() if wait else 0


def retry_failed() -> None:
    jobs.revive(Job.objects.all())


def work_through() -> None:
    """Does every job that is due, in this process."""
    while sum(runner.work(tenant_id) for tenant_id in jobs.tenants_with_work()):
        pass
