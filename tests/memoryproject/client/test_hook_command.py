"""`memory_mcp hook`, run as a host runs it."""

import json
import shutil
import socket
import threading

import psycopg
import pytest

from benchmarks.client import host
from memoryproject.client.hooks import command, sockets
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


def residents(installation):
    return host.residents(installation.folder.path)


def all_is_delivered(installation):
    hooks = installation.folder.path / "hooks"
    eventually(lambda: not [*hooks.glob("*/due/*.json"), *hooks.glob("*/waiting/*.jsonl")])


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
    all_is_delivered(server)
    assert residents(server) == []  # `up` has answered.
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
    all_is_delivered(installation)
    assert rows(server, "hooked") == before
    assert not list(installation.folder.path.rglob("*.jsonl"))
    assert [path.name for path in installation.folder.path.iterdir()] == ["hooks"]

    output, _ = hook(installation, "SessionStart", env=remote | {"MEMORY_MCP_API_KEY": "old"})
    assert "doctor" in output["systemMessage"]


@pytest.fixture
def away():
    """The settings for a server that is not running."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        yield {"MEMORY_MCP_URL": url, "MEMORY_MCP_API_KEY": "key"}


def test_one_process_stays_for_the_next_hooks_and_is_replaced_if_it_stops(installation, away):
    def answered():
        assert "does not answer" in hook(installation, "SessionStart", env=away)[1]
        return set(residents(installation))

    (first,) = answered()
    assert answered() == {first}
    assert first.cwd() == "/"  # The session's folder may be deleted.
    folder = installation.folder.path / "hooks/sockets"
    assert folder.stat().st_mode & 0o077 == 0
    first.suspend()
    try:
        (second,) = answered() - {first}
    finally:
        first.kill()
    assert answered() == {second}
    away["MEMORY_VAULT"] = "/srv/notes"
    (third,) = answered() - {second}
    assert third.environ()["MEMORY_VAULT"] == "/srv/notes"
    shutil.rmtree(folder)
    eventually(lambda: not residents(installation))


def test_a_hook_is_taken_elsewhere_if_its_process_stops_before_answering(
    installation, away, monkeypatch
):
    for name, value in (away | {"MEMORY_DATA_DIR": str(installation.folder.path)}).items():
        monkeypatch.setenv(name, value)
    listening, _ = sockets.listen(sockets.groups()[-1])

    def greet_and_stop():
        with listening, listening.accept()[0] as connection:
            connection.sendall(sockets.GREETING)
            listening.close()
            connection.recv(10)

    stopping = threading.Thread(target=greet_and_stop, daemon=True)
    stopping.start()
    exchange = {"prompt": DECISION, "prompt_response": "Noted, and the schema has moved."}
    assert hook(installation, "AfterAgent", env=away, **exchange) == ({}, "")
    assert not stopping.is_alive()
    (spooled,) = installation.folder.path.glob("hooks/*/waiting/*.jsonl")
    assert DECISION in spooled.read_text()


def test_a_hook_imports_next_to_nothing(installation, away):
    imports = installation.run(
        "hook", input="{}", env=away | {"PYTHONPROFILEIMPORTTIME": "1"}
    ).stderr
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in imports.splitlines()}
    assert "memoryproject" in loaded
    assert not loaded & {"django", "httpx2", "rich", "extraction", "memory"}
    assert not loaded & {"argparse", "hashlib", "inspect", "pathlib", "tempfile", "typing"}


def test_a_hook_without_flags_has_the_parsers_defaults():
    assert command._read_flags([]) == command._read_flags([f"--timeout={command.SECONDS}"])


def test_a_server_that_never_answers_does_not_hold_the_host(installation):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        env = {"MEMORY_MCP_URL": url, "MEMORY_MCP_API_KEY": "key"}
        output, error = hook(installation, "SessionStart", "--timeout=0.5", env=env)
    assert (output, "in time" in error) == ({}, True)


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
