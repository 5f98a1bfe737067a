"""Timeouts are made short only around a wait that would otherwise never end."""

import asyncio
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress

import httpx2
import psycopg
import pytest
from django.conf import settings
from django.core.handlers.asgi import ASGIHandler
from django.db import connection, transaction
from django.test import override_settings

from accounts import timeouts
from accounts.errors import Unavailable
from benchmarks.harness.server import mcp_headers, tool_call
from memory import erasure
from memory.clock import writing
from memoryproject import tasks
from memoryproject.datafolder.folder import DATABASE, Folder
from memoryproject.mcp.route import with_mcp
from memoryproject.operations.framework.errors import translate_errors
from memoryproject.operations.jobs import jobs, runner
from memoryproject.operations.library.bulk import erase_selection
from memoryproject.server.threads import in_thread
from memoryproject.web.deadline import within_deadline
from tests.support.installation import eventually


def one(query):
    with connection.cursor() as cursor:
        cursor.execute(query)
        return cursor.fetchone()[0]


def current_timeouts():
    names = ("statement_timeout", "lock_timeout", "idle_in_transaction_session_timeout")
    return [one(f"SHOW {name}") for name in names]


@contextmanager
def locked(table, mode="ACCESS EXCLUSIVE"):
    """Yields a function that counts the queries that wait for the table."""
    waiting = f"SELECT count(*) FROM pg_locks WHERE NOT granted AND relation = '{table}'::regclass"
    with psycopg.connect(**Folder(settings.DATA_DIR).address(dbname=DATABASE)) as other:
        other.execute(f"LOCK {table} IN {mode} MODE")
        yield lambda: other.execute(waiting).fetchone()[0]


async def post(caller_key, path, body):
    transport = httpx2.ASGITransport(within_deadline(with_mcp(ASGIHandler())))
    async with httpx2.AsyncClient(transport=transport, base_url="http://localhost") as client:
        return await client.post(path, content=body, headers=mcp_headers(caller_key))


def test_every_transaction_has_timeouts_and_leaves_none_on_its_connection(owner, monkeypatch):
    with transaction.atomic():
        assert current_timeouts() == ["2min", "30s", "1min"]
        with timeouts.unhurried():
            assert current_timeouts() == ["0", "10min", "1min"]
    assert current_timeouts() == ["0", "0", "0"]

    seen, episode_id = [], owner.ingest("The kiln is hot.")
    monkeypatch.setattr(
        erasure, "leave_tombstones", lambda *_, **__: seen.extend(current_timeouts())
    )
    owner.call("erase", episode_id=episode_id, confirmed=True)
    assert seen == ["0", "10min", "1min"]

    owner.ingest("The kiln is cold.", project="pots")
    erase_selection(owner.principal, {"project": "pots", "confirmed": True})
    assert seen[3:] == seen[:3]


def test_lengthy_work_may_pause_between_statements_but_not_for_ever(owner, monkeypatch):
    @translate_errors()
    @timeouts.unhurried()
    def hang():
        with writing(owner.principal):
            own = f"SELECT FROM pg_stat_activity WHERE pid = {one('SELECT pg_backend_pid()')}"
            time.sleep(1.5)  # Longer than a transaction may be idle.
            assert other.execute(own).rowcount
            eventually(lambda: not other.execute(own).rowcount, seconds=20)

    monkeypatch.setattr(timeouts, "UNHURRIED_TIMEOUT", 1.25)
    with (
        psycopg.connect(**connection.get_connection_params(), autocommit=True) as other,
        override_settings(DATABASE_TIMEOUT_SECONDS=2),
        pytest.raises(Unavailable),
    ):
        hang()


def test_a_suspended_writer_is_undone_and_the_next_gets_through(owner):
    holding, resumed = threading.Event(), threading.Event()

    def suspended():
        with closing(connection), translate_errors(), writing(owner.principal):
            one("SELECT set_config('idle_in_transaction_session_timeout', '200ms', true)")
            holding.set()
            resumed.wait(60)
            one("SELECT 1")

    with ThreadPoolExecutor(1) as thread:
        stalled = thread.submit(suspended)
        holding.wait(60)
        owner.ingest("The kiln is hot.")
        resumed.set()
        assert isinstance(stalled.exception(), Unavailable)


def test_a_wait_for_a_lock_ends_and_costs_a_job_no_attempt(owner, monkeypatch):
    owner.ingest("The kiln is hot.")
    tenant_id = owner.principal.tenant_id
    monkeypatch.setattr(timeouts, "LOCK_TIMEOUT", 0.001)
    with locked("memory_clock", "SHARE"):
        with pytest.raises(Unavailable, match="held this memory"):
            owner.ingest("The kiln is cold.")
        runner.work(tenant_id)
    assert [(job.kind, job.attempts) for job in jobs.waiting(tenant_id)] == [("extract", 0)]


