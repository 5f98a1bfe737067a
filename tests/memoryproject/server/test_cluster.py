import subprocess
import threading
from contextlib import suppress
from datetime import timedelta
from types import SimpleNamespace

import psutil
import pytest
from django.db import connection, transaction
from django.utils import timezone
from django_q.models import OrmQ, Schedule, Task

from memoryproject import tasks
from memoryproject.models import Job
from memoryproject.server import cluster, up
from tests.support.installation import eventually


def cluster_of(server):
    """The `worker` command, django-q2's sentinel, and then its worker, monitor and pusher."""
    with suppress(psutil.NoSuchProcess):
        for command in psutil.Process(server.process.pid).children():
            if command.cmdline()[-1:] == ["worker"]:
                forks = sorted(command.children(recursive=True), key=lambda fork: fork.pid)
                return [command, *forks] if len(forks) == 4 else None
    return None


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def kill(server, place):
    processes = eventually(lambda: cluster_of(server))
    processes[place].kill()
    eventually(lambda: all(map(is_gone, processes[1:])), seconds=60)


def test_the_broker_outlives_a_lost_connection(database, monkeypatch):
    monkeypatch.setattr(cluster, "LOOK_SECONDS", 0)
    broker = cluster.Broker("outage")
    task_id = broker.enqueue("task")

    def cut(execute, sql, params, many, context):
        execute("SELECT pg_terminate_backend(pg_backend_pid())", None, False, context)

    with connection.execute_wrapper(cut):
        broker.acknowledge(task_id)
        assert broker.dequeue() is None
    assert broker.dequeue() == [(task_id, "task")]
    broker.acknowledge(task_id)
    assert not OrmQ.objects.filter(pk=task_id).exists()


def test_a_sweep_forgets_tasks_that_failed_long_ago(database):
    for days in (6, 8):
        then = timezone.now() - timedelta(days)
        Task.objects.create(id=days, func="old", started=then, stopped=then, success=False)
    tasks.sweep()
    assert [task.id for task in Task.objects.filter(func="old")] == ["6"]


@pytest.mark.parametrize("cause", ["task", "job", "schedule", None])
def test_a_resting_worker_wakes_only_for_work(owner, monkeypatch, cause):
    looks = []
    monkeypatch.setattr(cluster, "REST_SECONDS", 3)
    with transaction.atomic():
        for table in (OrmQ, Job, Schedule):
            table.objects.all().delete()
        later = timezone.now() + timedelta(hours=1)
        Schedule.objects.create(func=cluster.SWEEP, next_run=later)
        if cause == "task":
            OrmQ.objects.create(key="memory", lock=timezone.now() - timedelta(minutes=1))
        elif cause == "job":
            owner.ingest("Nobody was told of this.")
        elif cause == "schedule":
            Schedule.objects.update(next_run=timezone.now())
        cluster.rest(SimpleNamespace(wait=looks.append))
        transaction.set_rollback(True)
    assert len(looks) == (1 if cause else 3)


def test_up_waits_for_work_in_place_of_a_worker_that_has_retired(monkeypatch, caplog):
    rests, stopping = [], threading.Event()
    monkeypatch.setattr(cluster, "rest", rests.append)
    monkeypatch.setattr(up, "RESTART_SECONDS", 0)
    for code in (cluster.RETIRED, 1):
        child = subprocess.Popen(["sh", "-c", f"exit {code}"])
        assert up._is_wanted_again("worker", child, stopping)
    assert rests == [stopping]
    assert caplog.messages == ["The worker exited with 1; starting it again."]


@pytest.mark.slow
def test_a_killed_process_leaves_none_of_its_cluster_behind_and_work_goes_on(server):
    key = server.new_key()

    def is_processed(query):
        reply = server.call(key, "assemble_context", query=query)
        return reply.get("status") == "success" and reply["result"]

    server.call(key, "ingest", content="Without work, there may be no cluster.")
    eventually(lambda: is_processed("cluster"))  # A killed worker's job would wait for its lease.
    for place in (0, 2, 1):
        kill(server, place)

    server.call(key, "ingest", content="The quinces are in the cellar.")
    eventually(lambda: is_processed("quinces"))
