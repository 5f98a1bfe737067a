"""One tenant's end users, each with a memory of their own."""

import io
from datetime import UTC

import pytest
from django.db.models import Q

from accounts.errors import Conflict, Forbidden, Invalid, NotFound, QuotaExceeded
from accounts.keys import authenticate
from accounts.models import AuditEntry, Plan, Tenant
from memory.export.file_format import verified_header
from memory.models import Episode
from memoryproject import tasks
from memoryproject.operations.accounts.keys import KeyLimits
from memoryproject.operations.erasure.restore_export import restore_export
from memoryproject.operations.framework import quotas
from memoryproject.operations.jobs import jobs
from memoryproject.operations.operator.tenants import set_plan
from memoryproject.operations.write.extraction_tasks import poll_extraction, start_extraction
from tests.support.browser import client_of
from tests.support.cast import Caller
from tests.support.operators import new_operator


def with_key(owner, **limits):
    return Caller(owner.membership, authenticate(owner.key(**limits)))


def end_users(owner):
    return set(Tenant.objects.filter(parent=owner.membership.tenant).values_list("user_id"))


def statuses(caller, query, **arguments):
    return {item["content"]: item["status"] for item in caller.recall(query, **arguments)}


def test_one_users_move_does_not_retire_anothers_home(owner):
    owner.remember("I live in Lisbon.", user_id="ann", t_ref="2025-01-01")
    owner.remember("I live in Oslo.", user_id="bo", t_ref="2025-02-01")
    owner.remember("I live in Quito.", t_ref="2025-02-15")
    # Another member's key speaks for the same person.
    owner.but(author="teammate").remember("I live in Kyoto.", user_id="bo", t_ref="2025-03-01")

    assert statuses(owner, "Where do I live?", user_id="ann") == {"I live in Lisbon.": "current"}
    assert statuses(owner, "Where do I live?") == {"I live in Quito.": "current"}
    assert statuses(owner, "Where do I live?", user_id="bo", view_mode="timeline") == {
        "I live in Oslo.": "past",
        "I live in Kyoto.": "current",
    }


def test_what_others_store_changes_nothing_in_a_users_reply(owner):
    for text in ("Mira Voss keeps bees in Tartu.", "The hives winter in a barn.", "I like tea."):
        owner.remember(text, user_id="ann", t_ref="2025-01-01")

    def replies():
        asked = {"user_id": "ann", "compact": False, "asked_at": "2025-06-01"}
        return [
            owner.call("assemble_context", query="Who keeps bees?", view_mode=view, **asked)
            for view in (None, "facets", "map")
        ]

    before = replies()
    for user_id in ("bo", None):
        owner.remember("Mira Voss sells bees. Bees, bees and Otto Lind.", user_id=user_id)
        owner.ingest("Nobody has read about these bees yet.", user_id=user_id)
        owner.call(
            "resolve", entity_type="person", canonical_name="Mira Voss", aliases=["Queen"],
            user_id=user_id,
        )  # fmt: skip

    assert before[0]["result"]
    assert replies() == before


def test_a_bound_key_acts_only_as_its_user(owner):
    owner.ingest("The owner's kettle is red.")
    theirs = owner.remember("Bo's kettle is blue.", user_id="bo")["facts"][0]["fact_id"]
    ann = with_key(owner, user_id="ann")

    assert ann.contents("kettle") == []
    ann.ingest("Ann's kettle is green.")
    assert ann.contents("kettle") == owner.contents("kettle", user_id="ann")
    assert ann.contents("kettle", user_id="ann") == ["Ann's kettle is green."]
    with pytest.raises(Forbidden, match="bound to another"):
        ann.recall("kettle", user_id="bo")
    with pytest.raises(NotFound):
        ann.call("invalidate", fact_id=theirs, reason="Not hers.")

    assert ann.call("erase", everything=True, confirmed=True)["result"]["episodes"] == 1
    assert owner.contents("kettle") == ["The owner's kettle is red."]
    assert owner.contents("kettle", user_id="bo") == ["Bo's kettle is blue."]


