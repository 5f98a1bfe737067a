"""Runs a django-q2 cluster while there is work, and replaces one that can no longer be trusted.

django-q2 replaces a process that is killed, but not the queue's lock that the process held, so the
cluster would look alive and do nothing.
"""

import fcntl
import logging
import multiprocessing
import os
import signal
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.process import BaseProcess
from typing import IO, Any

import psutil
from django.conf import settings
from django.db import connections
from django.db.models.functions import Now
from django_q.brokers.orm import ORM
from django_q.cluster import Sentinel
from django_q.models import Schedule
from django_q.signals import post_execute_in_worker, pre_execute
from django_q.tasks import async_task

from accounts import prepared
from accounts.errors import Unavailable
from memoryproject.operations.framework.errors import DATABASE_TROUBLE, translate_errors
from memoryproject.operations.jobs import jobs
from memoryproject.server import lifeline, store

logger = logging.getLogger(__name__)
LOOK_SECONDS = 0.5
# A sentinel that leaves a dead child for longer is waiting for a lock that the child held.
MAX_LOOKS_UNBURIED = 6
SWEEP_SECONDS = 10
# With nothing but sweeps for this long the cluster ends, which alone gives back its models' memory.
RETIRE_SECONDS = 60
RETIRED = 3  # The exit code by which a worker leaves it to `up` to wait for work.
# Without a cluster: how often the queue is looked at, and how long tidying may have to wait.
REST_LOOK_SECONDS, REST_SECONDS = 1, 3600
SWEEP = "memoryproject.tasks.sweep"

# Shared with the forks. They have no lock, which a killed process could leave held.
_last_beat = multiprocessing.RawValue("d", 0.0)
_last_work = multiprocessing.RawValue("d", 0.0)
_damaged = multiprocessing.RawValue("b", False)


def run() -> None:
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    lifeline.follow()
    while not stopping.is_set():
        with _cluster() as has_ended:
            has_retired = _watch(has_ended, stopping)
        # A job may be what killed its worker, so only an orderly stop gives the attempt back.
        with suppress(Unavailable), translate_errors():
            jobs.give_back(refund=stopping.is_set())
        if has_retired and lifeline.is_supervised():
            sys.exit(RETIRED)
        if has_retired:
            rest(stopping)


