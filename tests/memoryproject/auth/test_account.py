"""The account: keys, the team, and deletion, through /api/v1/account and the pages' forms."""

from datetime import timedelta
from unittest import mock

import pytest
from django.core import mail
from django.db import connection
from django.test import RequestFactory
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from accounts import tenants
from accounts.errors import Forbidden, NotFound, Unauthenticated, Unavailable
from accounts.keys import authenticate
from accounts.models import ApiKey, AuditEntry, Membership, Plan, Tenant, User
from memory.models import Episode
from memoryproject.operations.accounts import deletion, invitations
from memoryproject.operations.operator import tenants as operator_tenants
from memoryproject.pages.account import TABS
from memoryproject.web.http import mcp_caller
from tests.memoryproject.auth.people import (
    address_of,
    log_in,
    mailed_link,
    new_address,
    new_person,
    person_in,
)
from tests.support.browser import client_of
from tests.support.cast import Caller
from tests.support.operators import new_operator

PHRASE = {"phrase": "delete my account"}


class Account:
    def __init__(self, caller, **options):
        self.client = client_of(caller, **options)

    def __call__(self, method, path, **body):
        """The result, or the kind of the failure."""
        send = getattr(self.client, method)
        reply = send(f"/api/v1/account/{path}", body, content_type="application/json").json()
        return reply["result"] if "result" in reply else reply["kind"]


def episodes_of(caller):
    with caller.scope():
        return Episode.objects.count()


def test_a_key_is_shown_once_and_its_use_is_noted_without_a_write_each_time():
    api = Account(new_person())
    key = api("post", "keys", name="laptop", projects=["web"])["key"]
    assert mcp_caller(RequestFactory().post("/mcp", headers={"x-api-token": key})).projects == {
        "web"
    }
    with CaptureQueriesContext(connection) as queries:
        authenticate(key)
    assert len(queries) == 1
    (listed,) = api("get", "keys")
    assert listed["last_used_at"]
    assert key[-64:] not in str(listed) + api.client.get("/account/keys/").text


def test_a_key_expires():
    api = Account(new_person())
    assert api("post", "keys", expires_at="2001-01-01") == "Validation"
    made = api("post", "keys", expires_at=(timezone.now() + timedelta(days=1)).isoformat())
    authenticate(made["key"])
    ApiKey.objects.filter(key_id=made["id"]).update(expires_at=timezone.now())
    with pytest.raises(Unauthenticated):
        authenticate(made["key"])
    assert api("get", "keys")[0]["state"] == "expired"


def test_ten_keys_each_and_the_plan_for_all(owner):
    api = Account(owner)
    made = [api("post", "keys") for _ in range(10)]
    assert api("post", "keys") == "Conflict"
    api("delete", f"keys/{made[0]['id']}")
    assert api("post", "keys")["state"] == "active"
    plan = Plan.objects.create(name=owner.membership.tenant.slug, keys=10)
    Tenant.objects.filter(pk=owner.principal.tenant_id).update(plan=plan)
    assert Account(new_person(owner))("post", "keys") == "QuotaExceeded"
    assert {"limit": "keys", "used": 10, "most": 10}.items() <= api("get", "usage")[-1].items()


def test_members_answer_for_their_own_keys_and_owners_for_all(owner, outsider):
    boss, mate = Account(owner), Account(new_person(owner))
    bosses, mates = boss("post", "keys")["id"], mate("post", "keys")["id"]
    assert [key["id"] for key in mate("get", "keys")] == [mates]
    assert (
        mate("delete", f"keys/{bosses}")
        == Account(outsider)("delete", f"keys/{mates}")
        == "NotFound"
    )
    assert boss("delete", f"keys/{mates}")["state"] == "revoked"


def test_only_owners_run_the_team_and_one_always_remains():
    first = new_person()
    second = new_person(first)
    boss, mate = Account(first), Account(second)
    one, two = (f"members/{who.principal.author}" for who in (first, second))
    assert {
        mate("patch", two, role="owner"),
        mate("delete", one),
        mate("post", "invitations", email=new_address()),
        mate("patch", "tenant", time_zone="Asia/Tokyo"),
        mate("get", "export"),
    } == {"Forbidden"}
    assert boss("delete", one) == boss("patch", one, role="member") == "Conflict"
    assert Account(new_person())("delete", two) == "NotFound"
    key, way_back = first.key(), new_address()
    boss("post", "invitations", email=way_back, role="owner")
    boss("patch", two, role="owner")
    mate("delete", one)
    with pytest.raises(Unauthenticated):
        authenticate(key)
    assert boss("get", "keys") == "Forbidden"
    assert client_of().get(mailed_link(way_back)).status_code == 404


