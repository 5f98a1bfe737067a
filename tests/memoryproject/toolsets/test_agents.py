import json
import secrets
from functools import partial
from uuid import UUID, uuid4

import pytest
from django.test import Client, override_settings

from accounts.models import Tenant
from memoryproject.models import Job
from memoryproject.operations.accounts import invitations
from memoryproject.operations.jobs import jobs
from memoryproject.toolsets.agents import erasure

VENDOR = "application/vnd.agent-memory.v1+json"


@pytest.fixture
def mcp(owner, connect):
    return connect("agents", owner)


@pytest.fixture
def agent(mcp):
    return mcp("create_agent", name="tutor")["id"]


@pytest.fixture
def note(mcp, agent):
    def remember(content, at=None, **payload):
        return mcp(
            "remember", agentId=agent, kind="note", content=content, occurredAt=at, payload=payload
        )

    return remember


def test_the_first_calls_of_a_local_client(owner, connect):
    mcp, slug = connect("agents", owner.but(is_local=True)), f"demo-{secrets.token_hex(4)}"
    tenant = mcp("create_tenant", slug=slug)
    assert UUID(tenant["id"]).version == 8
    assert mcp("create_tenant", slug=slug) == tenant
    call = partial(mcp, tenantId=tenant["id"])
    agent = call("create_agent", name="demo-agent", externalRef="a1", metadata={"run_by": "cron"})
    assert call("create_agent", name="demo-agent", externalRef="a1") == agent
    assert agent["metadata"] == {"run_by": "cron"}
    thread = call("create_thread", agentId=agent["id"])
    where = {"agentId": agent["id"], "threadId": thread["id"]}
    content = "CockroachDB retries are normal in distributed SQL"
    episode = call("remember", **where, kind="note", content=content)

    (memory,) = call("list_memories", **where)["items"]
    assert (memory["kind"], memory["status"]) == ("episode_digest", "active")
    assert (memory["content"], memory["threadId"]) == (content, thread["id"])
    assert call("recall", query="are retries normal?", limit=5)["items"][0]["memory"] == memory
    provenance = mcp("get_memory_provenance", memoryId=memory["id"])
    assert provenance["tenantId"] == tenant["id"]
    assert [source["episodeId"] for source in provenance["sources"]] == [episode["id"]]
    assert mcp("list_memories")["count"] == 0  # The server's own tenant is another memory.

    assert content in call("export_tenant")["content"]
    assert mcp.refusal("delete_tenant", tenantId=tenant["id"])["error"].startswith("confirm:")
    assert call("list_memories")["count"] == 1
    invitations.invite(email="ida@example.test", by=None, tenant=Tenant.objects.get(slug=slug))
    assert call("delete_tenant", confirm=True) == {"tenantId": tenant["id"], "deleted": True}
    assert not Tenant.objects.get(slug=slug).invitations.exists()
    assert mcp.refusal("list_memories", tenantId=slug)["error"].startswith("tenantId:")
    assert mcp.refusal("get_memory_provenance", memoryId=memory["id"])["kind"] == "NotFound"


def test_a_snapshot_is_the_latest_by_event_time_and_keeps_its_history(owner, mcp, note):
    note("Began lesson 3. It is about loops.", "2026-03-01", snapshot_key="resume_state")
    note(
        "Handed in the exercise.",
        "2026-03-03",
        snapshot_key="resume_state",
        snapshot_content="resume on lesson 4 feedback step",
        snapshot_summary="latest resume point",
        snapshot_status="active",
        snapshot_kind="state_snapshot",
        snapshot_embed_text="resume state lesson 4 feedback",
        snapshot_attributes={"phase": "reviewing", "pending_action": "revise implementation"},
    )
    note("Finished lesson 3.", "2026-03-02", snapshot_key="resume_state")  # It arrives late.
    note("The editor is Vim.", "2026-03-04", snapshot_key="resume-state")  # This is another key.

    other, state = sorted(
        mcp("list_memories", kind="state_snapshot")["items"], key=lambda memory: memory["content"]
    )
    assert (other["status"], state["content"]) == ("active", "resume on lesson 4 feedback step")
    assert (state["summary"], state["importance"]) == ("latest resume point", 0.7)
    assert state["attributes"]["pending_action"] == "revise implementation"
    second, first = mcp("list_memories", kind="state_snapshot", status="superseded")["items"]
    assert (state["supersedesMemoryId"], second["supersedesMemoryId"]) == (
        second["id"],
        first["id"],
    )
    sources = mcp("get_memory_provenance", memoryId=state["id"])["sources"]
    assert [source["role"] for source in sources] == ["observation", "superseded", "superseded"]
    assert sources[0]["episodeContent"] == "Handed in the exercise."
    assert mcp("recall", query="loops", kind="state_snapshot")["items"][0]["memory"] == state

    owner.catch_up()
    current = owner.contents("lesson loops editor", valid_at="2026-03-05", budget=10)
    assert sorted(current) == [
        "Handed in the exercise. resume on lesson 4 feedback step",
        "The editor is Vim.",
    ]


