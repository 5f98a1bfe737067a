import json
import os
from contextlib import asynccontextmanager

import anyio
import httpx2
import pytest
from anyio.to_thread import run_sync
from mcp import Client, StdioServerParameters
from mcp.client.subscriptions import SubscriptionLost
from sse_starlette.sse import AppStatus

from accounts.models import ApiKey
from memoryproject.mcp import subscriptions
from tests.memoryproject.mcp.clients import connected, request_of, rpc
from tests.support.installation import COMMAND, eventually

ALL_TIME = {"app": "diff", "as_of_left": "2000-01-01", "as_of_right": "2100-01-01"}


@pytest.fixture(autouse=True)
def quick_polls(monkeypatch):
    monkeypatch.setattr(subscriptions, "POLL_SECONDS", 0.01)


def watching(caller):
    return caller.call("open_app", **ALL_TIME)["result"]


@asynccontextmanager
async def listening(site, key, *uris):
    with anyio.fail_after(120):
        async with connected(site, key) as mcp, mcp.listen(resource_subscriptions=uris) as stream:
            yield stream


def filter_of(*uris):
    return {"notifications": {"resourceSubscriptions": uris}}


def test_a_stdio_server_hears_of_a_write_in_another_process(owner):
    uri, flags = watching(owner)["resource_uri"], ["--tenant", owner.membership.tenant.slug]
    server = StdioServerParameters(command=COMMAND, args=flags, env=dict(os.environ))

    async def run():
        with anyio.fail_after(120):
            async with Client(server) as mcp, mcp.listen(resource_subscriptions=[uri]) as stream:
                await run_sync(owner.ingest, "The kiln is in the barn.")
                assert (await anext(stream)).uri == uri

    anyio.run(run)


def test_only_what_the_key_may_read_is_watched_or_heard(site, owner, outsider):
    narrow = owner.but(projects=frozenset({"web"}))
    changes, marker = watching(narrow)["resource_uri"], watching(narrow)
    others = [watching(outsider)["resource_uri"], watching(owner)["resource_uri"], "ui://nothing"]
    key, own = owner.key(projects=["web"]), [changes, marker["resource_uri"]]

    async def run():
        async with listening(site, key, *others, *own) as stream:
            assert stream.honored.resource_subscriptions == own
            await run_sync(lambda: owner.ingest("Payroll runs on Fridays.", project="hr"))
            close = {"session_id": marker["session_id"], "action": "close_session"}
            await run_sync(lambda: narrow.call("app_command", **close))
            # Had the first write been heard, it would have come before the closing.
            assert (await anext(stream)).uri == marker["resource_uri"]
            await run_sync(lambda: owner.ingest("The site is static.", project="web"))
            assert (await anext(stream)).uri == changes

    anyio.run(run)


@pytest.mark.parametrize("prompted_by", ["time", "a write"])
def test_a_revoked_key_loses_its_stream_and_hears_no_more(site, owner, monkeypatch, prompted_by):
    uri, key = watching(owner)["resource_uri"], owner.key()
    keys = ApiKey.objects.filter(membership=owner.membership)

    async def run():
        async with listening(site, key, uri) as stream:
            await run_sync(lambda: keys.update(revoked_at="2020-01-01T00:00Z"))
            if prompted_by == "time":
                monkeypatch.setattr(subscriptions, "RECHECK_SECONDS", 0)
            else:
                await run_sync(owner.ingest, "The vault code changed.")
            with pytest.raises(SubscriptionLost) as lost:
                await anext(stream)
            assert lost.value.__cause__.data["kind"] == "Unauthenticated"

    anyio.run(run)


def test_a_stream_ends_gracefully_when_the_server_stops(site, owner, monkeypatch):
    uri, key = watching(owner)["resource_uri"], owner.key()

    async def run():
        async with listening(site, key, uri) as stream:
            monkeypatch.setattr(AppStatus, "should_exit", True)
            assert [event async for event in stream] == []

    anyio.run(run)


def test_streams_are_counted_until_their_clients_leave(site, owner, monkeypatch):
    monkeypatch.setattr(subscriptions, "MAX_STREAMS_OF_A_TENANT", 1)
    key, wanted = owner.key(), filter_of(watching(owner)["resource_uri"])
    options = request_of(key, "subscriptions/listen", wanted)
    with httpx2.stream("POST", f"{site}/mcp", **options) as first:
        lines = first.iter_lines()
        agreed = json.loads(next(line for line in lines if line.startswith("data:"))[5:])
        assert agreed["params"]["_meta"] == {"io.modelcontextprotocol/subscriptionId": 7}
        refused = rpc(site, key, "subscriptions/listen", wanted)
        assert (refused.status_code, refused.headers["Retry-After"]) == (429, "60")
    eventually(lambda: rpc(site, key, "subscriptions/listen", filter_of()).status_code == 200)


def test_too_many_resources_and_undeclared_tasks_are_refused(site, owner):
    def error(params):
        return rpc(site, owner.key(), "subscriptions/listen", params).json()["error"]

    assert "32 at most" in error(filter_of(*(f"ui://{n}" for n in range(33))))["message"]
    assert error({"notifications": {"taskIds": ["task:1"]}})["code"] == -32021
