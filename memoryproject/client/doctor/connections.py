"""Checks that reach us as a host does."""

import os
import secrets
import tempfile
from typing import TextIO, cast

from accounts.errors import Unauthenticated
from memoryproject.client.doctor.findings import Finding
from memoryproject.client.hooks.address import KEY, server_url
from memoryproject.client.hooks.clients import chosen_memory
from memoryproject.client.standalone import own_command

HANDSHAKE_SECONDS = 60


def stdio() -> Finding:
    import anyio

    command = own_command()
    with tempfile.TemporaryDirectory() as nowhere, tempfile.TemporaryFile("w+") as log:
        try:
            tools = anyio.run(_list_tools, command, _without_a_store(nowhere), cast(TextIO, log))
        except Exception as error:  # The client wraps whatever happened in groups of exceptions.
            log.seek(0)
            cause = log.read().strip().rpartition("\n")[2] or type(error).__name__
            mend = f"Run `{' '.join(command)} serve` to see why; check the settings, or reinstall."
            return Finding("failed", f"The handshake over stdio failed: {cause}", mend)
    return Finding("ok", f"{' '.join(command)} answers over stdio, with {tools} tools.")


def server(tenant: str) -> Finding:
    try:
        context = chosen_memory(tenant).call("assemble_context", {"query": "doctor", "budget": 1})
    except Unauthenticated as refusal:
        return Finding("failed", str(refusal), f"Set {KEY} to a key from `memory_mcp keys create`.")
    detail = f"{server_url()} answers, and accepts the key."
    if warnings := context.get("warnings"):
        return Finding("warning", " ".join([detail, *warnings]), "Run doctor on the server.")
    return Finding("ok", detail)


async def _list_tools(command: list[str], env: dict[str, str], log: TextIO) -> int:
    import anyio
    from mcp import ClientSession, StdioServerParameters
    from mcp.client.stdio import stdio_client

    program = StdioServerParameters(command=command[0], args=[*command[1:], "serve"], env=env)
    with anyio.fail_after(HANDSHAKE_SECONDS):
        async with stdio_client(program, log) as streams, ClientSession(*streams) as session:
            await session.initialize()
            return len((await session.list_tools()).tools)


def _without_a_store(nowhere: str) -> dict[str, str]:
    """A handshake needs neither store nor models, but `serve` would migrate and download them."""
    return os.environ | {
        "DATABASE_URL": f"host={nowhere} dbname=none",
        "SECRET_KEY": secrets.token_hex(32),
        "MEMORY_MCP_API_KEY_PEPPER": secrets.token_hex(32),
        "MEMORY_DATA_DIR": nowhere,
        "MEMORY_CACHE_DIR": f"{os.devnull}/none",
        "HF_HUB_OFFLINE": "1",
        "MEMORY_INGESTION_INBOX": "",
        "MEMORY_LOG_FILE": "",
    }
