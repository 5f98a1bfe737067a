"""What operators do, through /api/v1/operator and through the admin."""

import re
import secrets

import pytest
from django.db import DatabaseError, transaction

from accounts.errors import Forbidden
from accounts.models import AuditEntry, Tenant
from accounts.models.people import Invitation
from memory.models import Episode
from memoryproject.models import Job
from memoryproject.operations.framework import quotas
from memoryproject.operations.jobs import jobs
from memoryproject.operations.operator import inspection, tenants
from tests.support.browser import client_of, sign_in
from tests.support.operators import new_operator

MARKUP = "Dana works at Acme. <script>alert(1)</script> is her motto."


@pytest.fixture(scope="module")
def operator(database):
    return new_operator()


@pytest.fixture
def api(operator):
    client = client_of(operator)

    def call(method, path, **arguments):
        encoding = {} if method == "get" else {"content_type": "application/json"}
        return getattr(client, method)(f"/api/v1/operator/{path}", arguments, **encoding).json()

    return call


def recall_status(key):
    headers = {"Authorization": f"Bearer {key}"}
    return (
        client_of()
        .post("/api/v1/assemble_context", {"query": "Dana"}, "application/json", headers=headers)
        .status_code
    )


def deeds(caller):
    entries = AuditEntry.objects.filter(tenant_id=caller.principal.tenant_id).order_by("pk")
    return [entry.action for entry in entries if not entry.action.startswith("key.")]


def fail_jobs(caller):
    Job.objects.filter(tenant_id=caller.principal.tenant_id).update(state="failed", attempts=5)


def test_a_tenant_is_suspended_resumed_and_purged(api, owner, outsider):
    path, slug, key = (
        f"tenants/{owner.principal.tenant_id}",
        owner.membership.tenant.slug,
        owner.key(),
    )
    owner.remember(MARKUP)
    outsider.ingest(MARKUP)
    assert api("post", f"{path}/purge", confirm=slug)["guidance"] == "Suspend it first."
    assert api("post", f"{path}/suspend")["result"]["state"] == "suspended"
    assert recall_status(key) == 403
    api("post", f"{path}/resume")
    assert recall_status(key) == 200
    api("post", f"{path}/suspend")
    assert api("post", f"{path}/purge", confirm="yes")["kind"] == "Validation"
    assert api("post", f"{path}/purge", confirm=slug)["result"]["state"] == "deleted"
    with owner.scope():
        assert not Episode.objects.exists()
    assert (recall_status(key), len(outsider.recall("Dana"))) == (401, 1)
    assert api("post", f"{path}/resume")["kind"] == "Conflict"
    assert [row["used"] for row in api("get", path)["result"]["usage"][:2]] == [0, 0]
    assert [deed for deed in deeds(owner) if deed.startswith("tenant.")] == [
        *("tenant.suspend", "tenant.resume", "tenant.suspend", "tenant.purge")
    ]


def test_a_plan_is_made_given_and_taken_away(api, owner):
    path, name, key = f"tenants/{owner.principal.tenant_id}/plan", secrets.token_hex(8), owner.key()
    assert api("post", "plans", name=name, keys=-1)["error"].startswith("keys:")
    assert api("post", path, plan=name)["kind"] == "NotFound"
    api("post", "plans", name=name, concurrent_requests=0)
    assert {name, "default"} <= {plan["name"] for plan in api("get", "plans")["result"]}
    assert api("post", path, plan=name)["result"]["plan"] == name
    assert recall_status(key) == 429
    api("delete", path)
    assert recall_status(key) == 200


@pytest.mark.parametrize("kind", inspection.KINDS)
def test_a_look_shows_one_tenant_and_is_audited(api, operator, owner, outsider, kind):
    owner.remember("Dana works at Acme.")
    outsider.remember("Rory works at Globex.")
    tenant_id = owner.principal.tenant_id
    rows = api("get", f"tenants/{tenant_id}/memory", kind=kind)["result"]
    assert "Acme" in str(rows)
    assert "Globex" not in str(rows)
    assert api("get", f"tenants/{tenant_id}/memory", kind=kind, q="Globex")["result"] == []
    empty, entry = api("get", "audit", tenant_id=tenant_id, action=f"look.{kind}")["result"]
    assert entry["details"] == {"seen": [row["public_id"] for row in rows]}
    assert (entry["actor"], empty["details"]) == (operator.membership.user.handle.hex, {"seen": []})


def test_looks_come_in_pages_of_excerpts_and_an_id_gives_the_whole(api, owner):
    long, _ = owner.ingest("word " * 200), owner.ingest("Short.")
    path = f"tenants/{owner.principal.tenant_id}/memory"
    (first,) = api("get", path, kind="episodes", limit=1)["result"]
    (second,) = api("get", path, kind="episodes", before=first["id"])["result"]
    assert api("get", path, kind="episodes", before=0)["result"] == []
    (whole,) = api("get", path, kind="episodes", q=long)["result"]
    assert [len(row["content"]) for row in (first, second, whole)] == [6, inspection.EXCERPT, 1000]


