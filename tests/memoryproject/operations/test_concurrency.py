"""One tenant's load, and what it leaves for the others."""

from contextlib import ExitStack, suppress
from unittest.mock import AsyncMock

import anyio
import httpx2
import pytest
from django.db import connection
from django.test import override_settings

from accounts.errors import Unavailable
from memoryproject import tasks
from memoryproject.operations.framework import concurrency
from memoryproject.operations.jobs import jobs
from memoryproject.web import overload
from tests.support.installation import eventually
from tests.support.operators import calls_in_progress, meanwhile


def connections_open():
    with connection.cursor() as cursor:
        cursor.execute("SELECT count(*) FROM pg_stat_activity WHERE application_name = 'in line'")
        return cursor.fetchone()[0]


def test_waiting_writers_hold_no_connection_and_are_bounded(owner, outsider, monkeypatch):
    monkeypatch.setattr(concurrency, "WRITERS_IN_LINE", concurrency.WRITERS_AT_WORK + 3)

    def write(number):
        connection.cursor().execute("SET application_name = 'in line'")
        owner.ingest(f"Crate {number} is full.")

    waiters = meanwhile(*[lambda number=number: write(number) for number in range(3)])
    with ExitStack() as at_last, calls_in_progress(owner, concurrency.WRITERS_AT_WORK, writes=True):
        at_last.enter_context(waiters)
        line = concurrency._lines[owner.principal.tenant_id]
        eventually(lambda: line.length == concurrency.WRITERS_IN_LINE and not connections_open())
        with pytest.raises(Unavailable, match="writes are waiting"):
            owner.ingest("One crate too many.")
        assert owner.recall("crate") == []
        assert outsider.ingest("The shed is green.")
    assert len(owner.recall("crate")) == 3
    assert owner.principal.tenant_id not in concurrency._lines


def test_a_backlog_does_not_starve_another_tenant(owner, outsider, monkeypatch):
    ours = [owner.principal.tenant_id, outsider.principal.tenant_id]
    everyones = jobs.due
    monkeypatch.setattr(jobs, "due", lambda: everyones().filter(tenant_id__in=ours))
    monkeypatch.setattr(jobs, "JOBS_PER_BATCH", 1)
    for number in range(5):
        owner.ingest(f"Crate {number} is full.")
    outsider.ingest("The shed is green.")
    tasks.work()
    tasks.work()
    pending = [jobs.pending_episodes(caller.principal) for caller in (owner, outsider)]
    assert pending == [4, 0]


def crowded(sizes, latecomers):
    """The latecomers' statuses while requests of these sizes are held, and after they end."""

    async def run():
        arrived, leave = anyio.Semaphore(0), anyio.Event()

        async def application(scope, receive, send):
            while (message := await receive()).get("more_body"):
                pass
            if message["type"] == "http.disconnect":
                return
            if scope["path"] == "/held":
                arrived.release()
                await leave.wait()
            await send({"type": "http.response.start", "status": 200})
            await send({"type": "http.response.body"})

        transport = httpx2.ASGITransport(overload.shed_load(application))
        async with httpx2.AsyncClient(transport=transport, base_url="http://localhost") as http:

            async def statuses():
                replies = [await http.post(path, content=b"x" * size) for path, size in latecomers]
                assert all("Retry-After" in each.headers for each in replies if each.is_error)
                return [each.status_code for each in replies]

            async with anyio.create_task_group() as crowd:
                for size in sizes:
                    crowd.start_soon(lambda size=size: http.post("/held", content=b"x" * size))
                    with anyio.fail_after(60):
                        await arrived.acquire()
                during = await statuses()
                leave.set()
            return during, await statuses()

    return anyio.run(run)


@override_settings(REQUEST_LIMIT=3)
def test_a_full_process_refuses_and_recovers():
    latecomers = [("/mcp", 10), ("/health/live", 0)]
    assert crowded([10] * 2, latecomers) == ([200, 200], [200, 200])
    assert crowded([10] * 3, latecomers) == ([503, 200], [200, 200])


@override_settings(DATA_UPLOAD_MAX_MEMORY_SIZE=100_000)
def test_large_bodies_share_a_budget_that_small_ones_need_not():
    crowd = [100_000] * overload.LARGEST_BODIES_AT_ONCE
    assert crowded(crowd, [("/mcp", 100_000), ("/mcp", 500)]) == ([503, 200], [200, 200])


@override_settings(POOL_SIZE=2)
def test_requests_start_a_few_at_a_time(monkeypatch):
    monkeypatch.setattr(overload, "LONGEST_TURN_SECONDS", 3600)
    started, leave, send = [], anyio.Event(), AsyncMock()

    async def application(scope, receive, send):
        started.append(scope["path"])
        if scope["path"] == "/stream":
            await send({"type": "http.response.start"})
        await leave.wait()

    async def run():
        guarded = overload.shed_load(application)
        async with anyio.create_task_group() as crowd:
            for path in ("/stream", "/1", "/2", "/3", "/health/ready"):
                crowd.start_soon(guarded, {"path": path, "method": "GET"}, None, send)
                await anyio.wait_all_tasks_blocked()
            assert started == ["/stream", "/1", "/2", "/health/ready"]
            leave.set()

    anyio.run(run)
    assert started[-1] == "/3"


@override_settings(POOL_SIZE=1)
def test_a_slow_request_gives_up_its_turn(monkeypatch):
    monkeypatch.setattr(overload, "LONGEST_TURN_SECONDS", 0.01)
    assert crowded([10] * 3, [("/mcp", 10)]) == ([200], [200])


def test_one_tenants_uploads_leave_a_place_for_another(database, monkeypatch):
    monkeypatch.setattr(concurrency, "TIMEOUT_SECONDS", 0)

    def is_let_in(tenant_id):
        with suppress(Unavailable), concurrency.uploading(tenant_id):
            return True
        return False

    with concurrency.uploading(1):
        assert (is_let_in(1), is_let_in(2)) == (False, True)
        with concurrency.uploading(2):
            assert not is_let_in(3)
    assert is_let_in(1)
