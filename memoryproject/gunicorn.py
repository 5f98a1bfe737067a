"""gunicorn's configuration. WEB_CONCURRENCY sets the number of processes."""

import fcntl
import gc
import os
import resource
import shutil
import signal
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from uvicorn_worker import UvicornWorker

from memoryproject.server import lifeline
from memoryproject.server.logs import Formatter
from memoryproject.settings import EMBEDDED, SHUTDOWN_GRACE_SECONDS, WEB_PROCESSES

ACCEPTED_AT_ONCE = 32
OPEN_FILES = 8192
METRICS_DIR = "PROMETHEUS_MULTIPROC_DIR"
METRICS_PREFIX = "memory-metrics-"
_while_working = ExitStack()


class Worker(UvicornWorker):  # type: ignore[misc]
    CONFIG_KWARGS = {
        **UvicornWorker.CONFIG_KWARGS,
        "lifespan": "off",  # Django has none.
        "ws": "none",
        "proxy_headers": False,  # The application decides which proxies to believe.
        "timeout_graceful_shutdown": SHUTDOWN_GRACE_SECONDS,
    }

    def run(self) -> None:
        # In each turn of its loop, uvloop accepts one connection from each socket. A busy loop
        # turns slowly, so a crowd would wait in the kernel's queue, where nobody can refuse it.
        self.sockets += [one.dup() for one in self.sockets for _ in range(ACCEPTED_AT_ONCE - 1)]
        super().run()


def on_starting(server: Any) -> None:
    _allow_many_connections()
    _remove_abandoned_metrics()
    os.environ[METRICS_DIR] = _new_metrics_folder()
    for handler in server.log.error_log.handlers:
        handler.setFormatter(Formatter(plain=sys.stderr.isatty()))


def when_ready(server: object) -> None:
    lifeline.follow()


def _allow_many_connections() -> None:
    """With the 256 open files that macOS starts with, a crowd would be reset and not refused."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < OPEN_FILES:
        wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def _metrics_home() -> Path:
    """The files are mapped into memory, so on a full disk counting a request would be fatal."""
    return Path("/dev/shm" if os.access("/dev/shm", os.W_OK) else tempfile.gettempdir())


def _new_metrics_folder() -> str:
    """Its lock is held until the master and its forks have all gone, however they go."""
    folder = tempfile.mkdtemp(prefix=METRICS_PREFIX, dir=_metrics_home())
    descriptor, draft = tempfile.mkstemp(dir=folder)
    fcntl.flock(descriptor, fcntl.LOCK_EX)
    Path(draft).rename(Path(folder, "lock"))  # Named last, so that nobody finds it unlocked.
    return folder


def _remove_abandoned_metrics() -> None:
    """A master that is killed cannot remove its own."""
    for folder in _metrics_home().glob(f"{METRICS_PREFIX}*"):
        with suppress(OSError):
            if folder.lstat().st_uid == os.geteuid():
                with (folder / "lock").open() as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(folder)


def on_exit(server: object) -> None:
    shutil.rmtree(os.environ[METRICS_DIR], ignore_errors=True)


def post_worker_init(worker: object) -> None:
    """Models are loaded after the fork, and without holding up the first request."""
    from memoryproject.client.hooks.listener import answering_hooks
    from memoryproject.operations.jobs.runner import WEB_MODELS

    gc.set_threshold(50_000)  # As `cli.main` does, which gunicorn does not pass through.
    for model in WEB_MODELS:
        model.start()
    if EMBEDDED:  # Then the agents are on this machine.
        _while_working.enter_context(answering_hooks())
    # uvicorn raises the signal again once it has stopped. Dying of it would skip `atexit`.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    lifeline.follow()


def worker_exit(server: object, worker: object) -> None:
    _while_working.close()


wsgi_app = "memoryproject.asgi:application"
worker_class = "memoryproject.gunicorn.Worker"
graceful_timeout = SHUTDOWN_GRACE_SECONDS + 3  # A process gets to tidy up before it is killed.
timeout = 120
keepalive = 30
loglevel = "warning"
control_socket_disable = True
workers = WEB_PROCESSES
