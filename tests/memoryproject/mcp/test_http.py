"""The real server: MCP through the official client, REST, and the guards in front of both."""

import secrets

import anyio
import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.support.installation import eventually

LIMIT = 8 * 2**20
JSON = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}


@pytest.fixture(scope="module")
def key(server):
    return server.new_key()


def over_mcp(server, key, conversation, **options):
    async def run():
        headers = {"Authorization": f"Bearer {key}"}
        async with (
            httpx2.AsyncClient(headers=headers, timeout=60, trust_env=False) as http,
            Client(streamable_http_client(f"{server.url}/mcp", http_client=http), **options) as mcp,
        ):
            await conversation(mcp)

    anyio.run(run)


@pytest.mark.parametrize(("mode", "revision"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
def test_the_official_client_uses_every_tool(server, key, mode, revision):
    async def conversation(mcp):
        async def call(tool, **arguments):
            result = await mcp.call_tool(tool, arguments)
            assert not result.is_error, result
            return result.structured_content["result"]

        assert mcp.protocol_version == revision
        episode = await call("ingest", content="Alice works at Acme.", project=mode)
        await call("extract", episode_id=episode)
        await call("resolve", entity_type="company", canonical_name="Acme")
        (item,) = await call("assemble_context", query="Alice", project=mode, compact=False)
        (explained,) = await call("explain", context_items=[item["fact_id"]])
        assert explained["quote"] == "Alice works at Acme."
        assert await call("invalidate", fact_id=item["fact_id"], reason="test") == "invalidated"
        refused = await mcp.call_tool("ingest", {"content": " "})
        assert (refused.is_error, refused.structured_content["kind"]) == (True, "Validation")

    over_mcp(server, key, conversation, mode=mode)


def test_a_read_only_key_is_offered_only_what_it_can_use(server):
    async def conversation(mcp):
        tools = (await mcp.list_tools()).tools
        names = [tool.name for tool in tools]
        assert names == ["assemble_context", "explain", "open_app", "app_command"]

    over_mcp(server, server.new_key("--read-only"), conversation)


@pytest.mark.parametrize("revision", ["2025-03-26", "2025-06-18", "2025-11-25"])
def test_earlier_revisions_are_served(server, key, revision):
    def rpc(method, params):
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        headers = JSON | {"MCP-Protocol-Version": revision}
        return server.post("/mcp", key, headers, json=request).json()["result"]

    hello = {"capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    assert rpc("initialize", hello | {"protocolVersion": revision})["protocolVersion"] == revision
    called = rpc("tools/call", {"name": "ingest", "arguments": {"content": "Hello."}})
    assert '"result":"episode:' in called["content"][0]["text"]


def test_the_worker_processes_what_is_ingested(server, key):
    server.call(key, "ingest", content="My puppy chewed the sofa.", project="pets")
    assert eventually(
        lambda: server.call(key, "assemble_context", query="dog furniture", project="pets")[
            "result"
        ]
    )


@pytest.mark.parametrize("path", ["/mcp", "/api/v1/ingest"])
def test_the_guards_answer_in_json(server, key, path):
    def kind(response):
        return response.status_code, response.json()["kind"]

    def chunks():
        yield from [b" " * 2**20] * 9

    assert kind(server.post(path, "mem_sk_wrong", json={})) == (401, "Unauthenticated")
    assert kind(server.post(path, key, {"Origin": "http://evil.example"})) == (403, "Forbidden")
    assert kind(server.post(path, key, {"Host": "evil.example"})) == (403, "Forbidden")
    assert kind(server.post(path, key, JSON, content=b" " * (LIMIT + 1))) == (413, "TooLarge")
    assert kind(server.post(path, key, JSON, content=chunks())) == (413, "TooLarge")
    assert kind(server.post(path, key, JSON, content=b"[" * 5000)) == (413, "TooLarge")
    assert server.post(path, key, JSON, content=b" " * LIMIT).status_code == 400


def test_rest_failures_have_their_status(server, key):
    missing = {"episode_id": f"episode:{secrets.token_hex(12)}"}
    assert server.post("/api/v1/extract", key, json=missing).status_code == 404
    assert server.post("/api/v1/ingest", key, json=["content"]).status_code == 400
    assert server.post("/api/v1/ingest", key, data={"content": "x"}).status_code == 415


def test_openapi_describes_the_operations(server):
    ingest = server.get("/api/v1/schema").json()["paths"]["/api/v1/ingest"]["post"]
    arguments = ingest["requestBody"]["content"]["application/json"]["schema"]["properties"]
    assert {"content", "messages"} <= arguments.keys()
    assert ingest["security"] == [{"key": []}]


def test_health_and_the_home_page_need_no_key(server):
    assert server.get("/health/live").status_code == 200
    assert server.get("/health/ready").json()["result"]["embedding model"] == "loaded"
    assert f"{server.url}/mcp" in server.get("/").text