def test_a_person_with_no_memory_starts_one_where_sign_up_is_open(configure):
    person = new_person(new_person())
    api = Account(person)
    api.client.tenant = None
    assert api("post", "tenants") == "Forbidden"
    api("delete", f"members/{person.principal.author}")
    page = api.client.get("/memory/", follow=True).text
    assert ("belong to no memory" in page, "Start a memory" in page) == (True, False)
    assert api("post", "tenants") == "Forbidden"
    configure(SIGNUP_MODE="open")
    assert "Start a memory" in api.client.get("/account/").text
    started = api.client.post("/account/", {"action": "start_tenant"})
    (tenant,) = api("get", "tenants")
    assert (started.url, tenant["role"]) == (f"/m/{tenant['slug']}/account/", "owner")
    assert Tenant.objects.get(slug=tenant["slug"]).plan.name == "default"
    assert api("post", "tenants") == "Conflict"


def test_a_memory_is_named_after_its_founder_until_an_owner_renames_it():
    person, guest = new_person(), new_address()
    api = Account(person)
    assert api("get", "tenant")["name"] == f"{address_of(person).partition('@')[0]}'s memory"
    assert Account(new_person(person))("put", "tenant/name", name="Mine") == "Forbidden"
    assert api("put", "tenant/name", name=" ") == "Validation"
    renamed = api("put", "tenant/name", name="Garden\n club")
    assert (renamed["name"], renamed["slug"]) == ("Garden club", person.membership.tenant.slug)
    api("post", "invitations", email=guest)
    assert "share “Garden club”" in mail.outbox[-1].body


def test_sessions_are_listed_and_ended_one_or_all():
    person, phone, bystander = new_person(), client_of(), Account(new_person())
    phone.defaults["HTTP_USER_AGENT"] = "Mozilla/5.0 (Linux; Android 14) Chrome/126.0 Safari/537.36"
    log_in(phone, address_of(person))
    api, tablet, key = Account(person), client_of(person), person.key()
    listed = api("get", "sessions")
    assert [session["current"] for session in listed] == [True, False, False]
    assert phone.session.session_key not in str(listed)
    (lost,) = [f"sessions/{one['id']}" for one in listed if one["browser"] == "Chrome on Android"]
    assert bystander("delete", lost) == "NotFound"
    api("delete", lost)
    assert (person_in(phone), person_in(tablet)) == (None, person.membership.user)
    assert api.client.post("/account/sessions/", {"action": "sign_out_everywhere"}).url == (
        "/account/login/"
    )
    assert (person_in(tablet), api("get", "profile")) == (None, "Unauthenticated")
    assert len(bystander("get", "sessions")) == 1
    assert authenticate(key)


def test_an_invitation_goes_only_by_mail_and_can_be_withdrawn():
    person, address = new_person(), new_address()
    api = Account(person)
    assert api("post", "invitations", email="a@b.test\nBcc: c@d.test") == "Validation"
    assert api("post", "invitations", email=address_of(person)) == "Conflict"
    sent = api("post", "invitations", email=address)
    assert mailed_link(address).partition("=")[2] not in str(sent)
    assert api("get", "invitations") == [sent]
    assert Account(new_person())("delete", f"invitations/{sent['id']}") == "NotFound"
    api("delete", f"invitations/{sent['id']}")
    assert client_of().get(mailed_link(address)).status_code == 404
    with mock.patch.object(invitations, "MAX_A_DAY", 1):
        assert api("post", "invitations", email=address) == "QuotaExceeded"


def test_the_time_zone_reaches_keys_and_a_profile_grants_nothing(owner):
    api = Account(owner)
    assert api("patch", "tenant", time_zone="../etc/passwd") == "Validation"
    api("patch", "tenant", time_zone="Asia/Tokyo")
    assert str(authenticate(owner.key()).zone) == "Asia/Tokyo"
    person = Account(new_person())
    assert (
        person("put", "profile", is_operator=True)
        == person("put", "profile", is_staff=True)
        == "Validation"
    )
    assert person("put", "profile", name="x" * 151) == "TooLarge"
    assert person("put", "profile", name="Ada")["name"] == "Ada"
    assert person("put", "profile")["name"] == ""


def test_a_suspended_tenant_is_refused_and_its_people_can_switch(owner, outsider):
    person = new_person()
    Membership.objects.create(tenant=owner.membership.tenant, user=person.membership.user)
    api, key, slug = Account(person), person.key(), person.membership.tenant.slug
    Tenant.objects.filter(slug=slug).update(state="suspended")
    with pytest.raises(Forbidden, match="suspended"):
        authenticate(key)
    assert api("get", "keys") == "Forbidden"
    assert api("put", "tenant", slug=outsider.membership.tenant.slug) == "NotFound"
    api("put", "tenant", slug=owner.membership.tenant.slug)
    stale = api.client.post(f"/m/{slug}/account/keys/", {"action": "create_key"})
    assert (stale.status_code, api("get", "keys")) == (403, [])


