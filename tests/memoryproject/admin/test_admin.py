"""The admin's lists and pages: of one tenant's memory, of people, and of the audit log."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from playwright.sync_api import expect

from accounts.errors import Unauthenticated
from accounts.keys import authenticate
from accounts.models import AuditEntry, Membership
from memory.clock import writing
from memory.judgements import corrections
from memory.models import Fact, FactVersion
from memoryproject.admin.tenants import MEMORY_ADMINS
from memoryproject.admin.urls import _site
from memoryproject.operations.accounts import team
from memoryproject.operations.operator import inspection, records
from tests.support.browser import client_of, sign_in
from tests.support.operators import new_operator, new_person

MARKUP = "<script>alert(1)</script> is the motto."
# How many SQL queries each page takes, signing in included.
QUERIES = {
    "/admin/": 2,
    "/admin/accounts/tenant/": 7,
    "/admin/accounts/tenant/{tenant}/change/": 26,
    "/admin/accounts/user/": 4,
    "/admin/accounts/user/{user}/change/": 4,
    "/admin/accounts/membership/": 4,
    "/admin/accounts/apikey/": 4,
    "/admin/accounts/auditentry/": 7,
    "/admin/accounts/invitation/": 4,
    "/admin/accounts/plan/": 5,
    "/admin/memoryproject/job/": 4,
    "{memory}/users/": 9,
    "{memory}/episodes/": 13,
    "{memory}/episodes/{episodes}/": 12,
    "{memory}/facts/": 13,
    "{memory}/facts/{facts}/": 13,
    "{memory}/claims/": 11,
    "{memory}/claims/{claims}/": 9,
    "{memory}/entities/": 11,
    "{memory}/entities/{entities}/": 13,
    "{memory}/triples/": 12,
    "{memory}/triples/{triples}/": 9,
}


@pytest.fixture(scope="module")
def operator(database):
    return new_operator()


@pytest.fixture(scope="module")
def dana(database):
    """A tenant with a fact of every status."""
    dana = new_person()
    dana.remember("Dana Reyes works at Acme.", t_ref="2020-01-01", project="work")
    dana.remember("Dana Reyes joined Globex.", t_ref="2023-01-01", project="work")
    for city in ("Oslo", "Lisbon"):
        dana.remember(f"Tom Baker lives in {city}.", t_ref="2021-01-01")
    wrong = dana.remember("The gate is green.", t_ref="2020-01-01")["facts"][0]["fact_id"]
    dana.call("invalidate", fact_id=wrong, reason="It was painted.")
    claim = {"subject": "Ann", "predicate": "home", "value": "Graz", "valid_from": "2999-01-01"}
    dana.remember("Ann will be in Graz.", claims=[claim])
    dana.remember(MARKUP, project=MARKUP, speaker=MARKUP)
    dana.for_user("rory").ingest("Rory keeps bees.")
    return dana


def memory_of(caller):
    return f"/admin/accounts/tenant/{caller.principal.tenant_id}/memory"


def addresses(caller):
    tenant_id = caller.principal.tenant_id
    with caller.scope():
        first = {
            name: kind.rows(tenant_id).earliest("pk").public_id
            for name, kind in inspection.KINDS.items()
        }
    ids = first | {"tenant": tenant_id, "user": caller.membership.user_id}
    return {pattern: pattern.format(memory=memory_of(caller), **ids) for pattern in QUERIES}


def listed(client, address, **query):
    """The text of each row."""
    response = client.get(address, query)
    assert response.status_code == 200
    rows = re.findall(r"<tr>(.*?)</tr>", response.text.partition("<tbody>")[2], re.S)
    return [" ".join(re.sub("<[^>]*>", " ", row).split()) for row in rows]


def test_each_page_takes_a_fixed_number_of_queries_and_shows_text_as_text(operator, dana):
    def counts():
        for pattern, address in addresses(dana).items():
            with CaptureQueriesContext(connection) as queries:
                response = client.get(address)
            assert response.status_code == 200, address
            assert not re.search(r"<script>alert| object \(|Select \w+ to ", response.text), address
            yield pattern, len(queries)

    client = client_of(operator)
    dana.key(name=MARKUP)
    dict(counts())  # First visits write the session, and fill caches.
    assert dict(counts()) == QUERIES
    dana.remember("Dana Reyes met Bo Chen in Porto. Bo Chen works at Initech.")
    dana.for_user("sam").ingest("Sam keeps goats.")
    Membership.objects.create(tenant=dana.membership.tenant, user=new_person().membership.user)
    dana.key()
    assert dict(counts()) == QUERIES


def test_the_admins_pass_djangos_checks(dana):
    admins = [each(dana.membership.tenant, _site) for each in MEMORY_ADMINS.values()]
    assert [problem for each in admins for problem in each.check()] == []


def test_a_status_is_the_one_that_recall_gives_or_invalidated(dana):
    with dana.scope():
        shown = dict(records.facts(dana.principal.tenant_id).values_list("pk", "status"))
        now, versions = timezone.now(), FactVersion.objects.filter(known_to=None)
        assert shown == {
            one.fact_id: "invalidated" if one.retracted_at else one.status_at(now)
            for one in versions
        }
    assert set(shown.values()) == set(records.FACT_STATUSES)


def test_a_facts_page_shows_the_judgement_that_ended_it(operator, owner):
    for content, day in (("The blue one is best.", "2020-01-01"), ("Red, then.", "2021-01-01")):
        owner.remember(content, t_ref=day)
    with writing(owner.principal) as write:
        earlier, later = Fact.objects.order_by("pk")
        corrections.replace(write, {earlier: later}, "She changed her mind.")
    page = client_of(operator).get(f"{memory_of(owner)}/facts/{earlier.public_id}/").text
    versions, _, judgements = page.partition("<caption>Judgements")
    assert 'data-status="past"' in versions
    assert f'{later.public_id}/">Red, then.' in versions
    assert re.search("Red, then.*replaces.*She changed her mind", judgements)


def test_every_filter_and_every_sort_works(operator, dana):
    client = client_of(operator)
    for pattern, address in addresses(dana).items():
        if not pattern.endswith(("}/", "/change/")):
            page = client.get(address).text
            # One choice of each filter and each column's heading.
            queries = {
                re.sub("=[^&]*", "", q) if q[:3] != "?o=" else q: q
                for q in re.findall(r'href="(\?[^"]+)"', page)
            }
            for query in queries.values():
                response = client.get(address + query.replace("&amp;", "&"))
                assert response.status_code == 200, address + query


def test_a_look_stays_in_its_tenant_and_notes_what_was_seen(operator, dana, outsider):
    client, theirs = client_of(operator), outsider.remember("Dana Reyes has a secret.")
    (row,) = listed(client, f"{memory_of(dana)}/facts/", q="acme dana")
    assert re.match(r"Dana Reyes works at Acme. past \w+ work 2020-01-01 00:00 2023-01-01", row)
    entry = AuditEntry.objects.filter(tenant=dana.principal.tenant_id).latest("pk")
    assert (entry.action, entry.actor) == ("look.facts", operator.principal.author)
    assert listed(client, f"{memory_of(dana)}/facts/", q=entry.details["seen"][0]) == [row]
    assert listed(client, f"{memory_of(dana)}/facts/", q="secret") == []
    assert client.get(f"{memory_of(dana)}/episodes/{theirs['episode_id']}/").status_code == 404
    assert client.post(addresses(dana)["{memory}/facts/{facts}/"], {"text": "x"}).status_code == 405


def test_an_end_users_memory_is_apart_and_audited_under_their_tenant(operator, dana):
    client = client_of(operator)
    assert listed(client, f"{memory_of(dana)}/episodes/", q="bees") == []
    page = client.get(f"{memory_of(dana)}/users/", {"q": "rory"}).text.partition("<tbody>")[2]
    (row,) = listed(client, re.search(r'href="([^"]*/episodes/)"', page)[1])
    entry = AuditEntry.objects.filter(tenant=dana.principal.tenant_id).latest("pk")
    assert row.startswith("Rory keeps bees.")
    assert (entry.action, sorted(entry.details)) == ("look.episodes", ["end_user", "seen"])


@pytest.mark.parametrize(
    "address",
    [
        "user/?password__startswith=p",
        "apikey/?digest__gte=0",
        "tenant/?id_key__lt=0",
        "auditentry/?q=%00",
    ],
)
def test_a_list_cannot_be_filtered_by_what_it_does_not_offer(operator, address):
    assert client_of(operator).get(f"/admin/accounts/{address}").status_code == 400


def test_the_audit_log_is_searched_by_address_and_date(operator):
    def actions(words):
        return [row.split()[2] for row in listed(client, "/admin/accounts/auditentry/", q=words)]

    client, boss, mate = client_of(operator), new_person(), new_person().membership.user
    Membership.objects.create(tenant=boss.membership.tenant, user=mate, role="member")
    team.set_role(boss.membership, team.NewRole(id=mate.handle.hex, role="owner"))
    client_of(boss).post("/account/keys/", {"action": "create_key"})
    address, today = boss.membership.user.email, AuditEntry.objects.latest("pk").at.date()
    assert actions(f"{address.upper()} {today}") == ["key.create", "member.role"]
    assert actions(mate.email) == actions(f"{address} member") == ["member.role"]
    assert actions(f"{address} 2001-01-01") == []


def test_an_operator_revokes_a_key_and_signs_a_person_out(operator):
    client, person = client_of(operator), new_person()
    key, browser = person.key(), client_of(person)
    for name, action, pk in (
        ("apikey", "revoke", person.membership.keys.get().pk),
        ("user", "sign_out", person.membership.user_id),
    ):
        client.post(f"/admin/accounts/{name}/", {"action": action, "_selected_action": pk})
    with pytest.raises(Unauthenticated):
        authenticate(key)
    assert browser.get("/api/v1/account/profile").status_code == 401
    done = AuditEntry.objects.filter(actor=operator.principal.author).order_by("-pk")[:2]
    assert [entry.action for entry in done] == ["session.end_all", "key.revoke"]


def test_an_action_that_a_sign_in_interrupts_says_that_it_was_not_done(owner):
    operator = new_operator()
    operator.membership.user.set_password("quince and walnut")
    operator.membership.user.save()
    client = client_of(operator, minutes_ago=11)
    tenant = f"/admin/accounts/tenant/{owner.principal.tenant_id}"
    came_from = {"Referer": f"{tenant}/change/"}
    form = client.get(client.post(f"{tenant}/suspend/", headers=came_from).url).url
    back = client.post(form, {"password": "quince and walnut"}, follow=True)
    assert "was not carried out" in back.text
    assert 'data-status="active"' in back.text
    assert "was not carried out" not in client.get(f"{tenant}/change/").text


def test_from_a_tenant_to_what_ended_a_fact_in_the_browser(page, operator, dana):
    def follow(name, within="#content"):
        page.locator(within).get_by_role("link", name=name, exact=True).first.click()

    errors = []
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    sign_in(page, operator)
    page.goto("/admin")
    follow("Tenants")
    page.get_by_role("textbox").fill(dana.membership.user.email)
    page.keyboard.press("Enter")
    expect(page.locator("#result_list tbody tr")).to_have_count(1)
    follow("Facts")
    follow("Invalidated", "#changelist-filter")
    expect(page.locator("#result_list tbody th")).to_have_text(["The gate is green."])
    follow("The gate is green.")
    expect(page.get_by_role("table", name="Invalidations")).to_contain_text("It was painted.")

    follow("triples")
    follow("Acme")
    follow("Dana Reyes works at Acme.")
    follow("Dana Reyes joined Globex.", "table:has(caption:text('Versions'))")
    expect(page.locator(".field-state")).to_contain_text("current")

    page.set_viewport_size({"width": 390, "height": 720})
    for pattern, address in addresses(dana).items():
        if not pattern.endswith(("}/", "/change/")):
            page.goto(address)
            assert page.evaluate("document.documentElement.scrollWidth") == 390, address
    assert errors == []
