"""How long the database is waited for, and how a query is ended once nobody wants its answer.

Each transaction sets its own timeouts, since a session's settings do not pass through PgBouncer.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import psycopg
from django.conf import settings
from django.db import Error, OperationalError, connection
from django.db.backends.base.base import BaseDatabaseWrapper
from psycopg import errors

from accounts.errors import Unavailable
from accounts.heartbeat import Heartbeat

# As multiples of the statement's. A writer who waits for a suspended one is told so before its
# client gives up, and gets through on the next try or the one after.
LOCK_TIMEOUT, IDLE_TIMEOUT, UNHURRIED_TIMEOUT = 0.25, 0.5, 5
HEARTBEAT = IDLE_TIMEOUT / 6
CANCEL_SECONDS = 5
_TOLD: dict[type[BaseException], str] = {
    errors.LockNotAvailable: "Another write has held this memory for too long.",
    errors.QueryCanceled: "The query took too long, and was stopped.",
    errors.IdleInTransactionSessionTimeout: "This process stalled, and its transaction was undone.",
}


@dataclass
class Call:
    """A request from outside. Only one that reads is cut short: a write is seen through."""

    reads: bool = False
    writes: bool = False
    is_unhurried: bool = False
    is_abandoned: bool = False
    _querying: set[psycopg.Connection] = field(default_factory=set)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def is_cut_short(self) -> bool:
        return self.is_abandoned and self.reads and not (self.writes or self.is_unhurried)

    def abandon(self) -> None:
        """Returns at once, so an event loop may call it."""
        self.is_abandoned = True
        if self.is_cut_short and self._querying:
            threading.Thread(target=self._cancel, daemon=True).start()

    def _cancel(self) -> None:
        # Under the lock, or a connection might by now be running someone else's query.
        with self._lock, suppress(psycopg.Error):
            for raw in self._querying:
                raw.cancel_safe(timeout=CANCEL_SECONDS)

    @contextmanager
    def querying(self, raw: psycopg.Connection) -> Iterator[None]:
        with self._lock:
            self._querying.add(raw)
        try:
            yield
        finally:
            with self._lock:
                self._querying.discard(raw)


call: ContextVar[Call | None] = ContextVar("call", default=None)
_unhurried: ContextVar[Heartbeat | None] = ContextVar("unhurried", default=None)


def note_operation(*, writes: bool) -> None:
    if this := call.get():
        this.reads, this.writes = True, this.writes or writes


def lift_deadline() -> None:
    """The call may take as long as it needs. Its statements and waits still have their timeouts."""
    if this := call.get():
        this.is_unhurried = True


@contextmanager
def unhurried() -> Iterator[None]:
    """For work that grows with the memory. It has no deadline, and its statements no timeout.

    It may compute for long between two of them, but is undone as soon as any other if suspended.
    """
    lift_deadline()
    if _unhurried.get():
        yield
        return
    usual = settings.DATABASE_TIMEOUT_SECONDS
    heartbeat = Heartbeat(every=usual * HEARTBEAT, longest_pause=usual * UNHURRIED_TIMEOUT)
    token = _unhurried.set(heartbeat)
    try:
        if connection.in_atomic_block:
            _set_timeouts(connection)
        with heartbeat.beating():
            yield
    finally:
        _unhurried.reset(token)


def past_deadline() -> Unavailable:
    seconds = settings.REQUEST_DEADLINE_SECONDS
    return Unavailable(f"The request was not answered within {seconds} seconds.")


def as_timeout(error: BaseException) -> Unavailable | None:
    told = _TOLD.get(type(error.__cause__ or error))
    return Unavailable(told) if told else None


def is_lock_wait(error: BaseException | None) -> bool:
    return isinstance(error and (error.__cause__ or error), errors.LockNotAvailable)


def end_stuck_transactions() -> None:
    """Call after waiting for a lock in vain.

    No timeout reaches a backend that is sending a large result to a suspended process.
    """
    if connection.in_atomic_block:
        return
    with suppress(Error), connection.cursor() as cursor:
        cursor.execute(
            """
            SELECT pg_terminate_backend(pid) FROM pg_stat_activity
            WHERE usename = current_user AND datname = current_database()
              AND wait_event = 'ClientWrite' AND query_start < now() - make_interval(secs => %s)
              AND pid IN (SELECT pid FROM pg_locks WHERE locktype IN ('transactionid', 'advisory'))
            """,
            [settings.DATABASE_TIMEOUT_SECONDS],
        )


def install(connection: BaseDatabaseWrapper, **_: object) -> None:
    if _execute not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, _execute)


def _execute(
    execute: Callable[..., Any], sql: str, params: Any, many: bool, context: dict[str, Any]
) -> Any:
    database, this = context["connection"], call.get()
    raw = database.connection
    if database.in_atomic_block and raw is not None:
        # Outside a transaction it goes on, so that it can give back its seat.
        if this and this.is_cut_short:
            raise OperationalError("The call was abandoned.") from errors.QueryCanceled()
        if raw.pgconn.transaction_status == psycopg.pq.TransactionStatus.IDLE:
            _set_timeouts(database)
    try:
        with this.querying(raw) if this else nullcontext():
            return execute(sql, params, many, context)
    finally:
        if heartbeat := _unhurried.get():
            heartbeat.note_statement(raw)


def _set_timeouts(database: Any) -> None:
    """Until the transaction ends."""
    usual = 1000 * settings.DATABASE_TIMEOUT_SECONDS
    shares = (1, LOCK_TIMEOUT, IDLE_TIMEOUT)
    if _unhurried.get():
        shares = (0, UNHURRIED_TIMEOUT, IDLE_TIMEOUT)
    statement, lock, idle = (min(int(usual * share), 2**31 - 1) for share in shares)
    with database.wrap_database_errors:
        database.connection.execute(
            f"SET LOCAL statement_timeout = {statement}; SET LOCAL lock_timeout = {lock};"
            f" SET LOCAL idle_in_transaction_session_timeout = {idle}",
            prepare=False,
        )
