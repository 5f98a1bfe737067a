"""`extract` for a client that would rather poll than wait.

The work is the episode's ordinary jobs, so a task outlives every process. It stores no result:
that is read from the episode when it is asked for.
"""

from contextlib import suppress
from datetime import timedelta
from typing import NotRequired

from django.db.models import QuerySet
from django.db.models.functions import Now
from django.utils import timezone
from typing_extensions import TypedDict

from accounts.errors import NotFound, QuotaExceeded
from accounts.principal import Principal
from accounts.scope import tenant_scope
from memoryproject.models import ExtractionTask, Job
from memoryproject.operations.framework import client_sessions, quotas
from memoryproject.operations.framework.arguments import Arguments
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import Reply, iso, reply
from memoryproject.operations.jobs import jobs, runner
from memoryproject.operations.write.extract import (
    ExtractArguments,
    Extraction,
    episode_of,
    extraction_of,
)

LIFETIME = timedelta(days=7)
JOBS_PER_POLL = 2

Status = ExtractionTask.Status


class TaskArguments(Arguments):
    task_id: str


class Progress(TypedDict):
    task_id: str
    status: str
    message: str
    created_at: str
    updated_at: str
    ttl_ms: int
    reply: NotRequired[Reply[Extraction]]


@operation(writes=True)
def start_extraction(actor: Principal, arguments: ExtractArguments) -> Progress:
    """Store the episode, and leave its processing to whoever is free."""
    episode = episode_of(actor, arguments, wake=True)
    with tenant_scope(actor.tenant_id):
        task = client_sessions.issue(
            actor, ExtractionTask, "task", LIFETIME, episode=episode, warnings=arguments.warnings
        )
        # Whatever was in the way of an earlier attempt may have been mended since.
        jobs.revive(Job.objects.filter(episode=episode), attempts=1)
        jobs.put_back(list(_jobs(task).exclude(error="")), error="", delay=0)
    return _progress(task, f"Processing {episode.public_id}.")


@operation(writes=False)
def poll_extraction(reader: Principal, arguments: TaskArguments) -> Progress:
    """Say how far a task is, with `extract`'s reply once it is done."""
    reader = client_sessions.holder_of(reader, arguments.task_id)
    task = _find(reader, arguments.task_id)
    if task.status == Status.WORKING:
        _lend_a_hand(reader, task)
        if left := _unfinished(task).count():
            return _progress(task, f"Processing {task.episode.public_id}; steps left: {left}.")
        task = _end(reader, task, Status.COMPLETED)
    if task.status == Status.CANCELLED:
        return _progress(task, f"Cancelled. {task.episode.public_id} stays stored.")
    delays = _jobs(task).exclude(error="").values_list("error", flat=True).distinct()
    errors = [*delays, *runner.failures([task.episode_id])]
    progress = _progress(task, f"Processed {task.episode.public_id}.")
    progress["reply"] = reply(
        extraction_of(reader, task.episode),
        partial=bool(errors),
        warnings=task.warnings + errors,
    )
    return progress


@operation(writes=True)
def cancel_extraction(actor: Principal, arguments: TaskArguments) -> Reply[str]:
    """End a task. Its episode was acknowledged, so that stays, and is processed like any other."""
    actor = client_sessions.holder_of(actor, arguments.task_id)
    task = _find(actor, arguments.task_id)
    status = Status.CANCELLED if _unfinished(task).exists() else Status.COMPLETED
    return reply(_end(actor, task, status).status)


def _find(caller: Principal, task_id: str) -> ExtractionTask:
    with tenant_scope(caller.tenant_id):
        tasks = client_sessions.held(caller, ExtractionTask, task_id).select_related(
            "episode__source"
        )
        if task := tasks.defer("episode__content").first():
            return task
    raise NotFound(
        "taskId: there is no such task, or it has expired.",
        guidance="Call extract again; that stores nothing twice.",
    )


def _jobs(task: ExtractionTask) -> QuerySet[Job]:
    return jobs.waiting(task.tenant_id).filter(episode_id=task.episode_id)


def _unfinished(task: ExtractionTask) -> QuerySet[Job]:
    """A job that met an obstacle makes the reply partial, as it does for a caller who waits."""
    return _jobs(task).filter(error="")


def _lend_a_hand(reader: Principal, task: ExtractionTask) -> None:
    """Does a little of what no worker has taken, so that a task ends even if there is none."""
    untaken = _unfinished(task).filter(due_at__lte=Now())
    for kind in Job.Kind:
        first = untaken.filter(kind=kind).order_by("pk").values_list("pk", flat=True)
        if pks := list(first[:JOBS_PER_POLL]):
            with suppress(QuotaExceeded), quotas.extracting(reader):
                runner.run_now(reader.tenant_id, untaken.filter(pk__in=pks))


def _end(caller: Principal, task: ExtractionTask, status: Status) -> ExtractionTask:
    """Of a poll and a cancellation that race, the first decides for good."""
    with tenant_scope(caller.tenant_id):
        working = ExtractionTask.objects.filter(pk=task.pk, status=Status.WORKING)
        working.update(status=status, updated_at=timezone.now())
        return _find(caller, task.public_id)


def _progress(task: ExtractionTask, message: str) -> Progress:
    return {
        "task_id": task.public_id,
        "status": str(task.status),
        "message": message,
        "created_at": iso(task.created_at),
        "updated_at": iso(task.updated_at),
        "ttl_ms": LIFETIME // timedelta(milliseconds=1),
    }
