"""Two replicas of two processes each, behind PgBouncer in transaction mode."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from unittest import mock

import httpx2
import psutil
import pytest

from benchmarks.faults.deployment import deployed
from tests.support.installation import eventually
from tests.support.operators import sample, tool_call
from tests.support.programs import program

pytestmark = pytest.mark.drill

SETTINGS = {"WEB_CONCURRENCY": "2", "EMBEDDINGS_ENABLED": "false"}


class Replicas:
    def __init__(self, deployment):
        self.deployment = deployment
        self.headers = {
            "Authorization": f"Bearer {deployment.new_key('team')}",
            "Accept": "application/json, text/event-stream",
        }

    def send(self, replica, path, body=None):
        url = f"http://127.0.0.1:{self.deployment.ports[replica]}{path}"
        method = "POST" if body else "GET"
        return httpx2.request(
            method, url, json=body, headers=self.headers, timeout=120, trust_env=False
        )

    def recall(self, replica):
        return self.send(replica, "/mcp", tool_call("assemble_context", query="kiln"))

    def is_up(self, replica):
        with suppress(httpx2.TransportError):
            return self.send(replica, "/health/live").is_success

    def sql(self, statement):
        with self.deployment.as_superuser() as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def log(self):
        lines = (self.deployment.path / "web.log").read_text().split("\n")[:-1]
        return [json.loads(line) for line in lines]

    @contextmanager
    def stuck_ingest(self, replica):
        """It waits for the tenant's clock until the block ends."""
        waiting = "SELECT 1 FROM pg_locks WHERE NOT granted AND relation = 'memory_clock'::regclass"
        with (
            ThreadPoolExecutor(1) as thread,
            self.deployment.as_superuser() as connection,
            connection.transaction(),
        ):
            connection.execute("LOCK memory_clock IN SHARE MODE")
            reply = thread.submit(self.send, replica, "/api/v1/ingest", {"content": "A hot kiln."})
            eventually(lambda: self.sql(waiting))
            yield reply


@pytest.fixture(scope="module")
def replicas():
    program("pgbouncer")
    with mock.patch.dict(os.environ, SETTINGS), deployed() as deployment:
        for worker in deployment.workers:
            worker.kill()
        replicas = Replicas(deployment)
        replicas.sql("INSERT INTO accounts_plan (name, concurrent_requests) VALUES ('one', 1)")
        replicas.sql("UPDATE accounts_tenant SET plan_id = (SELECT id FROM accounts_plan)")
        eventually(lambda: replicas.is_up(0) and replicas.is_up(1))
        yield replicas


def test_metrics_add_up_over_a_replicas_processes(replicas):
    def served_by():
        return [line["pid"] for line in replicas.log() if line.get("route") == "/api/v1/explain"]

    replicas.send(1, "/api/v1/explain")
    eventually(served_by)
    first = psutil.Process(served_by()[0])
    first.suspend()  # Or the kernel may give it every connection.
    try:
        replicas.send(1, "/api/v1/explain")
    finally:
        first.resume()
    eventually(lambda: len(set(served_by())) == 2)
    text = replicas.send(1, "/metrics").text
    assert sample(text, "memory_http_requests_total", route="/api/v1/explain") == 2


def test_a_limit_holds_across_replicas_and_a_killed_ones_seat_lapses(replicas):
    with replicas.stuck_ingest(0):
        over_rest = replicas.send(1, "/api/v1/assemble_context", {"query": "kiln"})
        for refused in (over_rest, replicas.recall(1)):
            assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
            assert "Wait for another call" in refused.text
        replicas.deployment.webs[0].kill()
    assert replicas.recall(1).status_code == 429
    replicas.sql("UPDATE accounts_seat SET expires_at = expires_at - interval '20 seconds'")
    assert replicas.recall(1).json()["result"]["structuredContent"]["result"] == []


def test_a_stopping_replica_finishes_the_requests_that_it_has(replicas):
    web = replicas.deployment.webs[1]
    with replicas.stuck_ingest(1) as reply:
        web.process.terminate()
        eventually(lambda: len(web.descendants()) == 1)  # The idle process has gone.
    assert reply.result().json()["status"] == "success"
    assert web.process.wait(60) == 0
    assert replicas.sql("SELECT content FROM memory_episode") == [("A hot kiln.",)]
    assert "kiln" not in json.dumps(replicas.log())
