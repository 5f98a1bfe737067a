import json
import logging

import httpx2
import pytest

from memoryproject.operations.write import storing
from memoryproject.server import logs
from tests.support.installation import eventually
from tests.support.operators import sample, tool_call

MCP = {"Accept": "application/json, text/event-stream"}


@pytest.fixture
def log(tmp_path):
    """What the server writes from here on."""
    handler = logging.FileHandler(tmp_path / "log")
    handler.setFormatter(logs.Formatter(plain=False))
    logging.getLogger().addHandler(handler)
    yield lambda: [json.loads(line) for line in (tmp_path / "log").read_text().splitlines()]
    logging.getLogger().removeHandler(handler)
    handler.close()


@pytest.fixture
def http(site, owner):
    headers = MCP | {"Authorization": f"Bearer {owner.key()}"}
    with httpx2.Client(base_url=site, headers=headers, timeout=60, trust_env=False) as client:
        yield client


def lines_of(log, response):
    def lines():
        own = [each for each in log() if each.get("request_id") == response.headers["X-Request-Id"]]
        return own if own and "status" in own[-1] else None

    return eventually(lines)


def call(http, tool, **arguments):
    return http.post("/mcp", json=tool_call(tool, **arguments))


def test_a_tool_call_is_logged_without_its_content(http, log, owner):
    (line,) = lines_of(log, call(http, "ingest", content="The quokka is asleep."))
    assert (line["method"], line["route"], line["status"]) == ("POST", "/mcp", 200)
    assert (line["operation"], line["outcome"]) == ("ingest", "success")
    assert line["tenant"] == owner.principal.tenant_id
    assert "quokka" not in json.dumps(log())


def test_a_crash_is_traced_without_the_text_that_it_quotes(http, log, monkeypatch):
    def choke(content):
        raise ValueError(content)

    monkeypatch.setattr(storing, "split", choke)
    lines = lines_of(log, http.post("/api/v1/ingest", json={"content": "The quokka is asleep."}))
    assert "in choke" in lines[0]["traceback"]
    assert lines[0]["traceback"].endswith("ValueError")
    assert (lines[-1]["status"], lines[-1]["outcome"]) == (500, "Internal")
    assert "quokka" not in json.dumps(log())


def test_a_path_is_never_logged_and_only_a_sane_id_is_kept(http, log):
    given = "0123456789abcdef"
    (line,) = lines_of(log, http.get("/quokka?q=quokka", headers={"X-Request-Id": given}))
    assert (line["route"], line["request_id"]) == ("unknown", given)
    lines_of(log, http.get("/quokka", headers={"X-Request-Id": "quokka " * 3 + "!"}))
    assert "quokka" not in json.dumps(log())


def test_metrics_count_calls_results_and_jobs(http, log):
    def readings():
        text = http.get("/metrics").text
        return [
            sample(text, "memory_operation_calls_total", operation="ingest", outcome="success"),
            sample(text, "memory_operation_calls_total", operation="ingest", outcome="error"),
            sample(text, "memory_operation_results_total", operation="assemble_context"),
            sample(text, "memory_http_requests_total", route="/mcp", status="200"),
            sample(text, "memory_jobs", kind="extract", state="waiting"),
        ]

    before = readings()
    call(http, "ingest", content="The quokka is asleep.")
    call(http, "ingest", content=" ")
    lines_of(log, call(http, "assemble_context", query="quokka"))
    assert [now - then for now, then in zip(readings(), before, strict=True)] == [1, 1, 1, 3, 1]
    assert sample(http.get("/metrics").text, "memory_database_up") == 1
