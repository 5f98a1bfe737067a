"""A worker in a thread, for a process that has to finish its own work."""

import signal
import threading
from contextlib import suppress

from django.db import connections

from accounts.errors import Failure
from memoryproject.operations.framework.errors import translate_errors
from memoryproject.operations.jobs import jobs, runner
from memoryproject.server import store
from retrieval.upkeep import usage

SWEEP_SECONDS = 15
PARTING_SECONDS = 2


class BackgroundWorker:
    def __init__(self) -> None:
        self._woken = threading.Event()
        self._stopping = threading.Event()
        self._is_at_work = self._is_dismissed = False
        self._thread = threading.Thread(target=self._run, daemon=True)

    def start(self) -> None:
        """Call from the main thread, which alone can hear SIGTERM."""
        jobs.keep_work_here(lambda tenant_id: self._woken.set())
        signal.signal(signal.SIGTERM, self._terminate)
        self._thread.start()

    def stop(self, patience: float) -> None:
        """What is still undone after `patience` seconds waits for the next process."""
        self._stopping.set()
        self._woken.set()
        self._thread.join(patience)
        self._is_dismissed = True
        if self._is_at_work:
            # Django runs no query on the thread of an event loop.
            parting = threading.Thread(target=_give_back, daemon=True)
            parting.start()
            parting.join(PARTING_SECONDS)

    def _terminate(self, number: int, frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        self.stop(patience=0)
        signal.raise_signal(number)

    def _run(self) -> None:
        while True:
            last_round = self._stopping.is_set()
            self._woken.clear()
            try:
                with translate_errors():
                    self._drain()
            except Failure:
                pass  # Callers meet the same failure, and the next round tries again.
            finally:
                self._is_at_work = False
                connections.close_all()
            if last_round:
                return
            if not self._stopping.is_set():
                self._woken.wait(SWEEP_SECONDS)

    def _drain(self) -> None:
        store.open_store()
        self._is_at_work = True
        runner.refund_interrupted()
        while sum(runner.work(pk) for pk in jobs.tenants_with_work() if not self._is_dismissed):
            pass
        jobs.prune_now_and_then()
        usage.prune_now_and_then()


def _give_back() -> None:
    with suppress(Failure), translate_errors():
        jobs.give_back()
    connections.close_all()
