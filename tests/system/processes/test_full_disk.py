"""One small disk holds the data folder and the temporary files, as a laptop's does."""

import re
import shutil
import subprocess
from contextlib import contextmanager, suppress

import psycopg
import pytest

from memoryproject.datafolder.folder import DATABASE
from tests.support.installation import eventually

pytestmark = pytest.mark.drill

FULL = "The database's disk is full."
DISK_MIB = 160


@pytest.fixture
def cramped(installation):
    disk = installation.folder.path
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", f"size={DISK_MIB}m,mode=755", "tmpfs", disk]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("A tmpfs cannot be mounted here.")
    try:
        installation.env |= {"TMPDIR": str(disk), "EMBEDDINGS_ENABLED": "false"}
        installation.up()
        yield installation
    finally:
        installation.stop()
        eventually(lambda: not installation.folder.is_held("watcher"))
        subprocess.run(["umount", "--lazy", disk], check=True)


@contextmanager
def filled(disk):
    with (disk / "filler").open("wb", buffering=0) as filler:

        def fill():
            with suppress(OSError):
                while filler.write(bytes(2**20)):
                    pass

        fill()
        yield fill
    (disk / "filler").unlink()


def connect(folder):
    return psycopg.connect(**folder.address(dbname=DATABASE), autocommit=True)


def put_off_the_stop(folder):
    """Reads outlast a full disk only until PostgreSQL needs room for itself: for the next segment
    of its log, or for the file that a new connection writes after a vacuum of the catalogue."""
    vacuums = "SELECT FROM pg_stat_activity WHERE backend_type = 'autovacuum worker'"
    with connect(folder) as admin:
        admin.execute("ALTER SYSTEM SET autovacuum = off")
        admin.execute("SELECT pg_reload_conf()")
        admin.execute("SELECT pg_switch_wal()")
        admin.execute("CHECKPOINT")
        eventually(lambda: not admin.execute(vacuums).rowcount)
    connect(folder).close()


def exhaust_the_log(folder):
    """As many writes would, only sooner."""
    with connect(folder) as admin, pytest.raises(psycopg.OperationalError):
        admin.execute(
            "SELECT pg_logical_emit_message(true, 'filler', repeat('x', 1048576))"
            " FROM generate_series(1, %s)",
            [DISK_MIB],
        )


def test_a_full_disk_is_named_loses_nothing_and_is_got_over(cramped):
    def ingest(crate):
        content = " ".join(f"Slat {slat} of crate {crate} is quince wood." for slat in range(50))
        reply = cramped.call(key, "ingest", content=content, source_id=crate)
        acknowledged.update([reply["result"]] if "result" in reply else [])
        return reply

    def recall():
        return cramped.call(key, "assemble_context", query="quince")

    key = re.search(r"mem_sk_\w+", cramped.log.read_text())[0]
    disk, acknowledged = cramped.folder.path, set()
    assert ingest(0)["status"] == "success"
    put_off_the_stop(cramped.folder)

    with filled(disk) as fill:
        refusal = next(reply for reply in map(ingest, range(1, 200)) if "error" in reply)
        assert (refusal["error"], refusal["retryable"]) == (FULL, True)
        assert recall()["result"]
        upload = cramped.post("/api/v1/import", key, files={"file": ("a.txt", b"a " * 2**22)})
        assert (upload.status_code, upload.json()["error"]) == (503, "The server's disk is full.")
        for command in ("backup", "export"):
            assert "No space left" in cramped.failure(command, disk / "copy")["error"]
            assert not list(disk.glob("*copy*"))

        fill()
        exhaust_the_log(cramped.folder)
        fill()
        assert ingest("late")["error"] == FULL

    eventually(lambda: "result" in ingest("last"))
    assert recall()["result"]
    with connect(cramped.folder) as admin:
        stored = admin.execute("SELECT public_id FROM memory_episode").fetchall()
    assert {episode_id for (episode_id,) in stored} == acknowledged
    assert "SIGBUS" not in cramped.log.read_text()
