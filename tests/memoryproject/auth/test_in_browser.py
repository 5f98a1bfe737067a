"""Chromium and the official MCP client, against the real application."""

import queue
import re
from concurrent.futures import ThreadPoolExecutor

import anyio
import httpx2
from mcp import Client
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client
from playwright.sync_api import expect

from accounts.models import Tenant, User
from memoryproject.operations.accounts import invitations
from memoryproject.pages.account import TABS
from tests.memoryproject.auth.people import (
    PASSWORD,
    address_of,
    mailed_link,
    new_address,
    new_person,
)
from tests.support.browser import beside, sign_in

NOTE = "The spare key is under the blue pot."


def store_and_recall(site, **credentials):
    async def converse():
        async with (
            httpx2.AsyncClient(timeout=60, trust_env=False, **credentials) as http,
            Client(streamable_http_client(f"{site}/mcp", http_client=http)) as mcp,
        ):
            await mcp.call_tool("ingest", {"content": NOTE})
            found = await mcp.call_tool("assemble_context", {"query": "spare key"})
            return [item["content"] for item in found.structured_content["result"]]

    return anyio.run(converse)


def fill_in(page, address, button):
    page.get_by_label("Email").fill(address)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name=button).click()


def test_from_signing_up_to_deleting_the_account(configure, page, site):
    configure(SIGNUP_MODE="open")
    address = new_address()
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto("/account/")
    page.get_by_role("link", name="Create an account").click()
    fill_in(page, address, "Create account")
    page.wait_for_url("**/confirm-email/")
    page.goto(mailed_link(address))
    page.get_by_role("button", name="Confirm").click()
    tenant = Tenant.objects.get(memberships__user__email=address)

    page.get_by_role("link", name="Account").click()
    page.get_by_role("link", name="Keys").click()
    page.get_by_label("Name").fill("laptop")
    page.get_by_role("button", name="Create key").click()
    headers = {"Authorization": f"Bearer {page.locator('#new-key').inner_text()}"}
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert f"Bearer {page.evaluate('navigator.clipboard.readText()')}" == headers["Authorization"]
    assert beside(lambda: store_and_recall(site, headers=headers)) == [NOTE]

    page.get_by_role("button", name="Revoke").click()
    expect(page.get_by_text("revoked")).to_be_visible()
    expect(page.locator("#new-key")).to_have_count(0)
    # This request carries the session's cookie too.
    assert page.request.post("/mcp", headers=headers, data={}).status == 401

    page.get_by_role("link", name="Export and delete").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the export").click()
    assert NOTE in download.value.path().read_text()

    page.get_by_role("link", name="Delete my account").click()
    page.get_by_label("delete my account").fill("delete my account")
    page.get_by_role("button", name="Delete my account").click()
    expect(page.get_by_text("Your account has been deleted.")).to_be_visible()
    tenant.refresh_from_db()
    assert (tenant.state, User.objects.filter(email=address).exists()) == ("deleted", False)


def test_every_tab_and_button_is_in_view_on_a_phone(page):
    person = new_person()
    new_person(person)
    person.key(name="the laptop on the kitchen table", projects=["web", "api"])
    invitations.invite(
        email=f"{'long' * 12}@example.test", by=None, tenant=person.membership.tenant
    )
    sign_in(page, person)
    page.set_viewport_size({"width": 360, "height": 720})
    for tab in TABS:
        page.goto(f"/account/{tab.address}")
        edges = page.locator("#account :is(a, button)").evaluate_all(
            "all => all.map(one => one.getBoundingClientRect().right)"
        )
        assert len(edges) > len(TABS)
        assert max(edges) <= 360 - 16, tab.name


def test_the_official_client_finds_its_own_way_in(page, site):
    person, opened = new_person(), queue.Queue()

    async def open_url(url):
        opened.put(url)

    auth = BrowserAuth("Test client", open_url=open_url)
    with ThreadPoolExecutor(1) as thread:
        recalled = thread.submit(store_and_recall, site, auth=auth)
        page.goto(opened.get(timeout=60))
        fill_in(page, address_of(person), "Sign in")
        expect(page.get_by_role("heading")).to_contain_text("Test client")
        page.get_by_role("button", name="Allow").click()
        assert recalled.result(60) == [NOTE]
    assert person.contents("spare key") == [NOTE]
    page.goto("/account/clients/")
    expect(page.get_by_role("row", name="Test client")).to_contain_text("Read and write")


def test_the_link_that_up_prints_signs_in_once(page, server):
    printed = re.search(r"http://\S+/account/link/\S+", server.log.read_text())[0]
    page.goto(printed)
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_url("**/memory/")
    assert (
        page.request.get(f"{server.url}/api/v1/account/tenant").json()["result"]["slug"] == "local"
    )
    assert page.goto(printed).status == 403
    assert page.goto(server.reply("sign-in")["result"]["link"]).status == 200
