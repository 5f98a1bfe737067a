"""Each app's whole flow through the official client, and what a session may and may not do."""

import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor

import anyio
import pytest
from anyio.to_thread import run_sync
from django.db import connection
from django.utils import timezone
from mcp.shared.exceptions import MCPError

from accounts.errors import Conflict, Forbidden, Invalid, NotFound, QuotaExceeded, TooLarge
from accounts.models import Plan, Tenant
from accounts.principal import Trust
from memory.models import Episode
from memoryproject.models import AppSession
from tests.memoryproject.mcp.clients import connected, refusal_of, result_of, rpc

ALL_TIME = {"app": "diff", "as_of_left": "2000-01-01", "as_of_right": "2100-01-01"}
MINUTES = "# Kiln\n\nThe kiln is in the barn. It fires on Sundays. Bob broke the lid.\n"


class Session:
    """An app that was opened through `mcp`."""

    def __init__(self, mcp):
        self.mcp = mcp

    async def open(self, **arguments):
        self.opened = await result_of(self.mcp, "open_app", **arguments)
        return self.opened["fallback"]

    async def act(self, action, **arguments):
        given = {"session_id": self.opened["session_id"], "action": action, **arguments}
        return await result_of(self.mcp, "app_command", **given)

    async def read(self):
        return (await self.mcp.read_resource(self.opened["resource_uri"])).contents

    async def assert_gone(self):
        closing = {"session_id": self.opened["session_id"], "action": "close_session"}
        assert (await refusal_of(self.mcp, "app_command", **closing))["kind"] == "NotFound"
        with pytest.raises(MCPError) as refused:
            await self.read()
        assert refused.value.data["kind"] == "NotFound"


def through_mcp(site, caller, flow, **options):
    key = caller.key()

    async def run():
        async with connected(site, key, **options) as mcp:
            return await flow(Session(mcp))

    return anyio.run(run)


def opened(caller, **arguments):
    return caller.call("open_app", **arguments)["result"]


def act(caller, session, action, **arguments):
    return caller.call("app_command", session_id=session["session_id"], action=action, **arguments)


def ids_of(view):
    return [item["item_id"] for item in view["items"]]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_inspector_and_its_resources(site, owner, mode):
    said = owner.remember("Alice works at Acme. She is happy.")
    fact = said["facts"][0]["fact_id"]

    async def flow(app):
        tools = {tool.name: tool for tool in (await app.mcp.list_tools()).tools}
        (shell,) = (
            await app.mcp.read_resource(tools["open_app"].meta["ui"]["resourceUri"])
        ).contents
        assert (shell.mime_type, shell.text[:15]) == (
            "text/html;profile=mcp-app",
            "<!DOCTYPE html>",
        )
        (listed,) = (await app.mcp.read_resource("ui://memory/apps")).contents
        assert len(json.loads(listed.text)["apps"]) == 5

        view = await app.open(app="inspector", target_type="fact", target_id=fact)
        assert view["fact"]["excerpt"]["quote"] == "Alice works at Acme."
        html, plain = await app.read()
        assert (fact in html.text, json.loads(plain.text)) == (True, app.opened)
        await app.act("open_target", target_id=said["episode_id"])
        page = (await app.act("show_page", offset=1))["fallback"]["episode"]["facts"]
        assert [line["content"] for line in page["entries"]] == ["She is happy."]
        entity = (await app.act("open_target", target_id=said["entities"][0]["entity_id"]))[
            "fallback"
        ]
        assert [term["value"] for term in entity["entity"]["timeline"]["terms"]] == ["Acme"]
        assert (await app.act("close_session"))["closed"]
        await app.assert_gone()

    through_mcp(site, owner, flow, mode=mode)


def test_the_diff_and_its_exports(site, owner):
    formula = '=HYPERLINK("http://example.com","open")'
    owner.remember("Alice works at Acme.", t_ref="2020-01-01")
    owner.remember("Alice works at Globex.", t_ref="2022-01-01")
    owner.ingest(formula, t_ref="2022-02-01", speaker="@once")

    async def flow(app):
        view = await app.open(app="diff", as_of_left="2021-01-01", as_of_right="2023-01-01")
        assert view["counts"] == {"added": 2, "removed": 0, "changed": 1}
        as_json = (await app.act("export_diff"))["outcome"]["content"]
        assert json.loads(as_json)["changes"]["entries"] == view["changes"]["entries"]
        table = (await app.act("export_diff", format="csv"))["outcome"]["content"]
        newest = next(csv.DictReader(io.StringIO(table)))
        assert (newest["content"], newest["speaker"]) == (f"'{formula}", "'@once")
        await app.act("close_session")
        known = await app.open(
            app="diff", as_of_left="2021-01-01", as_of_right="2023-01-01", time_axis="ingested"
        )
        assert known["changes"]["entries"] == []

    through_mcp(site, owner, flow)


