import os
import re
import shutil
import socket
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.support.installation import eventually

pytestmark = pytest.mark.drill


def postmaster(installation):
    pid_file = installation.folder.cluster / "postmaster.pid"
    return psutil.Process(int(pid_file.read_text().split()[0]))


def is_at_work(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


def metrics_folder(installation):
    family = psutil.Process(installation.process.pid).children()
    web = next(child for child in family if "memoryproject.server.web" in child.cmdline())
    locks = [Path(file.path) for file in web.open_files()]
    return next(lock.parent for lock in locks if lock.parent.name.startswith("memory-metrics-"))


def test_acknowledged_writes_survive_kills_and_the_key_is_shown_once(installation):
    def crates():
        reply = installation.call(key, "assemble_context", query="quinces", budget=20)
        return {item["source_id"] for item in reply.get("result", ())}

    installation.up()
    key = re.search(r"mem_sk_\w+", installation.log.read_text())[0]
    for name in "abcde":
        installation.call(key, "ingest", content=f"Crate {name} holds quinces.", source_id=name)

    postmaster(installation).kill()
    assert eventually(crates) == set("abcde")

    shutil.rmtree(installation.folder.sockets)
    assert installation.reply("keys", "list")["result"]
    assert eventually(crates) == set("abcde")

    abandoned = metrics_folder(installation)
    family = psutil.Process(installation.process.pid).children(recursive=True)
    servers = [one for one in family if os.getsid(one.pid) == installation.process.pid]
    installation.process.kill()
    installation.process.wait()
    eventually(lambda: not any(map(is_at_work, servers)))
    socket.create_server(("127.0.0.1", int(installation.url.rpartition(":")[2]))).close()
    installation.log.write_text("")
    installation.up()
    assert crates() == set("abcde")
    assert "mem_sk_" not in installation.log.read_text()
    assert not abandoned.exists()

    database = postmaster(installation)
    assert installation.stop() == 0
    assert not database.is_running()


def test_a_stale_pid_that_now_belongs_to_another_program_is_not_trusted(installation):
    installation.reply("keys", "list")
    eventually(lambda: not installation.folder.is_held("watcher"))
    (installation.folder.cluster / "postmaster.pid").write_text(f"{psutil.Process().pid}\n")
    assert installation.reply("keys", "list")["result"] == []

    eventually(lambda: not installation.folder.is_held("watcher"))
    (installation.folder.cluster / "PG_VERSION").write_text("17\n")
    assert "PostgreSQL 17" in installation.failure("keys", "list")["error"]


def test_a_port_in_use_is_reported(server):
    report = server.failure("up", "--port", server.url.rpartition(":")[2])
    assert "cannot listen" in report["error"]