def rest(stopping: threading.Event) -> None:
    """Until there is something for a cluster to do."""
    for look in range(REST_SECONDS // REST_LOOK_SECONDS):
        if stopping.wait(REST_LOOK_SECONDS):
            return
        try:
            with translate_errors():
                store.keep_installed()
                store.open_store()
                if _has_task() or (look % SWEEP_SECONDS == 0 and _is_anything_due()):
                    return
        except Unavailable:
            connections.close_all()


def _has_task() -> bool:
    return bool(prepared.rows("SELECT 1 FROM django_q_ormq WHERE lock < now() LIMIT 1", {}))


def _is_anything_due() -> bool:
    return jobs.due().exists() or Schedule.objects.filter(next_run__lte=Now()).exists()


@contextmanager
def _cluster() -> Iterator[Callable[[], bool]]:
    """Workers share a lock on `busy` while in a task, and every fork ends once `wanted` is free.

    They are locks on files, because the kernel frees those of a process that is killed.
    """
    connections.close_all()
    _last_beat.value = _last_work.value = time.monotonic()
    _damaged.value = False
    with tempfile.TemporaryFile() as busy, tempfile.TemporaryFile() as wanted:
        fcntl.lockf(wanted, fcntl.LOCK_EX)
        sentinel = multiprocessing.get_context("fork").Process(target=_guard, args=[busy, wanted])
        sentinel.start()

        unburied, children = 0, list[psutil.Process]()

        def has_ended() -> bool:
            nonlocal unburied
            unburied = unburied + 1 if _has_dead_child(sentinel, children) else 0
            if not sentinel.is_alive() or unburied > MAX_LOOKS_UNBURIED:
                _damaged.value = True
            return _damaged.value and _is_free(busy)

        try:
            yield has_ended
        finally:
            _kill_forks()
            sentinel.join()


def _watch(has_ended: Callable[[], bool], stopping: threading.Event) -> bool:
    """Says whether the cluster ended for want of work."""
    next_sweep, is_retiring = 0.0, False
    while not stopping.wait(LOOK_SECONDS):
        if time.monotonic() - _last_work.value > RETIRE_SECONDS:
            is_retiring = _damaged.value = True  # It then ends as soon as no task is running.
        if has_ended():
            if not is_retiring:
                logger.error("A process of the worker cluster was killed; starting a new cluster.")
            return is_retiring
        if time.monotonic() - _last_beat.value > settings.Q_CLUSTER["retry"]:
            logger.error("The worker cluster has stopped taking tasks; starting a new one.")
            return False
        if time.monotonic() >= next_sweep:
            _queue_sweep()
            next_sweep = time.monotonic() + SWEEP_SECONDS
    return False


def _queue_sweep() -> None:
    """Sweeps are tasks too, so a healthy cluster beats even when it has nothing to do."""
    try:
        with translate_errors():
            store.keep_installed()
            store.open_store()
            async_task(SWEEP)
    except Unavailable:
        connections.close_all()
        _last_beat.value = time.monotonic()  # The silence is the database's, not the cluster's.


def _has_dead_child(sentinel: BaseProcess, children: list[psutil.Process]) -> bool:
    """`children` is kept between looks, since listing them reads every process of the machine."""
    try:
        if len(children) != settings.Q_CLUSTER["workers"] + 2:  # With a monitor and a pusher.
            children[:] = psutil.Process(sentinel.pid).children()
        return any(child.status() == psutil.STATUS_ZOMBIE for child in children)
    except psutil.NoSuchProcess:
        children.clear()
        return False


def _is_free(busy: IO[bytes]) -> bool:
    try:
        fcntl.lockf(busy, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


class Broker(ORM):  # type: ignore[misc]
    """Sits out an outage. With django-q2's own, work would stop for ten seconds."""

    def dequeue(self) -> Any:
        with _through_outages():
            return super().dequeue()
        return None

    def acknowledge(self, task_id: int) -> None:
        with _through_outages():  # The task is then handed out again, which does no harm.
            super().acknowledge(task_id)


@contextmanager
def _through_outages() -> Iterator[None]:
    try:
        yield
    except DATABASE_TROUBLE:
        connections.close_all()
        time.sleep(LOOK_SECONDS)


class _Sentinel(Sentinel):  # type: ignore[misc]
    def reincarnate(self, process: BaseProcess) -> None:
        if (process.exitcode or 0) < 0:
            _damaged.value = True
        if not _damaged.value:
            super().reincarnate(process)


def _guard(busy: IO[bytes], wanted: IO[bytes]) -> None:
    """The sentinel's process, from which the rest of the cluster is forked."""

    def begin_task(task: dict[str, Any], **_: Any) -> None:
        fcntl.lockf(busy, fcntl.LOCK_SH)
        if _damaged.value:
            os._exit(0)  # The task is handed out again.
        _last_beat.value = time.monotonic()
        if task["func"] != SWEEP:
            _last_work.value = _last_beat.value

    def end_task(**_: Any) -> None:
        fcntl.lockf(busy, fcntl.LOCK_UN)

    def end_when_unwanted() -> None:
        fcntl.lockf(wanted, fcntl.LOCK_SH)
        os._exit(0)

    def listen() -> None:
        threading.Thread(target=end_when_unwanted, daemon=True).start()

    pre_execute.connect(begin_task)
    post_execute_in_worker.connect(end_task)
    os.register_at_fork(after_in_child=listen)
    listen()
    broker = None
    while broker is None:
        with _through_outages():
            broker = Broker()
    _Sentinel(multiprocessing.Event(), multiprocessing.Event(), uuid.uuid4(), broker)


def _kill_forks() -> None:
    """Even one that hangs. Jobs are idempotent and leased, so a kill loses nothing."""
    for fork in filter(_is_fork, psutil.Process().children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            fork.kill()


def _is_fork(process: psutil.Process) -> bool:
    """The embedded PostgreSQL may be our descendant too, but in a session of its own."""
    try:
        return os.getsid(process.pid) == os.getsid(0)
    except ProcessLookupError:
        return False
