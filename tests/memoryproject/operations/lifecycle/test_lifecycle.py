import io
import json
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.test import override_settings
from django.utils import timezone
from django_q.models import OrmQ, Schedule
from django_q.scheduler import scheduler
from django_q.signing import SignedPackage

from accounts.errors import Forbidden, Invalid, NotFound
from accounts.principal import Trust
from memoryproject.operations.lifecycle import schedules
from memoryproject.operations.lifecycle.archiving import archive_candidates, restore_archived
from memoryproject.operations.lifecycle.communities import rebuild_communities
from memoryproject.operations.lifecycle.dashboard import lifecycle_dashboard
from memoryproject.operations.lifecycle.decay import recompute_decay
from retrieval.upkeep import usage
from tests.support import story


def days_ago(days):
    return (timezone.now() - timedelta(days=days)).isoformat()


def do(caller, operation, **arguments):
    return operation(caller.principal, {"confirmed": True} | arguments)["result"]


def dashboard(caller, **arguments):
    return lifecycle_dashboard(caller.principal, arguments)["result"]


def candidates(caller):
    listed = dashboard(caller)["candidates"]
    return {episode["excerpt"] for episode in listed}


@pytest.fixture
def months_later(monkeypatch):
    """Only the database says when a row was learned, so it is the present that moves."""

    def move():
        usage.flush()
        later = timezone.now() + timedelta(days=100)
        monkeypatch.setattr(timezone, "now", lambda: later)

    return move


@pytest.fixture
def at_once():
    with override_settings(LIFECYCLE_ARCHIVAL_AGE_DAYS=0):
        yield


def test_confidence_halves_with_each_half_life_and_use_brings_it_back(owner):
    for days, text in ((0, "A new pump."), (365, "An old pump."), (730, "An ancient pump.")):
        owner.remember(text, t_ref=days_ago(days))
    owner.remember("A pump of the Romans.", t_ref="0100-01-01")

    def confidences():
        items = owner.recall("pump", compact=False)
        assert {item["status"] for item in items} == {"current"}
        return sorted(item["confidence"] for item in items)

    counts = {"dry_run": False, "facts": 4, "lowered": 3, "raised": 0}
    assert do(owner, recompute_decay) == counts
    assert do(owner, recompute_decay)["lowered"] == 0
    assert dashboard(owner)["faded_facts"] == 2
    assert confidences() == [0, 0.23, 0.45, 0.9]
    assert do(owner, recompute_decay)["raised"] == 3
    assert confidences() == [0.9] * 4


def test_what_counts_as_cold(owner, months_later):
    cold = {"The hall smelled of paint.", "Ida lives in Oslo."}
    for text in [*cold, "We decided to use oak.", "I promised to call Omar."]:
        owner.remember(text, t_ref="2015-01-01")
    owner.remember("Ida moved to Bergen.", t_ref="2016-01-01")
    owner.remember("The yard smelled of tar. I prefer tea.", t_ref="2015-01-01")
    owner.remember("The shed smelled of hay.", t_ref=days_ago(10))
    assert candidates(owner) == set()  # They are old, but were only just learned.
    months_later()
    assert candidates(owner) == cold
    assert candidates(owner.but(projects=frozenset({"web"}))) == set()
    assert do(owner, archive_candidates)["episodes"] == 2
    shown = dashboard(owner, limit=1)
    assert (shown["facts"], shown["archived_facts"]) == (8, 2)
    assert (shown["candidates"], shown["more_archived"]) == ([], True)
    assert shown["archived"][0]["facts"] == 1


def test_use_holds_off_archiving(owner, at_once):
    used = owner.remember("The hall smelled of paint.", t_ref="2015-01-01")["facts"][0]
    owner.remember("The yard smelled of tar.", t_ref="2015-01-01")
    owner.call("explain", context_items=[used["fact_id"]])
    usage.flush()
    assert candidates(owner) == {"The yard smelled of tar."}


def test_the_archived_leave_ordinary_recall_only(owner, at_once):
    said = owner.remember("The hall smelled of paint.", t_ref="2015-03-04")
    before, (item,) = owner.snapshot(), owner.recall("hall paint", valid_at="2016-01-01")
    target = {"target_ids": [said["episode_id"]]}
    assert do(owner, archive_candidates, **target)["episode_ids"] == [said["episode_id"]]
    assert do(owner, archive_candidates, **target)["facts"] == 0
    while_archived = owner.snapshot()

    assert owner.recall("hall paint") == owner.recall("hall paint", view_mode="wake_up") == []
    for when in (
        before,
        {"valid_at": "2016-01-01"},
        {"window_start": "2015-01-01"},
        {"view_mode": "timeline"},
    ):
        assert owner.recall("hall paint", **when) == [item]
    assert owner.contents("What did the hall smell of in March 2015?") == [item["content"]]
    assert owner.call("explain", context_items=[item["fact_id"]])["result"][0]["quote"]

    assert do(owner, restore_archived, target_ids=[item["fact_id"]])["facts"] == 1
    assert owner.recall("hall paint") == [item]
    assert owner.recall("hall paint", **while_archived) == []