def test_a_retry_that_meets_a_lock_is_refused_and_not_stored_again(owner, monkeypatch):
    first = owner.ingest("The kiln is hot.")
    owner.ingest("The glaze is blue.")
    monkeypatch.setattr(timeouts, "LOCK_TIMEOUT", 0.001)
    # Only reading what came between needs this table, so a copy could be stored.
    with locked("memory_classification", "SHARE"), pytest.raises(Unavailable, match="held this"):
        owner.ingest("The kiln is hot.")
    assert owner.ingest("The kiln is hot.") == first


def test_a_caller_does_not_wait_for_ever_for_a_job_that_another_is_storing(owner, monkeypatch):
    episode_id = owner.ingest("The kiln is hot.")
    monkeypatch.setattr(timeouts, "LOCK_TIMEOUT", 0.001)
    with psycopg.connect(**Folder(settings.DATA_DIR).address(dbname=DATABASE)) as other:
        other.execute("SET idle_in_transaction_session_timeout = '20s'")
        rows = "SELECT FROM memoryproject_job WHERE tenant_id = %s FOR UPDATE"
        other.execute(rows, [owner.principal.tenant_id])
        with pytest.raises(Unavailable, match="held this memory"):
            owner.call("extract", episode_id=episode_id)


def test_a_writer_that_is_suspended_while_it_is_sent_a_large_result_is_ended(owner):
    owner.ingest("The kiln is hot.")
    tenant_id = owner.principal.tenant_id
    with closing(psycopg.connect(**connection.get_connection_params())) as suspended:
        suspended.pgconn.send_query(
            f"BEGIN; SET LOCAL memory.tenant = {tenant_id}; SET LOCAL statement_timeout = '1s';"
            " SELECT FROM memory_clock FOR UPDATE; SELECT repeat('x', 10000000)".encode()
        )
        state = f"SELECT wait_event FROM pg_stat_activity WHERE pid = {suspended.info.backend_pid}"
        eventually(lambda: one(state) == "ClientWrite")

        def gets_through():
            with suppress(Unavailable), override_settings(DATABASE_TIMEOUT_SECONDS=1):
                return owner.ingest("The kiln is cold.", source_id="later")
            return None

        assert not gets_through()
        eventually(gets_through, seconds=20)


def test_an_outage_ends_a_workers_task_with_one_line_in_the_log(owner, monkeypatch, caplog):
    def cut_off():
        one("SELECT pg_terminate_backend(pg_backend_pid())")

    monkeypatch.setattr(runner, "refund_interrupted", cut_off)
    with closing(connection):
        tasks.sweep()
    assert [(record.levelname, record.exc_info) for record in caplog.records] == [("WARNING", None)]


def test_a_statement_that_never_ends_is_stopped(owner):
    with (
        pytest.raises(Unavailable, match="took too long"),
        override_settings(DATABASE_TIMEOUT_SECONDS=0.2),
        translate_errors(),
        transaction.atomic(),
    ):
        one("SET LOCAL idle_in_transaction_session_timeout = 0; SELECT pg_sleep(60)")


@pytest.mark.parametrize("path", ["/mcp", "/api/v1/assemble_context"])
def test_a_recall_is_refused_at_the_deadline_and_its_query_ends(owner, path):
    key, question = owner.key(), {"query": "kiln"}
    body = tool_call("assemble_context", **question) if path == "/mcp" else json.dumps(question)
    with override_settings(REQUEST_DEADLINE_SECONDS=0.5), locked("retrieval_space") as waiting:
        response = asyncio.run(post(key, path, body))
        eventually(lambda: not waiting(), seconds=20)
    assert (response.status_code, response.json()["retryable"]) == (503, True)
    assert "within 0.5 seconds" in response.json()["error"]


def test_a_call_outside_http_has_the_deadline_too_unless_it_is_lengthy(owner):
    with override_settings(REQUEST_DEADLINE_SECONDS=0.2), locked("memory_clock") as waiting:
        with pytest.raises(Unavailable, match=r"within 0\.2 seconds"):
            asyncio.run(in_thread(lambda: owner.recall("kiln")))
        eventually(lambda: not waiting(), seconds=20)

        @timeouts.unhurried()
        def lengthy():
            return one("SELECT 'done' FROM pg_sleep(0.4)")

        assert asyncio.run(in_thread(lengthy)) == "done"


def test_extract_answers_when_it_is_done_however_long_that_takes(owner, monkeypatch):
    monkeypatch.setattr(runner, "finish", lambda *_: time.sleep(0.6) or [])
    with override_settings(REQUEST_DEADLINE_SECONDS=0.5):
        assert asyncio.run(in_thread(lambda: owner.remember("The kiln is hot.")))["facts"]


def test_a_cancelled_recall_ends_but_a_cancelled_write_is_seen_through(owner):
    async def cancel(work, waiting):
        task = asyncio.ensure_future(in_thread(work))
        await asyncio.to_thread(eventually, waiting)
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task

    with locked("memory_clock") as waiting:
        asyncio.run(cancel(lambda: owner.recall("kiln"), waiting))
        eventually(lambda: not waiting(), seconds=20)
        asyncio.run(cancel(lambda: owner.ingest("The kiln is hot."), waiting))
    assert eventually(lambda: owner.contents("kiln")) == ["The kiln is hot."]