def test_repeats_merge_and_a_differing_value_starts_again(owner, mcp, note):
    def merged(**filters):
        return mcp("list_memories", kind="fact_merge", **filters)["items"]

    key = {"fact_key": "preferred_database"}
    note("CockroachDB is the preferred database", "2026-01-02", **key, fact_importance=0.9)
    before = merged()[0]["id"]
    note("cockroachdb is the  preferred database.", "2026-01-01", **key, fact_attributes={"by": 1})
    (fact,) = merged()
    assert (fact["id"], fact["confidence"], fact["importance"]) == (before, 0.5, 0.9)
    assert fact["attributes"] == {
        "by": 1,
        "fact_key": "preferred_database",
        "observation_count": 2,
        "first_observed_at": "2026-01-01T00:00:00Z",
        "last_observed_at": "2026-01-02T00:00:00Z",
    }

    note("PostgreSQL is the preferred database", "2026-01-03", **key)
    (changed,) = merged()
    assert (changed["attributes"]["observation_count"], changed["confidence"]) == (1, 0.333)
    assert merged(status="superseded") == [fact | {"status": "superseded"}]

    mistake = owner.recall("PostgreSQL")[0]["fact_id"]
    owner.call("invalidate", fact_id=mistake, reason="Misheard.", t_invalid="2026-01-01")
    assert merged() == [fact]

    for content in ("Builds are slow", "builds are slow", "Builds are quick"):
        note(content, fact_merge=True)
    counts = {m["content"]: m["attributes"]["observation_count"] for m in merged()[:2]}
    assert counts == {"builds are slow": 2, "Builds are quick": 1}


def test_agents_and_threads_keep_their_own_state(mcp, agent):
    other = mcp("create_agent", name="critic")["id"]
    thread = mcp("create_thread", agentId=agent)["id"]
    places = {"one": {"agentId": agent}, "two": {"agentId": agent, "threadId": thread}}
    places["three"] = {"agentId": other}
    for step, place in places.items():
        mcp(
            "remember",
            **place,
            kind="note",
            content=f"At step {step}",
            payload={"snapshot_key": "k"},
        )

    def steps(**place):
        listed = mcp("list_memories", **place, kind="state_snapshot")["items"]
        found = mcp("recall", **place, query="step", kind="state_snapshot")["items"]
        assert {m["id"] for m in listed} == {item["memory"]["id"] for item in found}
        return {memory["content"].split()[-1] for memory in listed}

    assert steps() == {"one", "two", "three"}
    assert steps(agentId=agent) == {"one", "two"}
    assert steps(threadId=thread) == {"two"}
    assert mcp.refusal("list_memories", agentId=other, threadId=thread)["kind"] == "NotFound"


