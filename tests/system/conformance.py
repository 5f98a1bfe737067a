"""Runs the official conformance scenarios and the Inspector against a server of its own.

    python -m tests.system.conformance [WORD...]

With words, it runs only the checks whose names hold one of them.
Needs Node 22 and npm on PATH, and fetches both tools into the cache folder. It is not part of CI.
"""

import asyncio
import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from urllib.parse import urlsplit

from memoryproject.datafolder import locations
from tests.support.installation import COMMAND, Installation

PACKAGES = [
    "@modelcontextprotocol/conformance@0.2.0-alpha.12",
    "@modelcontextprotocol/inspector@2.12.0",
]
# The others call tools, prompts or resources that a server would have to add for their sake.
SCENARIOS = {
    "2025-11-25": [
        *("server-initialize", "ping", "tools-list", "resources-list", "prompts-list"),
        "dns-rebinding-protection",
    ],
    "2026-07-28": [
        *("tools-list", "resources-list", "prompts-list", "dns-rebinding-protection"),
        *("caching", "http-header-validation", "sep-2164-resource-not-found"),
    ],
}
TOOLSETS = ("default", "projects", "agents", "notes")
TOOLS = locations.cache_dir() / "conformance"


def with_key(url, key):
    """The scenarios cannot send a key, so this relay adds one and changes no other byte."""

    async def copy(reader, writer, line_end):
        with suppress(OSError):
            while chunk := await reader.read(2**16):
                writer.write(chunk.replace(b" HTTP/1.1\r\n", line_end, 1))
                await writer.drain()
        writer.close()

    async def relay(from_client, to_client):
        from_server, to_server = await asyncio.open_connection("127.0.0.1", urlsplit(url).port)
        await asyncio.gather(
            copy(from_client, to_server, f" HTTP/1.1\r\nAuthorization: Bearer {key}\r\n".encode()),
            copy(from_server, to_client, b" HTTP/1.1\r\n"),
        )

    loop = asyncio.new_event_loop()
    listener = loop.run_until_complete(asyncio.start_server(relay, "127.0.0.1", 0))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}"


def conformance_runs(server, key):
    relay = with_key(server.url, key)
    for revision, scenarios in SCENARIOS.items():
        for scenario in scenarios:
            options = ["--url", f"{relay}/mcp", "--scenario", scenario, "--spec-version", revision]
            yield f"{scenario} at {revision}", ["conformance", "server", *options], ""


def inspector_runs(server, key):
    def http(toolset):
        url = f"{server.url}/mcp?toolset={toolset}"
        return [url, "--transport", "http", "--header", f"Authorization: Bearer {key}"]

    def call(tool, *pairs):
        return ["tools/call", "--tool-name", tool, "--tool-arg", *pairs]

    folders = {"MEMORY_DATA_DIR": server.folder.path, "MEMORY_CACHE_DIR": locations.cache_dir()}
    stdio = [COMMAND, *(word for pair in folders.items() for word in ("-e", "{}={}".format(*pair)))]
    requests = [
        (call("ingest", "content=The kiln is in the barn."), "episode:"),
        (call("assemble_context", "query=kiln", "budget=3"), "The kiln is in the barn."),
        (call("open_app", "app=lifecycle"), "ui://memory/app/lifecycle/"),
        (["tools/call", "--tool-name", "open_app", "--app-info"], "ui://memory/view"),
        (["resources/read", "--uri", "ui://memory/apps"], "ingestion_review"),
        (["resources/templates/list"], "{session_id}"),
    ]
    targets = [("HTTP", http("default"), requests), ("stdio", stdio, requests)]
    targets += [
        (f"HTTP, {name}", http(name), [(["tools/list", "--strict"], "inputSchema")])
        for name in TOOLSETS
    ]
    for label, target, asked in targets:
        for request, expected in asked:
            command = ["mcp-inspector", "--cli", *target, "--method", *request]
            yield f"Inspector over {label}: {' '.join(request[:3])}", command, expected


def passes(server, name, command, expected):
    done = subprocess.run(
        [TOOLS / "node_modules" / ".bin" / command[0], *command[1:]],
        env=os.environ | {"HOME": str(server.path)},  # The Inspector keeps files there.
        cwd=server.path,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=300,
    )
    passed = done.returncode == 0 and expected in done.stdout
    tally = [line for line in done.stdout.splitlines() if line.startswith("Passed:")]
    print("pass" if passed else "FAIL", name, *tally, flush=True)
    if not passed:
        print(done.stdout, done.stderr)
    return passed


def main(chosen):
    subprocess.run(
        [
            "npm",
            "install",
            "--silent",
            "--no-audit",
            "--prefer-offline",
            "--prefix",
            TOOLS,
            *PACKAGES,
        ],
        check=True,
    )
    with Installation() as server:
        server.up()
        key = server.new_key()
        runs = [*conformance_runs(server, key), *inspector_runs(server, key)]
        runs = [run for run in runs if any(word in run[0] for word in chosen or [""])]
        outcomes = [passes(server, *run) for run in runs]
    print(json.dumps({"passed": sum(outcomes), "failed": outcomes.count(False)}))
    return not (outcomes and all(outcomes))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