def test_ids_that_redaction_or_trimming_would_join_are_different_users(owner):
    names = ["ghp_" + "a1B2" * 9, "ghp_" + "c3D4" * 9, "ann", "ann ", "Ann", 7]
    for number, user_id in enumerate(names):
        owner.ingest(f"Locker {number}.", user_id=user_id)

    for number, user_id in enumerate(names):
        assert owner.contents("locker", user_id=str(user_id)) == [f"Locker {number}."]
    for user_id in (" ", "a\0", True, 1.5):
        with pytest.raises(Invalid, match="user_id"):
            owner.ingest("Locker.", user_id=user_id)


def test_reading_leaves_no_trace_of_an_unknown_user(owner):
    for view in (None, "wake_up", "facets", "map"):
        assert owner.recall("anything", user_id="ghost", view_mode=view) == []
    with pytest.raises(NotFound, match="nothing is stored"):
        owner.call("erase", user_id="ghost", confirmed=True)

    assert end_users(owner) == set()


def test_erasing_a_user_takes_all_they_have_and_their_id(owner):
    ann = owner.for_user("ann")
    ann.remember("Mira Voss keeps bees.")
    owner.ingest("Bo keeps goats.", user_id="bo")

    assert owner.call("erase", user_id="ann", dry_run=True)["result"]["episodes"] == 1
    owner.call("erase", user_id="ann", confirmed=True)

    with ann.scope():
        assert not Episode.objects.exists()
    assert end_users(owner) == {("",), ("bo",)}
    assert AuditEntry.objects.filter(
        tenant_id=owner.principal.tenant_id, action="erase.user", actor=owner.principal.author
    ).exists()
    with pytest.raises(Forbidden):
        ann.ingest("A write that was still on its way.")
    owner.ingest("Mira Voss keeps bees.", user_id="ann")
    assert owner.contents("bees", user_id="ann") == ["Mira Voss keeps bees."]

    assert owner.call("erase", everything=True, confirmed=True)["result"]["episodes"] == 2
    assert end_users(owner) == {("",)}


def test_end_users_share_their_tenants_plan(owner):
    tenant = owner.membership.tenant
    owner.ingest("Stored before there was a plan.", user_id="ann")
    own = owner.ingest("The owner's own.")
    set_plan(
        new_operator().membership.user, tenant, Plan.objects.create(name=tenant.slug, episodes=3)
    )
    planned = with_key(owner)
    planned.ingest("Bo's first.", user_id="bo")

    with pytest.raises(QuotaExceeded):
        planned.ingest("One too many.", user_id="cy")
    assert {row["limit"]: row["used"] for row in quotas.usage(tenant.pk)}["episodes"] == 3

    planned.call("erase", user_id="ann", confirmed=True)
    planned.call("erase", episode_id=own, confirmed=True)
    planned.ingest("There is room.", user_id="cy")
    planned.ingest("For two.", user_id="cy")


def exported(caller, **query):
    headers = {"Authorization": f"Bearer {caller.key()}"}
    response = client_of().get("/api/v1/export", query, headers=headers)
    return b"".join(response) if response.status_code == 200 else response.json()["error"]


def restore(caller, export):
    file = io.BytesIO(export)
    return restore_export(caller.membership, file, verified_header(file))["result"]


