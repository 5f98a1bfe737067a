import hashlib
import io
import json
from base64 import b64decode
from datetime import UTC, datetime, timedelta

import httpx2
import pytest
from django.core.management import call_command
from django.test import Client, override_settings

from accounts.errors import Conflict, Forbidden, Invalid, Unauthenticated
from accounts.models import Membership, Plan, Seat, Tenant, User
from accounts.tenants import owner_of, principal_of
from extraction import segmentation
from memory import topics
from memory.clock import last_stamp
from memory.erasure.table_policy import exported as exported_tables
from memory.export.file_format import verified_header
from memory.models import Classification
from memoryproject.operations.erasure import export as exporting
from memoryproject.operations.erasure.restore_export import restore_export
from memoryproject.operations.jobs.reprocess import reprocess
from tests.support import story
from tests.support.cast import Caller
from tests.support.story import exported, imported


def restore(caller, file):
    """The caller as a new process would find them, and the reply."""
    reply = restore_export(caller.membership, file, verified_header(file))
    membership = Membership.objects.get(pk=caller.membership.pk)
    return Caller(membership, principal_of(membership)), reply


def stranger():
    """The owner of a new tenant, who is nobody else's."""
    membership = Caller.of_new_tenant().membership
    membership.user = User.objects.create(username=membership.tenant.slug)
    membership.save()
    return Caller(membership, principal_of(membership))


def resealed(file, change):
    """As someone would who edits an export, and knows its format."""
    entries = [json.loads(line) for line in file.getvalue().splitlines()[:-1]]
    change(entries)
    body = "".join(json.dumps(entry, separators=(",", ":")) + "\n" for entry in entries).encode()
    return io.BytesIO(body + b'{"sha256":"%s"}\n' % hashlib.sha256(body).hexdigest().encode())


def first_row(entries, table):
    return next(entry["row"] for entry in entries if entry.get("table") == table)


def test_a_restored_export_answers_as_the_original_did_at_every_snapshot(
    owner, outsider, tmp_path, monkeypatch
):
    monkeypatch.setattr(exporting, "ROWS_PER_PAGE", 3)
    monkeypatch.setattr(exporting, "BYTES_PER_PAGE", 30)
    snapshots = story.live(owner)
    imported(owner, tmp_path / "a.jsonl", '{"content": "The pump hums."}')
    imported(owner, tmp_path / "secret.md", "The door code is plum.")
    owner.call("erase", source_id=str(tmp_path / "secret.md"), confirmed=True)
    file, original = exported(owner), story.rows(owner)

    copy, _ = restore(outsider, file)
    copy.catch_up()

    restored = story.rows(copy)
    for table in exported_tables():
        assert len(restored[table._meta.label]) == len(original[table._meta.label])
    expected = story.answers(owner, snapshots)
    assert {item["status"] for items in expected for item in items} == {
        "current",
        "past",
        "conflicting",
    }
    assert story.answers(copy, snapshots) == expected
    facts = [item["fact_id"] for item in expected[-5] + expected[-4]]
    assert copy.call("explain", context_items=facts) == owner.call("explain", context_items=facts)
    assert copy.call("list_proposals") == owner.call("list_proposals")
    for name in ("secret.md", "a.jsonl"):
        assert imported(copy, tmp_path / name)["result"]["episodes"] == 0


def test_life_goes_on_after_a_restore_under_a_new_account(database):
    original = stranger()
    first = original.remember("I live in Lyon.", t_ref="2021-01-01")["episode_id"]
    original.ingest("I work at Northwind.", t_ref="2021-01-01")
    file = exported(original)
    _, reply = restore(stranger(), file)
    assert "another identity" in reply["warnings"][0]
    original.membership.user.delete()

    copy, reply = restore(stranger(), file)
    assert "warnings" not in reply
    assert copy.ingest("I live in Lyon.", t_ref="2021-01-01") == first
    copy.catch_up()
    changes = copy.remember("I moved to Oslo. I joined Contoso.", t_ref="2024-01-01")["changes"]
    assert len(changes) == 2


def test_an_export_is_of_one_moment(owner, outsider):
    owner.remember("Ida lives in Oslo.", t_ref="2020-01-01")
    chunks = exporting.export(owner.principal)
    owner.remember("Ida lives in Bergen.", t_ref="2021-01-01")
    owner.recall("Bergen")
    story.usage.flush()
    copy, _ = restore(outsider, io.BytesIO(b"".join(chunks)))
    assert [(i["content"], i["status"]) for i in copy.recall("Ida")] == [
        ("Ida lives in Oslo.", "current")
    ]