def test_a_review_stores_only_what_is_approved_and_only_at_its_commit(site, owner):
    async def flow(app):
        view = await app.open(app="ingestion_review", source_text=MINUTES, project="pots")
        place, day, gossip = ids_of(view)
        await app.act("approve_items", item_ids=[place, gossip])
        await app.act("reject_items", item_id=gossip, reason="Hearsay.")
        patch = '{"content": "It fires on Mondays."}'
        view = (await app.act("edit_item", item_id=day, patch_json=patch))["fallback"]
        assert view["counts"] == {"pending": 0, "approved": 2, "rejected": 1}
        assert await result_of(app.mcp, "assemble_context", query="kiln") == []
        outcome = (await app.act("commit_review"))["outcome"]
        await app.assert_gone()

        await app.open(app="ingestion_review", source_text="The glaze is blue.")
        await app.act("cancel_review")
        await app.assert_gone()
        return outcome

    outcome = through_mcp(site, owner, flow)
    with owner.scope():
        episode = Episode.objects.select_related("source").get()
        assert not AppSession.objects.exists()
    assert outcome == {"stored": 2, "left_out": 1, "episode_id": episode.public_id}
    assert episode.content == "# Kiln\n\nThe kiln is in the barn.\n\nIt fires on Mondays."
    assert episode.source.project == "pots"


def test_a_review_of_a_stored_episode_corrects_it(site, owner):
    episode = owner.ingest(MINUTES, t_ref="2024-01-01")

    async def flow(app):
        _, day, gossip = ids_of(await app.open(app="ingestion_review", draft_episode_id=episode))
        await app.act("reject_items", item_id=gossip)
        await app.act("edit_item", item_id=day, patch_json={"content": "It fires on Mondays."})
        assert (await app.act("commit_review"))["outcome"]["invalidated"] == [gossip]

    through_mcp(site, owner, flow)
    for times in ({}, {"valid_at": "2024-06-01"}):
        recalled = sorted(owner.contents("kiln", **times))
        assert recalled == ["Kiln\nIt fires on Mondays.", "Kiln\nThe kiln is in the barn."]


def test_the_graph(site, owner):
    said = owner.remember("Alice works at Acme. Bob works at Acme. Bob lives in Lisbon.")
    entity = {card["canonical_name"]: card["entity_id"] for card in said["entities"]}

    def names(graph):
        return [node["canonical_name"] for node in graph["nodes"]]

    async def flow(app):
        start = {"app": "graph", "from_entity_id": entity["Alice"]}
        assert names(await app.open(**start, max_depth=1)) == ["Alice", "Acme"]
        view = await app.open(**start, to_entity_id=entity["Bob"])
        assert names(view) == ["Alice", "Acme", "Bob"]
        wider = await app.act("expand_neighbors", target_id=entity["Bob"], direction="outgoing")
        assert names(wider["fallback"]) == ["Alice", "Acme", "Bob", "Lisbon"]
        edge = await app.act("open_edge_details", target_id=view["path"]["edges"][0])
        assert [fact["content"] for fact in edge["outcome"]["facts"]] == ["Alice works at Acme."]
        cited = (await app.act("use_path_as_context"))["outcome"]["context_items"]
        explained = await result_of(app.mcp, "explain", context_items=cited)
        assert [each["quote"] for each in explained] == [
            "Alice works at Acme.",
            "Bob works at Acme.",
        ]
        assert (await app.open(**start, as_of="2001-01-01"))["edges"] == []
        await app.act("close_session")
        await app.assert_gone()

    through_mcp(site, owner, flow)


def every_row(caller):
    """Where each of the tenant's rows lies and which transaction wrote it, in every table."""
    with caller.scope(), connection.cursor() as cursor:
        cursor.execute(
            "SELECT table_name FROM information_schema.columns WHERE column_name = 'tenant_id'"
        )
        rows = {}
        for (table,) in cursor.fetchall():
            query = f"SELECT ctid::text, xmin::text FROM {table} WHERE tenant_id = %s"
            cursor.execute(query, [caller.principal.tenant_id])
            rows[table] = set(cursor.fetchall())
    connection.close()
    return rows


