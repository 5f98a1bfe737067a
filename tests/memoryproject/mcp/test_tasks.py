from datetime import timedelta
from typing import Literal

import anyio
import mcp_types as types
import pytest
from mcp.client.extension import ClientExtension, ResultClaim

from accounts.errors import Forbidden, NotFound
from memoryproject.mcp import tasks
from memoryproject.models import ExtractionTask
from memoryproject.operations.jobs import jobs, runner
from memoryproject.operations.write import extraction_tasks
from memoryproject.operations.write.extraction_tasks import (
    cancel_extraction,
    poll_extraction,
    start_extraction,
)
from memoryproject.toolsets.declaration import APPS, TASKS
from retrieval.index import vectors
from retrieval.lazy_model import ModelUnavailable
from tests.memoryproject.mcp.clients import connected, refusal_of, result_of, rpc

NOTE = "Alice works at Acme."


class Created(tasks.Task):
    result_type: Literal["task"]


class Polling(ClientExtension):
    """Follows a task to its end, as a host does."""

    identifier = TASKS

    def __init__(self):
        self.created = []

    def claims(self):
        return [ResultClaim(result_type="task", model=Created, resolve=self.follow)]

    async def follow(self, task, context):
        self.created.append(task)
        while task.status == "working":
            task = await self.mcp.request(tasks.GET, tasks.TaskParams(task_id=task.task_id))
        return task.result


def start(caller, content=NOTE, **arguments):
    task = start_extraction(caller.principal, {"content": content, **arguments})
    return {"task_id": task["task_id"]}


def test_tasks_are_not_offered_to_a_revision_that_cannot_have_them(site, owner):
    async def offered(key):
        async with connected(site, key, mode="legacy") as mcp:
            return set(mcp.server_capabilities.extensions)

    assert anyio.run(offered, owner.key()) == {APPS}


def test_a_client_that_declares_tasks_polls_for_what_others_wait_for(site, owner):
    polling, key = Polling(), owner.key()

    async def run():
        async with connected(site, key, extensions=[polling]) as mcp:
            polling.mcp = mcp
            assert TASKS in mcp.server_capabilities.extensions
            polled = await result_of(mcp, "extract", content=NOTE)
            assert (await refusal_of(mcp, "extract"))["kind"] == "Validation"
            await result_of(mcp, "ingest", content="No other tool makes a task.")
        async with connected(site, key) as mcp:
            assert polled == await result_of(mcp, "extract", content=NOTE)
        assert [claim["value"] for claim in polled["claims"]] == ["Acme"]

    anyio.run(run)
    assert [task.status for task in polling.created] == ["working"]


def test_the_wire_follows_the_specification(site, owner):
    key = owner.key()

    def ask(method, extensions=(TASKS,), **params):
        return rpc(site, key, method, params, extensions).json()

    created = ask("tools/call", name="extract", arguments={"content": NOTE})["result"]
    assert created.keys() - {"_meta"} == {
        *("resultType", "taskId", "status", "statusMessage"),
        *("createdAt", "lastUpdatedAt", "ttlMs", "pollIntervalMs"),
    }
    task = {"taskId": created["taskId"]}
    done = ask("tasks/get", **task)["result"]
    assert (done["resultType"], done["status"]) == ("complete", "completed")
    assert types.CallToolResult.model_validate(done["result"]).structured_content["result"]["facts"]
    for method, more in [("tasks/cancel", {}), ("tasks/update", {"inputResponses": {"x": {}}})]:
        assert ask(method, **task, **more)["result"].keys() == {"resultType", "_meta"}
        assert ask(method, (), **task, **more)["error"]["code"] == -32021
        assert ask(method, taskId="unknown", **more)["error"]["code"] == -32602
    assert ask("tasks/get", **task)["result"]["status"] == "completed"
    assert ask("tasks/get", (), **task)["error"]["code"] == -32021
    assert ask("tasks/get", taskId="unknown")["error"]["code"] == -32602


def test_a_task_waits_for_the_worker_that_holds_its_jobs(owner):
    task = start(owner)
    held = jobs.waiting(owner.principal.tenant_id)
    jobs.reserve(held)
    assert poll_extraction(owner.principal, task)["status"] == "working"
    runner.finish(owner.principal.tenant_id, [held.first().episode_id])
    assert poll_extraction(owner.principal, task)["reply"]["status"] == "success"


def test_cancelling_is_final_and_loses_nothing(owner):
    task = start(owner)
    assert cancel_extraction(owner.principal, task)["result"] == "cancelled"
    runner.work(owner.principal.tenant_id)
    polled = poll_extraction(owner.principal, task)
    assert (polled["status"], "reply" in polled) == ("cancelled", False)
    assert owner.contents("Alice") == [NOTE]


def test_a_missing_model_ends_the_task_with_a_partial_reply(owner, monkeypatch):
    def away(*arguments):
        raise ModelUnavailable("The model is away.")

    monkeypatch.setattr(vectors, "embed", away)
    done = poll_extraction(owner.principal, start(owner, t_ingested="2020-01-01"))["reply"]
    assert (done["status"], done["warnings"][1:]) == ("partial", ["The model is away."])
    assert "t_ingested" in done["warnings"][0]


def test_a_task_is_its_starters_alone(owner, outsider):
    task = start(owner, project="web")
    for other in (outsider, owner.but(author="teammate"), owner.but(projects=frozenset({"ops"}))):
        for action in (poll_extraction, cancel_extraction):
            with pytest.raises(NotFound):
                action(other.principal, task)
    with pytest.raises(Forbidden):
        cancel_extraction(owner.but(read_only=True).principal, task)


def test_an_expired_task_is_gone(owner, monkeypatch):
    monkeypatch.setattr(extraction_tasks, "LIFETIME", timedelta(0))
    with pytest.raises(NotFound, match="expired"):
        poll_extraction(owner.principal, start(owner))
    start(owner)
    with owner.scope():
        assert ExtractionTask.objects.count() == 1