def test_a_retry_stores_nothing_twice_and_bad_input_is_named(mcp, agent):
    given = {"agentId": agent, "kind": "note", "content": "Saw a heron.", "idempotencyKey": "k1"}
    given["payload"] = {"fact_merge": True, "password": "correct-horse-9!"}
    first = mcp("remember", **given)
    assert first["payload"]["password"] == "[REDACTED]"
    assert mcp("remember", **given) == first
    assert mcp("list_memories", kind="episode_digest")["count"] == 1
    faults = {
        "idempotencyKey: this agent has already used": {"content": "Saw a stork."},
        "agentId: there is no agent": {"agentId": str(uuid4())},
        "threadId: must be a valid UUID": {"threadId": "seven"},
        "payload.fact_importance:": {"payload": {"fact_key": "k", "fact_importance": 7}},
        "payload: is larger than the limit": {"payload": {"text": "long " * 20_000}},
        "agent_id: is not an argument; the nearest is `agentId`": {"agent_id": agent},
    }
    for message, fault in faults.items():
        assert mcp.refusal("remember", **given | fault)["error"].startswith(message)


def test_checkpoints_runs_and_leases_follow_the_jobs(owner, outsider, connect, mcp, note):
    def checkpoints():
        items = mcp("list_projection_checkpoints")["items"]
        return {
            i["projectionName"]: (i.get("cursor", {}).get("id"), i["pendingEpisodes"])
            for i in items
        }

    def runs(**arguments):
        return sorted(
            (r["step"], r["status"]) for r in mcp("list_projection_runs", **arguments)["items"]
        )

    done = note("Saw a heron.")["id"]
    owner.catch_up()
    waiting = note("At the lake.", snapshot_key="place")["id"]
    assert checkpoints() == {"episode-digests": (done, 1), "state-snapshots": (None, 1)}
    assert mcp("list_leases")["count"] == 0

    taken = jobs.take(jobs.waiting(owner.principal.tenant_id).filter(kind=Job.Kind.EMBED))
    (lease,) = mcp("list_leases")["items"]
    assert (lease["holderId"], lease["metadata"]["episodeId"]) == (str(jobs.HOLDER), waiting)
    assert connect("agents", outsider)("list_leases")["count"] == 0
    assert runs(projectionName="state-snapshots") == [("embed", "running"), ("extract", "pending")]

    jobs.put_back(taken, error="", delay=0)
    owner.catch_up()
    assert checkpoints() == {"episode-digests": (waiting, 0), "state-snapshots": (waiting, 0)}
    assert runs() == [(step, "completed") for step in sorted(("embed", "extract", "judge") * 2)]
    (best, *_) = mcp("recall", query="a bird")["items"]
    assert 0 < best["distance"] < 1
    assert mcp("get_memory_provenance", memoryId=best["memory"]["id"])["hasEmbedding"]


def test_a_key_stays_in_its_tenant_and_within_its_limits(
    owner, outsider, connect, mcp, agent, note
):
    note("Saw a heron.")
    owner.ingest("The heron's nest is secret.", project="web", policy_tags=["rare"])
    memories = mcp("list_memories")["items"]
    with override_settings(EMBEDDINGS_API_KEY="k-123", EMBEDDINGS_BASE_URL="http://inner"):
        config = mcp("get_config")
    assert not any(secret in str(config) for secret in ("k-123", "inner"))
    assert mcp("create_tenant", slug=config["tenantSlug"])["id"] == config["tenantId"]
    assert mcp.refusal("create_tenant", slug="another")["kind"] == "Forbidden"
    assert (
        "/account/"
        in mcp.refusal("delete_tenant", tenantId=config["tenantId"], confirm=True)["error"]
    )

    stranger = connect("agents", outsider)
    for name in (config["tenantId"], config["tenantSlug"]):
        assert stranger.refusal("list_memories", tenantId=name)["kind"] == "NotFound"
    narrow = connect("agents", owner.but(projects=frozenset({"web"}), tags=frozenset()))
    for session in (stranger, narrow):
        assert session.refusal("create_thread", agentId=agent)["kind"] == "NotFound"
        for tool in ("list_memories", "list_projection_runs", "list_projection_checkpoints"):
            assert session(tool)["count"] == 0
        assert session("recall", query="heron")["count"] == 0
        for memory in memories:
            assert (
                session.refusal("get_memory_provenance", memoryId=memory["id"])["kind"]
                == "NotFound"
            )
    assert narrow.refusal("export_tenant")["kind"] == "Forbidden"
    own = narrow("create_agent", name="scout")["id"]
    narrow("remember", agentId=own, kind="note", content="Saw a stork.")
    assert owner.recall("stork")[0]["project"] == "web"
    reader = connect("agents", owner.but(read_only=True))
    assert (
        reader.refusal("remember", agentId=agent, kind="note", content="Hi.")["kind"] == "Forbidden"
    )


