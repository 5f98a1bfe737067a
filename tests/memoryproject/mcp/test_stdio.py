import json
import socket
import subprocess
import sys

import anyio
import psycopg
import pytest
from mcp import Client, StdioServerParameters

from memoryproject.datafolder.folder import DATABASE
from tests.support.installation import COMMAND, eventually

HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "test", "version": "1"},
}
# The server, with a library that prints from Python and from C while a tool runs.
NOISY = """
import os, sentencex
from memoryproject.cli import main
real = sentencex.get_sentence_boundaries
def noisy(*arguments):
    print("noise from Python")
    os.write(1, b"noise from C\\n")
    return real(*arguments)
sentencex.get_sentence_boundaries = noisy
main()
"""


def start(command, env):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(command, env=env, text=True, **pipes)


def tell(process, method, params, **rest):
    message = {"jsonrpc": "2.0", "method": method, "params": params, **rest}
    print(json.dumps(message), file=process.stdin, flush=True)


def ask(process, method, params):
    tell(process, method, params, id=1)
    return json.loads(process.stdout.readline())["result"]


@pytest.mark.drill
def test_two_servers_share_a_new_data_folder_and_finish_their_own_work(installation):
    (installation.path / "pets/.git").mkdir(parents=True)

    def client(*flags, **options):
        parameters = StdioServerParameters(command=COMMAND, args=list(flags), env=installation.env)
        parameters.cwd = installation.path / "pets"
        return Client(parameters, **options)

    async def run():
        async with (
            client() as writer,
            client("--read-only", "--project", "pets", mode="legacy") as reader,
        ):
            await writer.call_tool("ingest", {"content": "My puppy chewed the sofa."})
            with anyio.fail_after(120):
                while True:
                    found = await reader.call_tool("assemble_context", {"query": "dog furniture"})
                    if found.structured_content["status"] == "success":
                        break
                    await anyio.sleep(0.2)
            assert found.structured_content["result"][0]["project"] == "pets"
            refused = await reader.call_tool("ingest", {"content": "Hello."})
            assert refused.structured_content["kind"] == "Forbidden"

    anyio.run(run)


@pytest.mark.drill
def test_a_query_ends_when_its_client_cancels_or_leaves(installation):
    recall = {"name": "assemble_context", "arguments": {"query": "kiln"}}
    held = "SELECT FROM pg_locks WHERE NOT granted AND relation = 'memory_clock'::regclass"
    with start([COMMAND], installation.env) as process:
        ask(process, "initialize", HELLO)
        ask(process, "tools/call", recall)
        with psycopg.connect(**installation.folder.address(dbname=DATABASE)) as other:
            other.execute("LOCK memory_clock")
            for number, give_up in (
                (2, lambda: tell(process, "notifications/cancelled", {"requestId": 2})),
                (3, process.stdin.close),
            ):
                tell(process, "tools/call", recall, id=number)
                eventually(lambda: other.execute(held).rowcount)
                give_up()
                eventually(lambda: not other.execute(held).rowcount, seconds=20)
            assert process.wait(20) == 0


def test_stdout_carries_only_frames(server):
    with start([sys.executable, "-c", NOISY], server.env) as process:
        ask(process, "initialize", HELLO)
        called = ask(process, "tools/call", {"name": "ingest", "arguments": {"content": "Hi."}})
        rest, errors = process.communicate(timeout=120)
    assert called["structuredContent"]["status"] == "success"
    assert (rest, process.returncode) == ("", 0)
    assert "noise from Python" in errors
    assert "noise from C" in errors


def test_the_handshake_waits_for_neither_a_download_nor_the_database(installation):
    installation.folder.path.mkdir()
    with socket.create_server(("127.0.0.1", 0)) as silent_hub, installation.folder.lock("start"):
        env = installation.env | {
            "HF_ENDPOINT": f"http://127.0.0.1:{silent_hub.getsockname()[1]}",
            "MEMORY_CACHE_DIR": str(installation.path / "empty"),
        }
        with start([COMMAND], env) as process:
            assert ask(process, "initialize", HELLO)["serverInfo"]["name"] == "memory_mcp"
            assert ask(process, "tools/list", {})["tools"]
            process.kill()
