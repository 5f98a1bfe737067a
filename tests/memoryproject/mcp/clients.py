"""The official MCP client, and bare JSON-RPC for what that would never send."""

from contextlib import asynccontextmanager

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

MODERN = "2026-07-28"


@asynccontextmanager
async def connected(site, key, toolset="", **options):
    url, headers = f"{site}/mcp?toolset={toolset}", {"Authorization": f"Bearer {key}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=60, trust_env=False) as http,
        Client(streamable_http_client(url, http_client=http), **options) as mcp,
    ):
        yield mcp


async def result_of(mcp, tool, **arguments):
    called = await mcp.call_tool(tool, arguments)
    assert not called.is_error, called.structured_content
    return called.structured_content["result"]


async def refusal_of(mcp, tool, **arguments):
    called = await mcp.call_tool(tool, arguments)
    assert called.is_error, called.structured_content
    return called.structured_content


def request_of(key, method, params, extensions=()):
    """httpx's options for a request of revision 2026-07-28."""
    meta = {
        "io.modelcontextprotocol/protocolVersion": MODERN,
        "io.modelcontextprotocol/clientCapabilities": {"extensions": {e: {} for e in extensions}},
    }
    headers = {
        "Authorization": f"Bearer {key}",
        "Accept": "application/json, text/event-stream",
        "MCP-Protocol-Version": MODERN,
        "Mcp-Method": method,
    }
    if name := params.get("name") or params.get("taskId") or params.get("uri"):
        headers["Mcp-Name"] = name
    body = {"jsonrpc": "2.0", "id": 7, "method": method, "params": params | {"_meta": meta}}
    return {"headers": headers, "json": body, "timeout": 60, "trust_env": False}


def rpc(site, key, method, params, extensions=()):
    return httpx2.post(f"{site}/mcp", **request_of(key, method, params, extensions))