def test_the_lifecycle_and_its_dry_runs(site, owner):
    episode = owner.remember("Alice works at Acme. Bob works at Acme.")["episode_id"]
    upkeep = {
        "archive_candidates": {"target_id": episode},
        "restore_archived": {"target_ids": [episode]},
        "recompute_decay": {},
        "rebuild_communities": {},
    }

    async def flow(app):
        assert (await app.open(app="lifecycle"))["facts"] == 2
        archived = []
        for action, targets in upkeep.items():
            before = await run_sync(every_row, owner)
            bare = {"session_id": app.opened["session_id"], "action": action, **targets}
            assert "confirmed" in (await refusal_of(app.mcp, "app_command", **bare))["error"]
            trial = (await app.act(action, dry_run=True, **targets))["outcome"]
            assert await run_sync(every_row, owner) == before
            done = await app.act(action, confirmed=True, **targets)
            assert done["outcome"] == trial | {"dry_run": False}
            if targets:
                assert await run_sync(every_row, owner) != before
            archived.append(done["fallback"]["archived_facts"])
        assert archived == [2, 0, 0, 0]
        await app.act("close_session")
        await app.assert_gone()

    through_mcp(site, owner, flow)
    reader = owner.but(read_only=True)
    with pytest.raises(Forbidden):
        act(reader, opened(reader, app="lifecycle"), "recompute_decay", confirmed=True)


def test_an_expired_session_or_anothers_is_not_found(site, owner, outsider):
    session = opened(owner, **ALL_TIME)

    async def flow(app):
        app.opened = session
        await app.assert_gone()

    through_mcp(site, outsider, flow)
    for other in (owner.but(author="teammate"), owner.but(tags=frozenset())):
        with pytest.raises(NotFound):
            act(other, session, "export_diff")
    assert act(owner, session, "export_diff")["status"] == "success"
    with owner.scope():
        AppSession.objects.update(expires_at=timezone.now())
    through_mcp(site, owner, flow)


def test_a_session_keeps_the_limits_of_the_key_that_uses_it(owner):
    hidden = owner.ingest("Payroll runs on Fridays.", project="hr")
    shown = owner.ingest("The site is static.", project="web")
    narrow = owner.but(projects=frozenset({"web"}))
    exported = act(narrow, opened(narrow, **ALL_TIME), "export_diff")["result"]["outcome"]
    assert (exported["changes"], "Payroll" in exported["content"]) == (1, False)
    inspector = opened(narrow, app="inspector", target_type="episode", target_id=shown)
    with pytest.raises(NotFound):
        act(narrow, inspector, "open_target", target_id=hidden)
    with pytest.raises(NotFound):
        opened(narrow, app="ingestion_review", draft_episode_id=hidden)
    with pytest.raises(Forbidden):
        opened(narrow, app="ingestion_review", source_text="Hello.", project="hr")

    review = opened(owner, app="ingestion_review", source_text="Hello.")
    act(owner, review, "approve_items", item_ids=ids_of(review["fallback"]))
    reader = owner.but(read_only=True)
    for action in ("commit_review", "reject_items"):
        with pytest.raises(Forbidden):
            act(reader, review, action)
    assert act(reader, opened(reader, **ALL_TIME), "close_session")["result"]["closed"]


def test_an_agents_review_cannot_end_what_a_person_said(owner):
    episode = owner.but(trust=Trust.OPERATOR).ingest("The kiln is in the barn.")
    review = opened(owner, app="ingestion_review", draft_episode_id=episode)
    act(owner, review, "reject_items", item_ids=ids_of(review["fallback"]))
    done = act(owner, review, "commit_review")
    assert (done["status"], len(done["result"]["outcome"]["proposed"])) == ("partial", 1)
    assert owner.contents("kiln") == ["The kiln is in the barn."]


def test_sessions_hold_no_stored_text_and_no_secret(owner):
    said = owner.remember("Zebediah works at Quorn.")
    opened(owner, **ALL_TIME)
    opened(owner, app="graph", from_entity_id=said["entities"][0]["entity_id"])
    opened(owner, app="inspector", target_type="episode", target_id=said["episode_id"])
    opened(owner, app="ingestion_review", draft_episode_id=said["episode_id"])
    secret = "ghp_" + "a1B2" * 9
    review = opened(owner, app="ingestion_review", source_text=f"The token is {secret}.")
    (item,) = ids_of(review["fallback"])
    act(owner, review, "edit_item", item_id=item, patch_json={"content": f"Use {secret}."})
    act(owner, review, "reject_items", item_id=item, reason=f"It has {secret} in it.")
    with owner.scope():
        kept = json.dumps(list(AppSession.objects.values_list("state", flat=True)))
    assert [word for word in ("Zebediah", "Quorn", secret) if word in kept] == []


