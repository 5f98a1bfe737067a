"""A tool call skips the SDK's transport, and must be answered exactly as that would."""

import json

import anyio
import pytest
from django.test import AsyncRequestFactory
from starlette.requests import Request

from memoryproject.mcp import single_call, view

RECALL = {"name": "assemble_context", "arguments": {"query": "kiln", "asked_at": "2026-01-01"}}


def post(owner, params=RECALL, revision="2025-06-18", **fields):
    body = {"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": params} | fields
    request = AsyncRequestFactory().post("/mcp", json.dumps(body), "application/json")
    headers = {
        "Host": "localhost",
        "Authorization": f"Bearer {owner.key()}",
        "Accept": "application/json, text/event-stream",
        "MCP-Protocol-Version": revision,
    }
    for name, value in headers.items():
        request.META[f"HTTP_{name.upper().replace('-', '_')}"] = value
        request.scope["headers"].append((name.lower().encode(), value.encode()))
    return request


def tool_call(request):
    return single_call._tool_call(Request(request.scope), request.body)


@pytest.mark.parametrize("revision", ["2025-03-26", "2025-06-18", "2025-11-25"])
@pytest.mark.parametrize(
    "params",
    [
        RECALL,
        RECALL | {"arguments": {"qurey": "kiln"}},
        RECALL | {"_meta": {"progressToken": 2, "host/id": "a"}},
        RECALL | {"_meta": {"io.modelcontextprotocol/protocolVersion": "2026-07-28"}},
        RECALL | {"_meta": {"progressToken": []}},
        RECALL | {"task": {}},
        RECALL | {"name": "ingest"},
        RECALL | {"name": "no_such_tool"},
        RECALL | {"arguments": []},
        RECALL | {"arguments": {"query": json.loads("[" * 70 + "]" * 70)}},
    ],
)
def test_a_call_is_answered_as_the_transport_would(owner, monkeypatch, params, revision):
    owner.ingest("The kiln is in the barn 🏺.")
    assert tool_call(post(owner, params, revision))
    quick = anyio.run(view.mcp, post(owner, params, revision))
    monkeypatch.setattr(single_call, "_tool_call", lambda request, body: None)
    full = anyio.run(view.mcp, post(owner, params, revision))
    assert (quick.status_code, quick["Content-Type"]) == (full.status_code, full["Content-Type"])
    assert json.loads(quick.content) == json.loads(full.content)


@pytest.mark.parametrize(
    "unusual",
    [
        {"revision": "2026-07-28"},
        {"id": None},
        {"id": True},
        {"id": "\ud83d"},
        {"jsonrpc": "1.0"},
    ],
)
def test_anything_unusual_is_left_to_the_transport(owner, unusual):
    assert tool_call(post(owner, **unusual)) is None