def test_erasing_a_sentence_takes_the_payload_that_repeats_it(owner, mcp, note):
    note("Moved house.", snapshot_key="home", snapshot_content="The code word is quokka.")
    owner.catch_up()
    owner.call("erase", fact_id=owner.recall("quokka")[0]["fact_id"], confirmed=True)
    assert "quokka" not in mcp("export_tenant")["content"]
    assert [memory["content"] for memory in mcp("list_memories")["items"]] == ["Moved house."]


def test_an_export_too_large_for_a_reply_says_where_to_get_it(mcp, note, monkeypatch):
    note("Saw a heron.")
    monkeypatch.setattr(erasure, "LARGEST_EXPORT", 500)
    assert "memory_mcp export" in mcp.refusal("export_tenant")["guidance"]


def test_the_v1_routes_answer_in_their_envelope(owner):
    http = Client(headers={"Authorization": f"Bearer {owner.key()}", "Host": "localhost"})

    def post(route, **body):
        response = http.post(f"/v1/{route}", json.dumps(body), "application/json")
        assert response.status_code == 201, response.content
        return response.json()["data"]

    tenant = post("tenants", slug=owner.membership.tenant.slug)["id"]
    agent = post("agents", tenant_id=tenant, name="demo-agent")["id"]
    thread = post("threads", tenant_id=tenant, agent_id=agent)["id"]
    where = {"tenant_id": tenant, "agent_id": agent, "thread_id": thread}
    post("episodes", **where, kind="note", content="Resume the study of SQL.")

    found = http.get(f"/v1/recall?tenant_id={tenant}&query=resume%20study&limit=5")
    assert (found["Content-Type"], found["X-Agent-Memory-API-Version"]) == (VENDOR, "v1")
    assert found.json()["meta"] == {"count": 1, "limit": 5}
    memory = found.json()["data"]["items"][0]["memory"]
    assert http.get(f"/v1/memories?tenant_id={tenant}").json()["data"] == {"items": [memory]}
    counts = {"projections/checkpoints": 1, "projections/runs": 2, "leases": 0}
    assert {route: http.get(f"/v1/{route}").json()["meta"]["count"] for route in counts} == counts
    assert http.get(f"/v1/memories/{memory['id']}/provenance").json()["data"]["tenant_id"] == tenant
    assert "study of SQL" in http.get(f"/v1/tenants/{tenant}/export").json()["data"]["content"]

    refusals = {
        (400, "invalid_request"): http.get("/v1/recall"),
        (401, "unauthenticated"): http.get("/v1/memories", headers={"Authorization": ""}),
        (403, "forbidden"): http.delete(f"/v1/tenants/{tenant}?confirm=true"),
        (404, "not_found"): http.get(f"/v1/memories?tenant_id={uuid4()}"),
        (405, "method_not_allowed"): http.get(f"/v1/tenants/{tenant}"),
        (406, "not_acceptable"): http.get("/v1/memories", headers={"Accept": "text/csv"}),
        (415, "unsupported_media_type"): http.post("/v1/agents", "name=x", "text/plain"),
    }
    for expected, response in refusals.items():
        assert (response.status_code, response.json()["error"]["code"]) == expected


def test_what_one_agent_is_told_retires_nothing_of_another(owner, mcp, agent):
    other = mcp("create_agent", name="coach")["id"]
    said = [(agent, "I live in Graz."), (other, "I live in Linz."), (other, "I moved to Oslo.")]
    for year, (told, content) in enumerate(said, 2020):
        turn = {"kind": "conversation.user_message", "occurredAt": f"{year}-01-01T00:00:00Z"}
        mcp("remember", agentId=told, content=content, **turn)
    owner.catch_up()
    statuses = {item["content"]: item["status"] for item in owner.recall("Graz Linz Oslo")}
    assert [statuses[content] for _, content in said] == ["current", "past", "current"]