def test_the_account_takes_a_session_with_its_csrf_token_and_never_a_key(owner):
    with_key = client_of(headers={"Authorization": f"Bearer {owner.key()}"})
    assert with_key.get("/api/v1/account/keys").status_code == 401
    assert with_key.get("/account/keys/").status_code == 302
    api = Account(owner, enforce_csrf_checks=True)
    assert api("post", "keys") == "Forbidden"
    assert api.client.post("/account/keys/", {"action": "create_key"}).status_code == 403
    api.client.get("/account/")
    api.client.defaults["HTTP_X_CSRFTOKEN"] = api.client.cookies["memory_csrf"].value
    assert api("post", "keys")["state"] == "active"
    broken = api.client.generic("POST", "/api/v1/account/keys", "{}", "multipart/form-data")
    assert (broken.status_code, broken.json()["kind"]) == (400, "Validation")


def test_every_page_shows_text_as_text_and_is_never_cached():
    api = Account(new_person())
    api("put", "profile", name="<b>bold</b>")
    api("put", "tenant/name", name="<b>bold</b>")
    api("post", "keys", name="<b>bold</b>", projects=["<b>bold</b>"])
    for tab in TABS:
        response = api.client.get(f"/account/{tab.address}")
        assert (response.status_code, "<b>" in response.text) == (200, False)
        assert "no-store" in response["Cache-Control"]
    assert all("http://localhost/mcp" in one["snippet"] for one in api("get", "setup"))
    keys = api.client.get("/api/v1/schema").json()["paths"]["/api/v1/account/keys"]
    assert keys["post"]["security"] == [{"session": []}]


def test_deletion_needs_a_recent_sign_in_and_the_phrase():
    person = new_person()
    old = Account(person, minutes_ago=11)
    assert old("post", "deletion", **PHRASE) == "Forbidden"
    page = old.client.post("/account/delete/", {"action": "delete_account"} | PHRASE)
    assert page["Location"].startswith("/account/again/")
    assert Account(person)("post", "deletion", phrase="yes") == "Validation"
    assert old("get", "profile")["email"] == address_of(person)


def test_deletion_erases_only_what_would_have_no_owner_and_leaves_a_tombstone(owner):
    person = new_person()
    mate, other_session = new_person(person), Account(person)
    shared = Membership.objects.create(
        tenant=owner.membership.tenant, user=person.membership.user, role="owner"
    )
    there = Caller(shared, tenants.principal_of(shared))
    for caller in (person, there):
        caller.ingest("The spare key is under the blue pot.")
    keys = [person.key(), mate.key(), there.key()]
    slugs = {"erased": [person.membership.tenant.slug], "left": [shared.tenant.slug]}
    assert Account(person)("post", "deletion", **PHRASE) == slugs
    assert (episodes_of(person), episodes_of(owner)) == (0, 1)
    for key in keys:
        with pytest.raises(Unauthenticated):
            authenticate(key)
    assert other_session("get", "profile") == "Unauthenticated"
    assert not User.objects.filter(email=address_of(person)).exists()
    assert AuditEntry.objects.filter(
        action="account.delete", actor=person.principal.author
    ).exists()
    with pytest.raises(NotFound, match="was deleted"):
        tenants.owner_of(person.membership.tenant.slug, create=True)


def test_members_are_told_that_their_memory_is_deleted():
    person, purged = new_person(), new_person()
    mate, operator = new_person(person), new_operator().membership.user
    Account(person)("post", "deletion", **PHRASE)
    operator_tenants.suspend(operator, tenant := purged.membership.tenant)
    operator_tenants.purge(operator, tenant, confirm=tenant.slug)
    assert [letter.to for letter in mail.outbox] == [[address_of(mate)], [address_of(purged)]]
    assert f"“{person.membership.tenant}”" in mail.outbox[0].body
    assert Tenant.objects.get(pk=person.principal.tenant_id).name == ""


def test_a_memory_that_outlives_its_founder_loses_their_name():
    founder = new_person()
    heir = Account(new_person(founder, role="owner"))
    Account(founder)("post", "deletion", **PHRASE)
    assert (heir("get", "tenant")["name"], mail.outbox) == ("Team memory", [])


def test_a_deletion_that_is_cut_short_can_be_finished():
    person = new_person()
    person.ingest("The spare key is under the blue pot.")
    api, key = Account(person), person.key()
    with mock.patch.object(deletion, "purge_tenant", side_effect=Unavailable("Away.")):
        assert api("post", "deletion", **PHRASE) == "Unavailable"
    with pytest.raises(Unauthenticated):
        authenticate(key)
    api("post", "deletion", **PHRASE)
    assert episodes_of(person) == 0


def test_the_default_tenant_starts_afresh_after_its_owner_is_deleted(monkeypatch):
    person = new_person()
    slug = person.membership.tenant.slug
    for module in (tenants, deletion):
        monkeypatch.setattr(module, "LOCAL", slug)
    Account(person)("post", "deletion", **PHRASE)
    assert tenants.owner_of(slug).tenant_id != person.principal.tenant_id
