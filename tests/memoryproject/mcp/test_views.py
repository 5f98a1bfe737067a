"""The apps' HTML, in a sandboxed frame of a small host page, against the real server."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.memoryproject.mcp.clients import rpc

MARKUP = "The <script>document.body.remove()</script> tag and </script><img src=x> are words."


class Host:
    def __init__(self, page, site, key):
        self.page, self.site, self.key = page, site, key
        page.expose_function("toServer", self.ask)
        page.set_content(Path(__file__).with_name("host.html").read_text())
        self.view = page.frame_locator("iframe")

    def ask(self, method, params):
        return rpc(self.site, self.key, method, params).json()

    def show(self, uri, result=None, theme="light"):
        html = self.ask("resources/read", {"uri": uri})["result"]["contents"][0]["text"]
        self.page.evaluate("show", {"html": html, "result": result, "theme": theme})

    def open(self, theme="light", **arguments):
        result = self.ask("tools/call", {"name": "open_app", "arguments": arguments})["result"]
        self.show("ui://memory/view", result, theme)
        return result["structuredContent"].get("result")

    def press(self, name, place=0):
        self.view.get_by_role("button", name=name, exact=True).nth(place).click()

    def says(self, text):
        expect(self.view.locator("main")).to_contain_text(text, timeout=60_000)


@pytest.fixture
def host(page, site, owner):
    return Host(page, site, owner.key())


def test_markup_stays_text_in_the_view_and_in_a_sessions_own_page(host, owner):
    fact = owner.remember(MARKUP)["facts"][0]["fact_id"]
    session = host.open(app="inspector", target_type="fact", target_id=fact)
    host.says(MARKUP)
    host.press("Open the episode")
    host.says("Episode")
    host.open(app="diff", as_of_left="2000-01-01", as_of_right="2100-01-01")
    host.press("Export CSV")
    host.says("1 change as CSV")
    host.says(MARKUP)
    host.show(session["resource_uri"])
    host.says("Episode")
    host.says(MARKUP)
    assert host.view.locator("img, main script").count() == 0
    host.press("Close")
    host.says("Closed.")
    host.open(app="diff")
    host.says("as_of_left, as_of_right: must be given")


def test_a_review(host, owner):
    session = host.open(app="ingestion_review", source_text="The kiln is new. Bob is late. Hi.")
    host.press("Reject", 1)
    host.says("rejected")
    host.press("Edit")
    host.view.get_by_label("New wording").fill("The kiln is old.")
    host.press("Save")
    host.says("was: The kiln is new.")
    greeting = session["fallback"]["items"][2]["item_id"]
    given = {"session_id": session["session_id"], "item_id": greeting, "reason": "Small talk"}
    owner.call("app_command", action="reject_items", **given)
    host.press("Refresh")
    host.says("Small talk")
    host.press("Commit")
    host.says("1 fact stored · 2 left out")
    assert owner.contents("kiln") == ["The kiln is old."]


def test_the_graph(host, owner):
    said = owner.remember("Alice works at Acme. Bob works at Acme. Bob lives in Lisbon.")
    entity = {card["canonical_name"]: card["entity_id"] for card in said["entities"]}
    host.open(app="graph", from_entity_id=entity["Alice"], to_entity_id=entity["Bob"])
    host.press("Bob")
    host.says("Lisbon")
    host.view.locator(".edge[aria-label$=Lisbon]").press("Enter")
    host.says("Bob lives in Lisbon.")
    host.press("Use the path as context")
    shared = host.page.wait_for_function("window.modelContext").json_value()
    assert shared["content"][0]["text"].startswith("Alice works at Acme. (fact:")


def test_upkeep_is_tried_before_it_is_confirmed(host, owner):
    episode = owner.remember("The kiln is in the barn.")["episode_id"]
    session = owner.call("open_app", app="lifecycle")["result"]["session_id"]
    archiving = {"action": "archive_candidates", "target_id": episode, "confirmed": True}
    owner.call("app_command", session_id=session, **archiving)
    host.open(app="lifecycle")
    host.press("Restore")
    host.says("This would restore 1 fact in 1 episode.")
    assert owner.contents("kiln") == []
    host.press("Confirm")
    host.says("Restored 1 fact")
    assert owner.contents("kiln") == ["The kiln is in the barn."]
