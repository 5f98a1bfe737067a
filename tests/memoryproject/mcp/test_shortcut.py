"""A plain recall skips the SDK, and must be answered exactly as the SDK would."""

import json

import anyio
import pytest
from django.test import AsyncRequestFactory

from memoryproject.mcp import shortcut, view

RECALL = {"name": "assemble_context", "arguments": {"query": "kiln", "asked_at": "2030-01-01"}}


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


@pytest.mark.parametrize("revision", ["2025-03-26", "2025-06-18", "2025-11-25"])
@pytest.mark.parametrize(
    "params",
    [
        RECALL,
        RECALL | {"arguments": {"qurey": "kiln"}},
        RECALL | {"_meta": {"progressToken": 2, "host/id": "a"}},
    ],
)
def test_the_shortcut_answers_as_the_sdk_does(owner, monkeypatch, params, revision):
    owner.ingest("The kiln is in the barn 🏺.")
    assert shortcut.plain_recall(post(owner, params, revision))
    quick = anyio.run(view.mcp, post(owner, params, revision))
    monkeypatch.setattr(shortcut, "LONGEST_BODY", 0)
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
        {"params": RECALL | {"_meta": {"io.modelcontextprotocol/protocolVersion": "2026-07-28"}}},
        {"params": RECALL | {"_meta": {"progressToken": []}}},
        {"params": RECALL | {"task": {}}},
        {"params": RECALL | {"name": "ingest"}},
        {"params": RECALL | {"arguments": []}},
        {"params": RECALL | {"arguments": {"query": json.loads("[" * 70 + "]" * 70)}}},
    ],
)
def test_anything_unusual_is_left_to_the_sdk(owner, unusual):
    assert shortcut.plain_recall(post(owner, **unusual)) is None
