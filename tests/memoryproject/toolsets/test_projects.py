import json

import pytest

from memory import lifecycle
from memory.clock import writing
from memory.models import Fact
from memoryproject.operations.imports.paths import import_paths
from memoryproject.operations.write.repositories import locate_here, locate_project


@pytest.fixture
def shop(owner):
    for content, t_ref in [
        ("We decided to use Stripe for payments.", "2026-01-05"),
        ("Alice works at Acme.", "2026-01-06"),
        ("Alice works at Globex.", "2026-02-01"),
        ("I will send the refund report to finance.", "2026-02-02"),
    ]:
        owner.remember(content, project="shop", t_ref=t_ref, thread="planning")
    owner.remember("The blog is built with Hugo and deployed by rsync.", project="blog")
    return owner


def asking(session):
    return lambda tool, **arguments: session(f"memory_{tool}", **arguments)["response"]


def test_a_routing_agent_finds_the_repository_and_then_works_in_it(shop, connect):
    locate_project(shop.principal, {"project": "shop", "repo_root": "/src/shop"})
    session = connect("projects", shop)
    ask = asking(session)
    tools = session.ask("list_tools").tools
    assert len(tools) == 10
    assert all(tool.annotations.read_only_hint for tool in tools)
    prompt = session.ask("get_prompt", "memory_route_cross_project_task", {"task": "Fix payments"})
    assert "memory_search_all" in prompt.messages[0].content.text
    assert "Fix payments" in prompt.messages[0].content.text

    best = ask("search_all", question="What do we use for payments?")["results"][0]
    assert (best["project"], best["repo_root"]) == ("shop", "/src/shop")
    elsewhere = ask("search_all", question="How is the blog deployed?")["results"][0]
    assert elsewhere["project"] == "blog"
    assert "repo_root" not in elsewhere

    answer = ask(
        "query", project="shop", question="What do we use for payments?", answer_mode="llm"
    )
    assert answer["answer"] == "We decided to use Stripe for payments. [1]"
    assert answer["answer_citations"][0]["memory_id"] == best["memory_id"]
    assert answer["answer_generation"]["method"] == "deterministic"
    assert not answer["insufficient_evidence"]
    unknown = ask("query", project="shop", question="How is the blog deployed?")
    assert (unknown["insufficient_evidence"], unknown["answer_citations"]) == (True, [])


def test_a_briefing_cites_decisions_changes_promises_and_conflicts(shop, connect):
    for city in ("Oslo", "Rome"):
        shop.remember(f"Bob lives in {city}.", project="shop", t_ref="2026-01-10")
    ask = asking(connect("projects", shop))
    resumed = ask("resume", project="shop")
    sections = dict(part.split("\n", 1) for part in resumed["briefing"].split("\n## ")[1:])
    (decision,) = resumed["durable_context"]
    assert sections["Latest decisions"] == f"- {decision['summary']} [{decision['id']}]\n"
    assert sections["What changed"].index("Globex") < sections["What changed"].index("Acme")
    assert "refund report" in sections["Open promises"]
    assert sections["Conflicts"].count("Bob lives in") == 2
    assert "Hugo" not in resumed["briefing"]
    assert resumed["current_thread"] == "planning"
    assert resumed["primary_next_step"]["command_hint"] == "memory_mcp list-proposals"
    assert "refund report" in resumed["secondary_next_steps"][0]["title"]

    briefed = ask("up_to_speed", project="shop", include_llm_summary=True)
    assert briefed["briefing"] == resumed["briefing"]
    assert len(briefed["blockers"]) == 2
    assert "without an LLM" in briefed["warnings"][0]
    (proposal,) = ask("list_replacement_proposals", project="shop")["proposals"]
    pair = {proposal["target_summary"], proposal["candidate_summary"]}
    assert pair == {"Bob lives in Oslo.", "Bob lives in Rome."}
    assert ask("resume", project="new")["briefing"] == "Nothing is remembered about new yet."


