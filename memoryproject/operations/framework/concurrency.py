"""Lets a call in, so that no tenant can take what the others need."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from django.db import connection

from accounts import concurrency_limits, timeouts
from accounts.errors import Unavailable
from accounts.models import Plan
from accounts.plans import Limit, plan_of
from accounts.principal import Principal

# A tenant's writers queue for its clock, each holding a connection. So in each process only a few
# are at work, and the rest wait here, without one.
WRITERS_AT_WORK = 4
WRITERS_IN_LINE = 64
TIMEOUT_SECONDS = 60
# Each upload may take a parser's whole allowance of memory, so a process reads few at a time.
UPLOADS_AT_WORK = 2


@dataclass
class Visit:
    """One call from outside, however many operations it runs."""

    plan: Plan | None
    has_ingested: bool = False
    is_writer: bool = False


@dataclass
class _Line:
    turns: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(WRITERS_AT_WORK))
    length: int = 0


visit: ContextVar[Visit | None] = ContextVar("visit", default=None)
_lines: dict[int, _Line] = {}
_counting = threading.Lock()
_uploaders: set[int] = set()
_upload_ended = threading.Condition()


@contextmanager
def admitted(caller: Principal, *, writes: bool) -> Iterator[None]:
    """A call within a call is admitted already. A reader without a plan costs no query."""
    if writes:
        caller.require_write()
    timeouts.note_operation(writes=writes)
    with ExitStack() as stack:
        this = visit.get() or stack.enter_context(_visiting(caller))
        if writes and not this.is_writer:
            stack.enter_context(_turn(caller.root_id, this))
        yield


@contextmanager
def uploading(tenant_id: int) -> Iterator[None]:
    """A tenant has one of the places at most, so that its slow files hold up no other's."""

    def is_free() -> bool:
        return tenant_id not in _uploaders and len(_uploaders) < UPLOADS_AT_WORK

    with _upload_ended:
        if not is_free():
            _release_connection()
        if not _upload_ended.wait_for(is_free, TIMEOUT_SECONDS):
            raise Unavailable("Other uploads are still being read.")
        _uploaders.add(tenant_id)
    try:
        yield
    finally:
        with _upload_ended:
            _uploaders.remove(tenant_id)
            _upload_ended.notify_all()


@contextmanager
def _visiting(caller: Principal) -> Iterator[Visit]:
    this = Visit(plan_of(caller.root_id) if caller.plan_id else None)
    token = visit.set(this)
    try:
        with concurrency_limits.held(caller.root_id, Limit.CONCURRENT_REQUESTS, this.plan):
            yield this
    finally:
        visit.reset(token)


@contextmanager
def _turn(tenant_id: int, this: Visit) -> Iterator[None]:
    with _counting:
        line = _lines.setdefault(tenant_id, _Line())
        line.length += 1
        has_room = line.length <= WRITERS_IN_LINE
    try:
        if not (has_room and _wait(line)):
            raise Unavailable("Too many of this memory's writes are waiting.")
        this.is_writer = True
        try:
            yield
        finally:
            this.is_writer = False
            line.turns.release()
    finally:
        with _counting:
            line.length -= 1
            if not line.length:
                del _lines[tenant_id]


def _wait(line: _Line) -> bool:
    if line.turns.acquire(blocking=False):
        return True
    _release_connection()
    return line.turns.acquire(timeout=TIMEOUT_SECONDS)


def _release_connection() -> None:
    if not connection.in_atomic_block:
        connection.close()
