import json
from datetime import timedelta

import pytest
from django.db import transaction
from django.db.migrations.recorder import MigrationRecorder
from django.db.models.functions import Now

from accounts.errors import Misconfigured
from memoryproject.client.doctor import command, connections, spools, stores
from memoryproject.client.hooks.clients import chosen_memory
from memoryproject.datafolder.spool import Spool
from memoryproject.models import Job
from memoryproject.server import postgres


def states(reply):
    return {finding["check"]: finding["state"] for finding in reply["result"]}


def test_a_sound_installation_passes_every_check(server):
    found = states(server.reply("doctor"))
    assert found == dict.fromkeys(
        ["database", "migrations", "worker", "models", "mcp", "spool"], "ok"
    )


def test_a_model_that_is_not_in_the_cache_is_not_downloaded(server, tmp_path):
    database = postgres.programs().parent
    (tmp_path / database.name).symlink_to(database)
    reply = server.reply("doctor", env={"MEMORY_CACHE_DIR": str(tmp_path)})
    assert states(reply)["models"] == "warning"
    assert {path.stem for path in tmp_path.iterdir()} == {database.name}


def test_a_missing_store_is_not_created_and_a_broken_server_fails(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("MEMORY_DATA_DIR", str(tmp_path / "misspelt"))
    monkeypatch.setattr(connections, "own_command", lambda: ["sh", "-c", "echo Broken. >&2"])
    with pytest.raises(Misconfigured, match=r"mcp: .* Broken\."):
        command.main([])
    assert states(json.loads(capsys.readouterr().out))["database"] == "warning"
    assert list(tmp_path.iterdir()) == []


def test_a_server_is_checked_instead_of_the_store(server, tmp_path, monkeypatch):
    monkeypatch.setenv("MEMORY_DATA_DIR", str(tmp_path))
    monkeypatch.setenv("MEMORY_MCP_URL", server.url)
    monkeypatch.setenv("MEMORY_MCP_API_KEY", "mem_sk_old")
    with pytest.raises(Misconfigured, match="server: ") as raised:
        command.main([])
    assert "keys create" in raised.value.guidance


@pytest.mark.parametrize(
    ("pgvector", "state"),
    [(None, "failed"), ("0.7.4", "failed"), ("0.8.1", "ok"), ("0.10.0", "ok")],
)
def test_the_version_of_pgvector_is_judged(pgvector, state):
    assert stores.versions("It answers", pgvector).state == state


def test_a_migration_that_is_not_applied_is_found(database):
    with transaction.atomic():
        MigrationRecorder.Migration.objects.filter(app="memoryproject").delete()
        assert "memoryproject.0001" in stores.migrations(fix=False).detail
        transaction.set_rollback(True)


def test_stalled_and_failed_jobs_are_found_and_only_retried_when_asked(owner):
    owner.ingest("The kiln is fired on Mondays.")
    mine = Job.objects.filter(tenant_id=owner.principal.tenant_id)
    Job.objects.exclude(pk__in=mine).delete()  # Those of earlier tests would count too.
    mine.update(due_at=Now() - timedelta(hours=1))
    assert "no worker" in stores.worker(fix=False).detail
    mine.update(state=Job.State.FAILED, attempts=5, error="Out of memory.")
    finding = stores.worker(fix=False)
    assert (finding.state, "Out of memory." in finding.detail) == ("failed", True)
    assert stores.worker(fix=True).state == "ok"
    assert set(mine.values_list("state", flat=True)) == {Job.State.DONE}


def test_captures_that_wait_or_were_refused_are_found(owner, tmp_path, monkeypatch):
    monkeypatch.setenv("MEMORY_DATA_DIR", str(tmp_path))
    tenant = owner.membership.tenant.slug
    Spool.of(chosen_memory(tenant)).add(['{"content": "The kiln is new."}', '{"content": ""}'])
    assert spools.check(tenant, fix=False).detail.endswith("waiting: 2.")
    assert "another server, key or tenant: 2" in spools.check("local", fix=False).detail
    finding = spools.check(tenant, fix=True)
    assert (finding.state, "content: is blank" in finding.detail) == ("failed", True)
    assert owner.contents("kiln") == ["The kiln is new."]