def test_retry_queues_only_the_chosen_failed_jobs(api, owner, outsider):
    for caller in (owner, outsider):
        caller.ingest("The shed is green.")
        fail_jobs(caller)
    tenant_id = owner.principal.tenant_id
    assert len(api("get", "jobs", tenant_id=tenant_id, state="failed")["result"]) == 2
    assert api("post", "jobs/retry", job_ids=[])["result"] == {"jobs": 0}
    assert api("post", "jobs/retry", tenant_id=tenant_id)["result"] == {"jobs": 2}
    assert [jobs.pending_episodes(each.principal) for each in (owner, outsider)] == [1, 0]


def test_an_invitation_is_made_and_withdrawn(api):
    made = api("post", "invitations", email="new@example.com")["result"]
    assert "token=" in made["link"]
    assert "link" not in api("get", "invitations")["result"][0]
    assert api("delete", f"invitations/{made['id']}")["result"] == "withdrawn"
    assert api("delete", f"invitations/{made['id']}")["kind"] == "NotFound"


def test_an_old_sign_in_changes_nothing_and_reads_no_memory(operator, owner):
    client, pk = client_of(operator, minutes_ago=11), owner.principal.tenant_id
    assert client.post(f"/api/v1/operator/tenants/{pk}/suspend").status_code == 403
    assert client.get("/admin/accounts/tenant/").status_code == 200
    for response in (
        client.post("/admin/accounts/tenant/", {"action": "suspend", "_selected_action": pk}),
        client.get(f"/admin/accounts/tenant/{pk}/memory/facts/"),
    ):
        assert response["Location"].startswith("/account/again/")
    assert deeds(owner) == []


def test_the_service_layer_itself_refuses_other_people(owner):
    with pytest.raises(Forbidden):
        tenants.suspend(owner.membership.user, owner.membership.tenant)
    assert Tenant.objects.get(pk=owner.principal.tenant_id).state == "active"


def test_the_audit_log_only_grows(operator, owner):
    tenants.suspend(operator.membership.user, owner.membership.tenant)
    for tamper in (AuditEntry.objects.all().delete, lambda: AuditEntry.objects.update(actor="")):
        with pytest.raises(DatabaseError, match="pgtrigger"), transaction.atomic():
            tamper()


def test_an_operators_day_in_the_browser(page, operator, owner):
    def act(label, row):
        page.get_by_role("row", name=row).first.get_by_role("checkbox").check()
        page.locator("select[name=action]").select_option(label=label)
        page.get_by_role("button", name="Go").click()
        return page.locator(".messagelist").inner_text()

    def follow(name):
        page.get_by_role("link", name=re.compile(f"^{name}$", re.I)).first.click()

    slug, plan = owner.membership.tenant.slug, f"p{secrets.token_hex(4)}"
    owner.remember(MARKUP)
    fail_jobs(owner)
    sign_in(page, operator)
    page.goto("/admin/accounts/plan/add/")
    page.get_by_label("Name").fill(plan)
    page.get_by_label("Episodes").fill("7")
    page.get_by_role("button", name="Save", exact=True).click()
    follow("Home")
    follow("Tenants")
    follow(slug)
    assert "1 of 1 passages" in page.locator("#content").inner_text()
    page.get_by_label("Plan").select_option(label=plan)
    page.get_by_role("button", name="Save and continue editing").click()
    follow("Episodes")
    assert MARKUP in page.locator("#content").inner_text()
    assert quotas.usage(owner.principal.tenant_id)[1]["most"] == 7

    page.goto(f"/admin/memoryproject/job/?q={slug}")
    assert act("Retry selected failed jobs", "Extract") == "Queued again: 1."
    page.goto("/admin/accounts/invitation/add/")
    page.get_by_label("Email").fill(f"{slug}@example.com")
    page.get_by_role("button", name="Save", exact=True).click()
    assert act("Withdraw selected invitations", slug) == "Withdrawn: 1."
    assert not Invitation.objects.filter(email__startswith=slug).exists()

    page.goto("/admin/accounts/tenant/")
    assert "is suspended" in act("Suspend selected tenants", slug)
    follow(slug)
    for button in ("Resume", "Suspend"):
        page.get_by_role("button", name=button).click()
    follow("Purge")
    page.get_by_label("to confirm").fill(slug)
    page.get_by_role("button", name="Purge").click()
    follow(slug)
    follow("Audit log")
    assert "tenant.purge" in page.locator("#result_list").inner_text()
    assert deeds(owner)[:7] == [
        *("tenant.plan", "look.episodes", "job.retry"),
        *("tenant.suspend", "tenant.resume", "tenant.suspend", "tenant.purge"),
    ]
