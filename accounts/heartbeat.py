"""Tells PostgreSQL that a process is still at work between two statements of a transaction.

It cannot otherwise tell a long computation from a process that has been suspended.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psycopg
from psycopg.pq import TransactionStatus


@dataclass
class Heartbeat:
    every: float
    longest_pause: float  # After this many seconds without a statement, the work has hung.
    _latest: tuple[psycopg.Connection, float] | None = None

    def note_statement(self, raw: psycopg.Connection) -> None:
        self._latest = raw, time.monotonic() + self.longest_pause

    @contextmanager
    def beating(self) -> Iterator[None]:
        ended = threading.Event()

        def run() -> None:
            while not ended.wait(self.every):
                if self._latest:
                    _beat(*self._latest)

        thread = threading.Thread(target=run, name="heartbeat", daemon=True)
        thread.start()
        try:
            yield
        finally:
            ended.set()
            thread.join()


def _beat(raw: psycopg.Connection, until: float) -> None:
    # Not through `execute`, which would begin a transaction if this one had just ended.
    if time.monotonic() < until and raw.lock.acquire(blocking=False):
        try:
            if raw.pgconn.transaction_status == TransactionStatus.INTRANS:
                with suppress(psycopg.Error):  # The next statement meets the same error.
                    raw.pgconn.exec_(b"")
        finally:
            raw.lock.release()