def test_an_erasure_meanwhile_spoils_it(owner):
    episode_id = owner.ingest("Ida lives in Oslo.")
    chunks = exporting.export(owner.principal)
    owner.call("erase", episode_id=episode_id, confirmed=True)
    with pytest.raises(Conflict, match="erased"):
        list(chunks)


def test_the_clock_moves_past_the_export(owner, outsider):
    owner.ingest("Ida lives in Oslo.")
    ahead = datetime.now(UTC) + timedelta(hours=1)
    file = resealed(exported(owner), lambda entries: entries[0].update(known_at=ahead.isoformat()))
    copy, _ = restore(outsider, file)
    with copy.scope():
        assert last_stamp(copy.principal) > ahead


def test_a_damaged_or_doctored_export_is_refused_whole(owner, outsider):
    owner.remember("Ida lives in Oslo.")
    file = exported(owner)
    whole = file.getvalue()
    lines = whole.splitlines(keepends=True)
    space = {"id": 1, "key": 1, "dimension": 3, "is_active": True, "recipe": {"model": "other"}}

    def edited(table, **changes):
        return resealed(file, lambda entries: first_row(entries, table).update(changes))

    def headed(**changes):
        return resealed(file, lambda entries: entries[0].update(changes))

    for spoiled, cause in [
        (io.BytesIO(whole[: len(whole) // 2]), "cut off"),
        (io.BytesIO(b"".join(lines[:-1])), "cut off"),
        (io.BytesIO(lines[0]), "cut off"),
        (io.BytesIO(whole + whole), "checksum"),
        (io.BytesIO(b"".join(lines[:2] + lines[3:])), "checksum"),
        (io.BytesIO(whole.replace(b"Oslo", b"Oslp")), "checksum"),
        (io.BytesIO(b""), "not an export"),
        (headed(version=2), "version 2"),
        (headed(id_key="short"), "header"),
        (headed(time_zone="../etc"), "time zone"),
        (headed(known_at="2999-01-01T00:00:00Z"), "future"),
        (edited("memory.fact", episode_id=0), "does not fit"),
        (edited("memory.fact", text="\0"), "does not fit"),
        (edited("memory.fact", tenant_id=owner.principal.tenant_id), "a column"),
        (edited("memory.fact", known_from="2999-01-01T00:00:00Z"), "after it was made"),
        (resealed(file, lambda entries: entries.append([1])), "not a row"),
        (resealed(file, lambda e: e.append({"table": "retrieval.space", "row": space})), "space"),
    ]:
        with pytest.raises(Invalid, match=cause):
            restore(outsider, spoiled)
        assert not any(story.rows(outsider).values())
    assert b"retrieval.space" not in whole


def test_only_an_empty_tenant_is_restored_into(owner):
    owner.ingest("Ida lives in Oslo.")
    file = exported(owner)
    with pytest.raises(Conflict, match="not empty"):
        restore(owner, file)
    owner.call("erase", everything=True, confirmed=True)
    assert restore(owner, file)[0].contents("Ida") == ["Ida lives in Oslo."]


def test_import_refuses_an_export(owner, outsider, tmp_path):
    owner.ingest("Ida lives in Oslo.")
    reply = imported(outsider, tmp_path / "notes.txt", exported(owner).getvalue().decode())
    assert "restore --export" in reply["result"]["problems"][0]["error"]
    assert reply["result"]["episodes"] == 0


def test_only_an_owner_without_limits_exports(owner):
    for limits in ({"projects": frozenset("a")}, {"tags": frozenset()}, {"author": "0" * 32}):
        with pytest.raises(Forbidden):
            exporting.export(owner.but(**limits).principal)


def test_the_route_streams_it(server):
    key = server.new_key()
    server.call(key, "ingest", content="Ida lives in Oslo.")
    response = httpx2.get(
        f"{server.url}/api/v1/export", headers={"Authorization": f"Bearer {key}"}, trust_env=False
    )
    assert response.headers["Transfer-Encoding"] == "chunked"
    assert verified_header(io.BytesIO(response.content)).version == 1
    assert "Ida lives in Oslo." in response.text


def test_a_restored_tenant_can_be_reprocessed(owner, outsider):
    with override_settings(CLAIM_ROLLOUT_STAGE="disabled"):
        owner.remember("Ida lives in Oslo.", t_ref="2020-01-01")
        owner.remember("Ida lives in Bergen.", t_ref="2021-01-01")
    copy, _ = restore(outsider, exported(owner))
    assert {item["status"] for item in copy.recall("Ida")} == {"current"}
    reprocess(copy.principal, {})
    assert {item["status"] for item in copy.recall("Ida")} == {"current", "past"}


def test_a_download_holds_a_seat_and_ends_with_its_access(owner):
    owner.ingest("Ida lives in Oslo.")
    tenant = Tenant.objects.filter(pk=owner.principal.tenant_id)
    tenant.update(plan=Plan.objects.create(name=tenant.get().slug, concurrent_requests=1))
    client = Client(headers={"Authorization": f"Bearer {owner.key()}", "Host": "localhost"})

    def begun():
        chunks = client.get("/api/v1/export").streaming_content
        assert next(chunks).startswith(b'{"format"')
        return chunks

    chunks = begun()
    assert client.get("/api/v1/export").status_code == 429
    tenant.update(state=Tenant.State.SUSPENDED)
    with pytest.raises(Forbidden, match="suspended"):
        next(chunks)
    tenant.update(state=Tenant.State.ACTIVE)
    chunks = begun()
    owner.membership.keys.update(revoked_at=datetime.now(UTC))
    with pytest.raises(Unauthenticated):
        next(chunks)
    assert not Seat.objects.filter(tenant=owner.principal.tenant_id).exists()


def test_the_command_restores_into_a_new_tenant_and_embeds(owner, tmp_path, capsys):
    owner.ingest("My puppy chewed the sofa.")
    path, slug = tmp_path / "memory.jsonl", f"{owner.membership.tenant.slug}-copy"
    call_command("export", path, "--tenant", owner.membership.tenant.slug)
    call_command("restore", path, "--export", "--tenant", slug)
    assert json.loads(capsys.readouterr().out.splitlines()[-1])["status"] == "success"
    restored = owner_of(slug)
    (item,) = Caller(restored, principal_of(restored)).recall("dog furniture", compact=False)
    assert (item["content"], item["retrieval_tier"]) == ("My puppy chewed the sofa.", "semantic")


def test_a_restored_memory_keeps_what_was_reinstated_or_redated(owner):
    oslo = owner.remember("Dana lives in Oslo.", t_ref="2020-01-01")["facts"][0]["fact_id"]
    owner.remember("Dana lives in Graz.", t_ref="2021-01-01")
    owner.call("invalidate", fact_id=oslo, reason="She left.")
    owner.call("reinstate", fact_id=oslo, reason="She has two homes.")
    owner.call("change_end", fact_id=oslo, t_invalid="2100-01-01")
    restored, _ = restore(stranger(), exported(owner))
    reprocess(restored.principal, {})
    restored.catch_up()
    (explained,) = restored.call("explain", context_items=[oslo])["result"]
    assert (explained["status"], explained["t_invalid"]) == ("current", "2100-01-01T00:00:00Z")


def test_an_old_exports_list_comes_back_without_its_conflicts(owner, tmp_path, monkeypatch):
    def as_released(entries):
        for entry in entries:
            entry.get("row", {}).pop("is_listed", None)

    with monkeypatch.context() as released:
        released.setattr(segmentation, "lists_among", lambda tables: [False] * len(tables))
        imported(owner, tmp_path / "orders.csv", "Customer,Price\nAcme,400\nAcme,20\nBirch,35\n")
    assert owner.call("list_proposals")["result"]
    copy, _ = restore(stranger(), resealed(exported(owner), as_released))
    copy.catch_up()
    assert copy.call("list_proposals")["result"] == []
    assert {item["status"] for item in copy.recall("Acme")} == {"current"}


def test_a_topic_is_exported_in_base64_and_restored_to_the_byte(owner, outsider):
    owner.remember("I live in Lyon.")
    file = exported(owner)
    row = first_row(map(json.loads, file.getvalue().splitlines()), "memory.classification")
    topic = b64decode(row["topic"], validate=True)
    assert len(topic) == topics.WIDTH
    for caller in (owner, restore(outsider, file)[0]):
        with caller.scope():
            assert Classification.objects.get().topic == topic


@pytest.mark.parametrize("end", ["never", "late", "before it began"])
def test_an_export_whose_versions_do_not_follow_each_other_is_refused(owner, outsider, end):
    (fact,) = owner.remember("The ferry runs hourly.")["facts"]
    owner.call("invalidate", fact_id=fact["fact_id"], reason="new timetable")
    owner.ingest("The kiln is hot.")

    def move_end(entries):
        ends = {"never": None, "late": entries[0]["known_at"], "before it began": "2001-01-01Z"}
        first_row(entries, "memory.factversion")["known_to"] = ends[end]

    with pytest.raises(Invalid, match=r"a row of memory\.factversion"):
        restore(outsider, resealed(exported(owner), move_end))