def test_an_erasure_takes_drafts_with_it(owner):
    episode = owner.ingest("Zebediah works at Quorn.")
    opened(owner, app="ingestion_review", source_text="Zebediah works at Quorn.")
    owner.but(trust=Trust.OPERATOR).call("erase", episode_id=episode, confirmed=True)
    with owner.scope():
        assert not AppSession.objects.exists()


def test_an_untouched_draft_is_stored_as_it_came_and_code_stays_code(owner):
    text = "Steps:\n\n- Wedge the clay.\n- Centre it.\n\n```sh\n# fire\nkiln on\n```\n"
    for keep, expected in [(slice(None), text), (slice(-1, None), "```\n# fire\nkiln on\n```")]:
        review = opened(owner, app="ingestion_review", source_text=text)
        act(owner, review, "approve_items", item_ids=ids_of(review["fallback"])[keep])
        done = act(owner, review, "commit_review")
        with owner.scope():
            stored = Episode.objects.get(public_id=done["result"]["outcome"]["episode_id"])
        assert (stored.content, "warnings" in done) == (expected, expected != text)


def test_decisions_that_race_are_all_kept(owner):
    text = " ".join(f"Shelf {number} is full." for number in range(6))
    review = opened(owner, app="ingestion_review", source_text=text)

    def approve(item):
        act(owner, review, "approve_items", item_id=item)
        connection.close()

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(approve, ids_of(review["fallback"])))
    assert act(owner, review, "commit_review")["result"]["outcome"]["stored"] == 6


@pytest.mark.parametrize(
    ("arguments", "failure", "message"),
    [
        ({"app": "diff", "as_of_left": "2020-01-01"}, Invalid, "as_of_right: must be given"),
        ({"app": "ingestion_review"}, Invalid, "exactly one"),
        ({"app": "ingestion_review", "source_text": "- a\n" * 501}, TooLarge, "500 facts"),
        ({"app": "inspector", "target_type": "fact", "target_id": "7"}, Invalid, "target_id"),
        ({"app": "graph", "from_entity_id": "entity:" + "0" * 24}, NotFound, "from_entity_id"),
    ],
)
def test_a_refused_opening_says_why_and_leaves_no_session(owner, arguments, failure, message):
    with pytest.raises(failure, match=message):
        opened(owner, **arguments)
    with owner.scope():
        assert not AppSession.objects.exists()


@pytest.mark.parametrize(
    ("action", "arguments", "failure", "message"),
    [
        ("export_diff", {}, Invalid, "ingestion_review takes approve_items"),
        ("approve_items", {}, Invalid, "item_id, item_ids"),
        ("approve_items", {"item_ids": ["item:0"]}, NotFound, "not an item"),
        ("edit_item", {"item_id": "x", "patch_json": "{"}, Invalid, "patch_json: is not JSON"),
        ("edit_item", {"item_id": "x", "patch_json": '{"contnet": "x"}'}, Invalid, "`content`"),
        ("commit_review", {}, Conflict, "nothing has been approved"),
        ("commit_review", {"dry_run": True}, Invalid, "no dry run"),
    ],
)
def test_a_refused_action_says_why_and_keeps_the_draft(owner, action, arguments, failure, message):
    review = opened(owner, app="ingestion_review", source_text="Hello.")
    with pytest.raises(failure, match=message):
        act(owner, review, action, **arguments)
    assert act(owner, review, "cancel_review")["result"]["closed"]


def test_sessions_count_against_the_plan_and_overage_is_a_status(site, owner):
    plan = Plan.objects.create(name=owner.membership.tenant.slug, app_sessions=1)
    Tenant.objects.filter(pk=owner.principal.tenant_id).update(plan=plan)
    first = opened(owner, **ALL_TIME)
    with pytest.raises(QuotaExceeded):
        opened(owner, **ALL_TIME)
    refused = rpc(site, owner.key(), "tools/call", {"name": "open_app", "arguments": ALL_TIME})
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "60")
    assert (refused.json()["id"], refused.json()["kind"]) == (7, "QuotaExceeded")

    async def flow(app):
        with pytest.raises(MCPError, match="Close one with close_session"):
            await app.open(**ALL_TIME)

    through_mcp(site, owner, flow, mode="legacy")
    act(owner, first, "close_session")
    opened(owner, **ALL_TIME)
