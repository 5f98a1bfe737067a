"""Tabs share a session, and each stays in the memory that it shows."""

import re
from pathlib import Path

from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile

from accounts.models import Membership
from memoryproject.operations.accounts import invitations
from memoryproject.pages.account import TABS
from memoryproject.web.tenant_prefix import address_in
from tests.memoryproject.auth.people import address_of, mailed_link, new_person
from tests.support.browser import client_of

ADDRESSES = re.compile(r'(?:href|action|hx-get|hx-post)="(/(?!static/)[^"]*)"')


def browser_of(person):
    """A client that sends addresses as they are given."""
    client = client_of(person)
    client.tenant = None
    return client


def addresses_on(browser, path):
    return ADDRESSES.findall(browser.get(path, follow=True).text)


def test_an_open_tab_stays_in_its_memory_when_another_joins_a_team():
    person, team = new_person(), new_person()
    team.ingest("The team meets on Mondays.")
    browser = browser_of(person)
    offered = addresses_on(browser, "/memory/upload") + addresses_on(browser, "/account/data/")
    upload, note, export = (
        next(address for address in offered if address.endswith(end))
        for end in ("/upload", "/note", "/export/")
    )

    invitations.invite(email=address_of(person), by=None, tenant=team.membership.tenant)
    browser.post(mailed_link(address_of(person)))
    assert browser.get("/memory/search?query=a").url == address_in(
        team.membership.tenant, "/memory/search?query=a"
    )
    browser.post(note, {"content": "My diary is private."})
    browser.post(upload, {"file": SimpleUploadedFile("a.txt", b"My salary is private.")})
    assert (len(person.contents("private")), team.contents("diary salary private")) == (2, [])
    download = browser.get(export)
    exported = b"".join(download)
    assert (b"My diary" in exported, b"Mondays" in exported) == (True, False)
    assert person.membership.tenant.slug in download["Content-Disposition"]
    named = address_in(person.membership.tenant, "/api/v1/account/tenant")
    assert browser.get(named).json()["result"]["slug"] == person.membership.tenant.slug


def test_a_request_that_names_no_memory_changes_and_shows_none():
    person = new_person()
    browser = browser_of(person)
    assert browser.post("/memory/upload/note", {"content": "A note."}).status_code == 409
    assert browser.post("/account/keys/", {"action": "create_key"}).status_code == 409
    assert browser.get("/memory/search", headers={"HX-Request": "true"}).status_code == 409
    assert person.contents("note") == []


def test_a_tab_in_a_memory_that_was_left_does_not_fall_back_on_another(outsider):
    person, theirs = new_person(), outsider.membership.tenant
    browser = browser_of(person)
    for path in ("/memory/upload/note", "/account/", "/api/v1/account/keys"):
        response = browser.post(address_in(theirs, path), {}, "application/json")
        assert response.status_code == 403
    assert "/account/" in addresses_on(browser, address_in(theirs))


def test_every_page_shows_its_memory_and_names_it_in_every_address(owner):
    person, tenant = new_person(), owner.membership.tenant
    Membership.objects.create(tenant=tenant, user=person.membership.user, role="owner")
    fact = owner.remember("Maria Lopez works at Nokia.")["facts"][0]["fact_id"]
    browser = browser_of(person)
    for path in (
        *(f"/memory/{page}" for page in ("", "search?query=Maria", "upload", "review", fact)),
        *(f"/account/{tab.address}" for tab in TABS),
    ):
        page = browser.get(address_in(tenant, path)).text
        assert f'id="memory-name">{tenant}<' in page
        assert {address.split("/")[2] for address in ADDRESSES.findall(page)} == {tenant.slug}


def test_no_template_or_script_spells_out_the_address_of_a_memorys_page():
    """Only `{% url %}`, `{% address_in %}` and relative addresses keep the tenant."""
    folders = [*settings.TEMPLATES[0]["DIRS"], *settings.STATICFILES_DIRS]
    files = [path for folder in folders for path in Path(folder).rglob("*.*")]
    spelled = re.compile(r"""(?<!== )(?<!:)(?<!tenant )["'`]/(memory/|account/(?!logout/)\w)""")
    assert len(files) > 50
    assert [path.name for path in files if spelled.search(path.read_text())] == []