def test_a_tenants_export_has_its_users_and_a_users_has_nobody_else(owner, outsider):
    for user_id, text in (("ann", "I live in Lisbon."), ("bo", "I live in Oslo.")):
        owner.remember(text, user_id=user_id, metadata={"of": user_id}, t_ref="2025-01-01")
    facts = {user_id: owner.call("list_facts", user_id=user_id) for user_id in ("ann", "bo")}

    assert restore(outsider, exported(owner))["episodes"] == 2
    assert {user_id: outsider.call("list_facts", user_id=user_id) for user_id in facts} == facts
    assert outsider.call("list_facts")["result"] == []

    hers = exported(owner, user_id="ann")
    assert b"Oslo" not in hers
    assert b'"bo"' not in hers
    assert owner.principal.id_key.hex().encode() not in hers
    with pytest.raises(Conflict, match="'ann' is not empty"):
        restore(owner, hers)
    owner.call("erase", user_id="ann", confirmed=True)
    restore(owner, hers)
    assert owner.call("list_facts", user_id="ann") == facts["ann"]
    owner.remember("I live in Kyoto.", user_id="ann")
    assert statuses(owner, "Where do I live?", user_id="ann")["I live in Lisbon."] == "past"


def test_a_restore_that_fails_at_one_user_restores_nobody(owner, outsider):
    for user_id in (None, "ann", "bo"):
        owner.ingest("The gate is red.", user_id=user_id)
    outsider.ingest("Already here.", user_id="bo")

    with pytest.raises(Conflict, match="'bo' is not empty"):
        restore(outsider, exported(owner))

    assert end_users(outsider) == {("bo",)}
    assert outsider.call("list_facts")["result"] == []


@pytest.mark.parametrize("user_id", ["", "ann"])
def test_the_keys_page_makes_a_key_for_everybody_or_for_one(owner, user_id):
    client_of(owner).post("/account/keys/", {"action": "create_key", "user_id": user_id})

    assert [key.user_id for key in owner.membership.keys.all()] == [user_id]


def test_a_blank_id_never_means_everybody(owner):
    owner.ingest("The gate is red.", user_id="ann")

    assert exported(owner, user_id="") == "user_id: is blank."
    assert "nearest is `user_id`" in exported(owner, user="ann")
    with pytest.raises(Invalid, match="user_id: is blank"):
        owner.call("erase", user_id="", everything=True, confirmed=True)
    with pytest.raises(Invalid, match="user_id: is blank"):
        KeyLimits.read({"user_id": ""}, UTC)


def test_a_task_and_an_app_lead_back_to_the_user_that_they_were_begun_for(owner):
    asked = {"content": "Mira Voss keeps bees.", "user_id": "ann"}
    task = {"task_id": start_extraction(owner.principal, asked)["task_id"]}
    session = owner.call("open_app", app="lifecycle", user_id="ann")["result"]["session_id"]

    (fact,) = poll_extraction(owner.principal, task)["reply"]["result"]["facts"]
    assert fact["content"] == asked["content"]
    with pytest.raises(NotFound):
        poll_extraction(owner.for_user("bo").principal, task)
    owner.call("app_command", session_id=session, action="close_session")


def test_a_tenant_with_many_users_gets_no_more_of_the_workers(owner, outsider, monkeypatch):
    for user_id in "abc":
        owner.ingest("The gate is red.", user_id=user_id)
    outsider.ingest("The gate is blue.")
    roots = [owner.principal.tenant_id, outsider.principal.tenant_id]
    theirs = jobs.due().filter(Q(tenant__in=roots) | Q(tenant__parent__in=roots))
    monkeypatch.setattr(jobs, "due", theirs.all)

    for _ in range(2):
        tasks.work()

    assert not jobs.waiting(outsider.principal.tenant_id).exists()
    assert theirs.values("tenant").distinct().count() == 2


def test_a_stream_of_new_users_does_not_keep_an_earlier_one_waiting(owner, monkeypatch):
    theirs = jobs.due().filter(tenant__parent=owner.principal.tenant_id)
    monkeypatch.setattr(jobs, "due", theirs.all)
    owner.ingest("The gate is red.", user_id="ann")
    tasks.work()
    owner.ingest("The shed is green.", user_id="ann")

    for user_id in "abc":
        owner.ingest("The gate is blue.", user_id=user_id)
        tasks.work()

    assert not theirs.filter(tenant__user_id="ann").exists()