def test_a_restored_episode_is_not_cold_again_at_once(owner, at_once):
    owner.remember("The hall smelled of paint.", t_ref="2015-01-01")
    do(owner, restore_archived, target_ids=do(owner, archive_candidates)["episode_ids"])
    assert candidates(owner) == set()


def test_news_leaves_a_fact_archived_and_saying_it_again_does_not(owner):
    said = [owner.remember(text) for text in ("Ida lives in Oslo.", "The kiln is hot.")]
    do(owner, archive_candidates, target_ids=[each["episode_id"] for each in said])
    owner.remember("Ida moved to Bergen.")
    assert owner.contents("Where does Ida live?") == ["Ida moved to Bergen."]
    owner.remember("The kiln is hot.")
    assert "The kiln is hot." in owner.contents("kiln")


def test_a_dry_run_says_the_same_and_changes_no_row(owner, at_once):
    hidden = owner.remember("Omar Haddad works at Northwind.")["episode_id"]
    do(owner, archive_candidates, target_ids=[hidden])
    owner.remember("The hall smelled of paint.", t_ref="2015-01-01")
    for operation, arguments in [
        (recompute_decay, {}),
        (archive_candidates, {}),
        (restore_archived, {"target_ids": [hidden]}),
        (rebuild_communities, {}),
    ]:
        with pytest.raises(Invalid, match="confirmed"):
            operation(owner.principal, arguments)
        before = story.rows(owner)
        preview = operation(owner.principal, {"dry_run": True} | arguments)["result"]
        assert story.rows(owner) == before
        assert do(owner, operation, **arguments) == preview | {"dry_run": False}
        assert story.rows(owner) != before


def test_who_may_archive_what(owner, outsider):
    signed = owner.but(trust=Trust.OPERATOR).ingest("Signed.")
    with pytest.raises(Forbidden):
        do(owner, archive_candidates, target_ids=[signed])
    for caller in (outsider, owner.but(projects=frozenset({"web"}))):
        with pytest.raises(NotFound):
            do(caller, restore_archived, target_ids=[signed])
    with pytest.raises(Forbidden):
        do(owner.but(tags=frozenset()), rebuild_communities)


def test_the_command(owner):
    def run(*words):
        out = io.StringIO()
        call_command("lifecycle", *words, "--tenant", owner.membership.tenant.slug, stdout=out)
        return json.loads(out.getvalue())["result"]

    episode_id = owner.ingest("The kiln is hot.")
    assert run("archive-candidates", "--dry-run", episode_id)["facts"] == 1
    assert run("dashboard")["archived"] == []
    run("archive-candidates", episode_id, "--confirmed")
    assert run("dashboard", "--limit", "5")["archived"][0]["episode_id"] == episode_id
    with pytest.raises(Invalid, match="confirmed"):
        run("recompute-decay")


def test_the_schedules_follow_the_settings_and_reach_each_tenant(owner, outsider, at_once):
    def queued():
        tasks = [SignedPackage.loads(row.payload) for row in OrmQ.objects.order_by("pk")]
        OrmQ.objects.all().delete()
        return [task["args"] for task in tasks if task["func"] == "memoryproject.tasks.upkeep"]

    for caller in (owner, outsider):
        caller.remember("The hall smelled of paint.", t_ref="2015-01-01")
    with override_settings(LIFECYCLE_ENABLED=True, LIFECYCLE_DECAY_INTERVAL_SECS=90):
        schedules.install()
        scheduler()
        schedules.install()
        scheduler()
        assert sorted(Schedule.objects.values_list("minutes", flat=True)) == [2, 1440]
        steps = queued()
        assert sorted(steps) == [("archival",), ("decay",)]
        # Earlier tests' tenants are passed over.
        turns = [(step, owner.principal.tenant_id - 1) for (step,) in steps]
        while turns:
            schedules.take_turns(*turns.pop())
            turns += queued()
    for caller in (owner, outsider):
        shown = dashboard(caller)
        assert (shown["faded_facts"], shown["archived_facts"]) == (1, 1)
    schedules.install()
    assert not Schedule.objects.exists()