def test_memories_are_listed_counted_and_traced(shop, connect):
    session = connect("projects", shop)
    ask = asking(session)
    with writing(shop.principal) as write:
        lifecycle.archive(write, [Fact.objects.get(text__contains="Stripe").pk])

    def summaries(**arguments):
        return [
            item["summary"] for item in ask("list_memories", project="shop", **arguments)["items"]
        ]

    assert summaries(status="archived") == ["We decided to use Stripe for payments."]
    assert summaries(status="past") == ["Alice works at Acme."]
    assert summaries(status="active", limit=1, offset=1) == ["Alice works at Globex."]
    overview = ask("overview", project="shop")
    counts = [overview[f"{shelf}_memories"] for shelf in ("active", "past", "archived")]
    assert counts == [2, 1, 1]
    read = session.ask("read_resource", "memory://projects/shop/overview")
    assert json.loads(read.contents[0].text)["response"] == overview

    (old,) = ask("list_memories", project="shop", status="past")["items"]
    first, second = ask("memory_history", memory_id=old["id"])["versions"]
    assert (first["id"], first["valid_to"]) == (old["id"], "2026-02-01T00:00:00Z")
    shop.call("invalidate", fact_id=second["id"], reason="She left.")
    entry = ask("get_memory", memory_id=second["id"])
    assert (entry["canonical_id"], entry["version_no"], entry["is_tombstone"]) == (
        old["id"],
        2,
        True,
    )
    assert entry["sources"][0]["excerpt"] == "Alice works at Globex."
    assert entry["related_memories"][0]["relation_type"] == "supersedes"

    items = ask("list_activities", project="shop")["items"]
    kinds = ["invalidation", "archive", "ingest", "replacement", "ingest", "ingest", "ingest"]
    assert [item["kind"] for item in items] == kinds
    assert items[0]["details"]["reason"] == "She left."
    window = {"since": items[3]["recorded_at"], "before": items[1]["recorded_at"]}
    assert ask("list_activities", project="shop", **window)["items"] == items[2:4]
    assert ask("list_activities", project="shop", kind="archive")["items"] == items[1:2]


def test_a_query_leaves_out_the_past_unless_asked_and_takes_filters(shop, connect):
    shop.remember("Payments are audited by Initech.", project="shop", policy_tags=["audit"])
    ask = asking(connect("projects", shop))

    def found(question, **arguments):
        return [r["summary"] for r in ask("search_all", question=question, **arguments)["results"]]

    assert "Alice works at Acme." not in found("Where does Alice work?")
    assert "Alice works at Acme." in found("Where does Alice work?", include_stale=True)
    assert found("payments", types=["decision"]) == ["We decided to use Stripe for payments."]
    assert found("payments", tags=["audit"]) == ["Payments are audited by Initech."]
    assert found("payments", min_confidence=0.95) == []


def test_the_project_is_the_argument_then_the_flag_then_the_repository(
    owner, connect, tmp_path, monkeypatch
):
    (tmp_path / "shop/.git").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "shop")
    local, flagged = owner.but(is_local=True), owner.but(is_local=True, default_project="blog")
    assert asking(connect("projects", flagged))("overview", project="wiki")["project"] == "wiki"
    assert asking(connect("projects", flagged))("overview")["project"] == "blog"
    owner.ingest("The till takes cards.", project="shop")
    locate_here(local.principal)
    overview = asking(connect("projects", local))("overview")
    assert (overview["project"], overview["repo_root"]) == ("shop", str(tmp_path / "shop"))
    over_http = connect("projects", owner)
    assert over_http.refusal("memory_overview")["error"] == "project: is required."
    assert (
        over_http.refusal("memory_resume", repo_root=str(tmp_path / "shop"))["kind"] == "Validation"
    )


def test_an_imported_transcript_shows_where_its_repository_is(owner, connect, tmp_path):
    (tmp_path / "till/.git").mkdir(parents=True)
    turn = {"type": "user", "sessionId": "s", "uuid": "u", "cwd": str(tmp_path / "till/src")}
    turn |= {"timestamp": "2026-01-01T09:00:00Z", "message": {"content": "The till takes cards."}}
    (tmp_path / "s.jsonl").write_text(json.dumps(turn))
    import_paths(owner.principal, [tmp_path / "s.jsonl"], lambda path, episodes: None)
    (result,) = asking(connect("projects", owner))("search_all", question="cards")["results"]
    assert (result["project"], result["repo_root"]) == ("till", str(tmp_path / "till"))


def test_a_keys_limits_hold(shop, outsider, connect):
    hidden = shop.remember("We decided to sue Initech.", project="shop", policy_tags=["legal"])
    fact_id = hidden["facts"][0]["fact_id"]
    untagged = connect("projects", shop.but(tags=frozenset()))
    for tool in ("resume", "up_to_speed", "list_memories", "list_activities"):
        assert "Initech" in str(connect("projects", shop)(f"memory_{tool}", project="shop"))
        assert "Initech" not in str(untagged(f"memory_{tool}", project="shop"))
    assert asking(untagged)("overview", project="shop")["episodes"] == 4
    blogger = connect("projects", shop.but(projects=frozenset({"blog"})))
    assert blogger.refusal("memory_resume", project="shop")["kind"] == "Forbidden"
    for session in (untagged, blogger, connect("projects", outsider)):
        assert "Initech" not in str(asking(session)("search_all", question="Initech")["results"])
        assert session.refusal("memory_get_memory", memory_id=fact_id)["kind"] == "NotFound"
