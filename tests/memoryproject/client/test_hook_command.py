"""`memory_mcp hook`, run as a host runs it."""

import json
import socket

import psutil
import psycopg
import pytest

from memoryproject.datafolder.folder import DATABASE
from tests.support import histories
from tests.support.histories import DECISION
from tests.support.installation import eventually

TABLES = ("memory_source", "memory_episode", "memory_fact", "memory_factversion")


def hook(installation, name, *flags, env=None, **fields):
    sent = json.dumps({"hook_event_name": name, "cwd": "/home/ada/shop"} | fields)
    done = installation.run("hook", "--timeout", "120", *flags, input=sent, env=env)
    assert done.returncode == 0
    return json.loads(done.stdout or "{}"), done.stderr


def errands_end(installation):
    def is_errand(process):
        info = process.info
        is_ours = info["cwd"] == str(installation.path)
        return is_ours and "memoryproject.client.hooks.process" in (info["cmdline"] or [])

    eventually(lambda: not any(map(is_errand, psutil.process_iter(["cwd", "cmdline"]))))


def rows(server, tenant):
    with psycopg.connect(**server.folder.address(dbname=DATABASE)) as database:
        mine = "tenant_id = (SELECT id FROM accounts_tenant WHERE slug = %s)"
        return [
            database.execute(f"SELECT count(*) FROM {table} WHERE {mine}", [tenant]).fetchone()[0]
            for table in TABLES
        ]


@pytest.fixture(scope="module")
def key(server):
    return server.reply("keys", "create", "--tenant", "hooked")["result"]["key"]


def test_a_decision_captured_at_stop_is_injected_at_the_next_start(
    server, key, installation, tmp_path
):
    transcript = tmp_path / "s1.jsonl"
    transcript.write_text(histories.claude_code())
    first = {"session_id": "s1", "transcript_path": str(transcript)}
    assert hook(server, "Stop", "--tenant=hooked", **first) == ({}, "")
    output, _ = hook(server, "SessionStart", "--tenant=hooked", session_id="s2")
    assert DECISION in output["hookSpecificOutput"]["additionalContext"]
    errands_end(server)
    before = rows(server, "hooked")
    assert before[1] == 2

    # From another machine, which has no record of what was sent, and no store.
    remote = {"MEMORY_MCP_URL": server.url, "MEMORY_MCP_API_KEY": key}
    for name in ("PreCompact", "SessionEnd"):
        assert hook(installation, name, env=remote, **first) == ({}, "")
    asked = {"session_id": "s3", "prompt": "Where did we decide to keep invoices?", "env": remote}
    output, _ = hook(installation, "UserPromptSubmit", **asked)
    assert DECISION in output["hookSpecificOutput"]["additionalContext"]
    assert hook(installation, "UserPromptSubmit", **asked) == ({}, "")
    errands_end(installation)
    assert rows(server, "hooked") == before
    assert not list(installation.folder.path.rglob("*.jsonl"))
    assert [path.name for path in installation.folder.path.iterdir()] == ["hooks"]

    output, _ = hook(installation, "SessionStart", env=remote | {"MEMORY_MCP_API_KEY": "old"})
    assert "doctor" in output["systemMessage"]
    errands_end(installation)


def test_a_server_that_never_answers_does_not_hold_the_host(installation):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        env = {"MEMORY_MCP_URL": url, "MEMORY_MCP_API_KEY": "key"}
        output, error = hook(installation, "SessionStart", "--timeout=0.5", env=env)
    assert (output, "in time" in error) == ({}, True)
    errands_end(installation)


@pytest.mark.parametrize(
    ("flags", "sent", "env", "names"),
    [
        (["--nope"], "{}", {}, "--nope"),
        ([], "\x00[garbage", {}, "stdin"),
        ([], '{"hook_event_name": "Stop"}', {"MEMORY_MCP_URL": "nonsense"}, "MEMORY_MCP_URL"),
        ([], '{"hook_event_name": "Stop"}', {"MEMORY_DATA_DIR": "/dev/null/x"}, "MEMORY_DATA_DIR"),
    ],
)
def test_whatever_is_wrong_it_says_so_and_exits_0(installation, flags, sent, env, names):
    done = installation.run("hook", "--timeout=120", *flags, input=sent, env=env)
    assert (done.returncode, done.stdout) == (0, "")
    assert names in " ".join(map(str, json.loads(done.stderr).values()))
