import io
import json
import os
import secrets
import stat
import subprocess
import sys
import time
import zipfile

import psycopg
import pytest
from django.conf import settings
from django.db import connection

from accounts.errors import Conflict, Invalid, Misconfigured
from memoryproject.datafolder.folder import Folder
from memoryproject.operations.framework.errors import store_is_open
from memoryproject.server import postgres, store
from memoryproject.server.backups import archive, taking
from memoryproject.server.backups.restoring import restore_store
from memoryproject.server.provisioning import provision
from tests.support import story

FOLDER = Folder(settings.DATA_DIR)
POLICY = "ALTER POLICY memory_fact_isolation ON {}"
# Run by a process that has a store of its own: one start-up, instead of one for each question.
ASK = """
import json, sys
from accounts.keys import authenticate
from accounts.tenants import owner_of, principal_of
from tests.support.cast import Caller
from tests.support import story
slug, key, snapshots = json.load(sys.stdin)
owner = owner_of(slug)
caller = Caller(owner, principal_of(owner))
answers = story.answers(caller, snapshots)
changes = caller.remember("I moved to Turin.")["changes"]
print(json.dumps([answers, len(changes), authenticate(key).tenant_id == owner.tenant_id]))
"""


@pytest.fixture
def backup(owner, tmp_path):
    owner.ingest("The kiln is hot.")
    taking.back_up(tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


def rewritten(path, change):
    with zipfile.ZipFile(path) as old:
        manifest = json.loads(old.read(archive.MANIFEST))
        change(manifest)
        with zipfile.ZipFile(file := io.BytesIO(), "w") as new:
            new.writestr(archive.MANIFEST, json.dumps(manifest))
            for name in manifest["tables"]:
                new.writestr(archive.member(name), "")
    return io.BytesIO(file.getvalue())


@pytest.mark.drill
def test_a_store_answers_the_same_after_a_trip_to_another_server_and_back(owner, installation):
    """From the embedded server to an external one, and from there to an empty data folder."""
    snapshots, key = story.live(owner), owner.key()
    first, second = installation.path / "first.zip", installation.path / "second.zip"
    taking.back_up(first)
    assert stat.S_IMODE(first.stat().st_mode) == 0o600
    with zipfile.ZipFile(first) as zipped:
        kept = json.loads(zipped.read(archive.SECRETS))
    with psycopg.connect(**FOLDER.address(), autocommit=True) as admin:
        provision(admin, role="moved", password="", database="moved")
    external = kept | {"DATABASE_URL": f"postgresql://moved@/moved?host={FOLDER.sockets}"}

    forgetful = external | {"SECRET_KEY": secrets.token_hex(32)}
    (warning,) = installation.reply("restore", first, env=forgetful)["warnings"]
    assert "SECRET_KEY" in warning
    assert not installation.reply("backup", second, env=external)["result"]["has_secrets"]
    with zipfile.ZipFile(second, "a") as zipped:
        zipped.writestr(archive.SECRETS, json.dumps(kept))
    # A store that has merely been started counts as empty.
    assert installation.reply("keys", "list")["result"] == []
    assert "warnings" not in installation.reply("restore", second)

    given = json.dumps([owner.membership.tenant.slug, key, snapshots])
    done = installation.run("shell", "--no-imports", "-c", ASK, input=given)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == [story.answers(owner, snapshots), 1, True]
    assert guards(installation.folder) == guards(FOLDER)


def guards(folder):
    postgres.attach(folder)
    try:
        with psycopg.connect(**folder.address(dbname="memory")) as admin:
            return admin.execute(
                """
                SELECT relname, relrowsecurity, relforcerowsecurity, tgname, tgenabled
                FROM pg_class LEFT JOIN pg_trigger ON tgrelid = pg_class.oid AND NOT tgisinternal
                WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace
                  AND relname !~ '^vector_index_' ORDER BY 1, 4
                """
            ).fetchall()
    finally:
        if folder != FOLDER:
            postgres.detach(folder)


def test_a_backup_has_every_row_that_a_superuser_sees(outsider, owner, tmp_path):
    for caller in (owner, outsider):
        caller.remember("Ida lives in Oslo.")
    story.usage.flush()
    taking.back_up(path := tmp_path / "backup.zip")
    with path.open("rb") as file:
        _, manifest = archive.verified(file)
    with psycopg.connect(**FOLDER.address(dbname="memory")) as admin:
        names = admin.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        counts = {
            name: admin.execute(f"SELECT count(*) FROM {name}").fetchone()[0]
            for (name,) in names.fetchall()
            if name != "django_migrations" and not name.startswith("vector_index_")  # Built again.
        }
    assert {name: table.rows for name, table in manifest.tables.items()} == counts
    assert counts["memory_claim"] >= 2


@pytest.mark.parametrize(
    ("change", "undoing"),
    [
        ("CREATE POLICY hide ON {} AS RESTRICTIVE USING (false)", "DROP POLICY hide ON {}"),
        (f"{POLICY} USING (false)", f"{POLICY} USING ({taking.OUR_POLICY})"),
        (f"{POLICY} TO postgres", f"{POLICY} TO PUBLIC"),
    ],
)
def test_a_policy_that_could_hide_rows_stops_the_backup(database, tmp_path, change, undoing):
    with connection.cursor() as cursor:
        cursor.execute(change.format("memory_fact"))
        try:
            with pytest.raises(Misconfigured, match="memory_fact"):
                taking.back_up(tmp_path / "backup.zip")
        finally:
            cursor.execute(undoing.format("memory_fact"))
    assert not list(tmp_path.iterdir())


def test_what_is_refused(owner, backup):
    whole, before = backup.read_bytes(), story.rows(owner)
    with zipfile.ZipFile(backup) as zipped:
        entry = zipped.getinfo(archive.member("memory_episode"))
    flipped = bytearray(whole)
    flipped[entry.header_offset + 50 + len(entry.filename) + entry.compress_size // 2] ^= 0xFF
    for file, refusal, cause in [
        (io.BytesIO(whole), Conflict, "not empty"),
        (io.BytesIO(whole[:-100]), Invalid, "cut off"),
        (io.BytesIO(flipped), Invalid, "damaged"),
        (io.BytesIO(b"PK\5\6" + bytes(18)), Invalid, "not a backup"),
        (story.exported(owner), Invalid, "an export"),
        (rewritten(backup, lambda m: m["migrations"].append(["memory", "9"])), Invalid, "newer"),
        (rewritten(backup, lambda m: m.update(version=2)), Invalid, "newer"),
    ]:
        with pytest.raises(refusal, match=cause):
            restore_store(file)
    assert story.rows(owner) == before
    with pytest.raises(Conflict, match="exists"):
        taking.back_up(backup)
    with pytest.raises(Invalid, match="cannot be written"):
        taking.back_up(backup.parent / "missing" / "backup.zip")


def test_an_embedded_store_is_backed_up_before_it_is_migrated(owner, tmp_path, monkeypatch):
    """The store is made to look one migration behind, and the migration only looks around."""
    owner.ingest("The kiln is hot.")
    seen = []
    monkeypatch.setattr(Folder, "backups", tmp_path)
    monkeypatch.setattr(store, "_unapplied_migrations", lambda: True)
    monkeypatch.setattr(
        "django.core.management.call_command", lambda *_, **__: seen.append([*tmp_path.iterdir()])
    )
    for year in range(2001, 2004):
        (tmp_path / f"before-migrating-{year}-{year}-applied.zip").touch()
    for _ in range(2):
        store_is_open.clear()
        store.open_store()
    assert [len(files) for files in seen] == [3, 3]
    older, _, newest = sorted(seen[1])
    assert "2002" in older.name
    with zipfile.ZipFile(newest) as zipped:
        assert b"The kiln is hot." in zipped.read(archive.member("memory_episode"))


def test_the_stores_own_backups_expire(database, tmp_path, monkeypatch):
    monkeypatch.setattr(Folder, "backups", tmp_path)
    ages = {"before-migrating-1.zip": 15, ".before-migrating-2.zip.x1": 15}
    kept = {"before-migrating-3.zip": 13, "mine.zip": 400}
    for name, days in (ages | kept).items():
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (0, time.time() - days * 86_400))
    store_is_open.clear()
    store.open_store()
    assert {path.name for path in tmp_path.iterdir()} == set(kept)


WRITING = """
import os, sys, pathlib
from memoryproject.datafolder import files
with files.creating(pathlib.Path(sys.argv[1])) as file:
    file.write(b"The door code is plum.")
    os.kill(os.getpid(), 15)
"""


def test_a_backup_or_export_that_is_terminated_leaves_no_partial_copy(tmp_path):
    ended = subprocess.run([sys.executable, "-c", WRITING, tmp_path / "memory.jsonl"])
    assert (ended.returncode, list(tmp_path.iterdir())) == (-15, [])
