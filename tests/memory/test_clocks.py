"""Valid time and known time, as a caller sees them."""

import threading
from zoneinfo import ZoneInfo

import pytest
from django.db import connection
from django.utils import timezone

from memory.clock import writing
from memory.sources.drafts import Draft
from memoryproject.operations.write.storing import store_drafts


@pytest.fixture
def ferry(owner):
    return owner.remember("The ferry runs hourly.", t_ref="2020-01-01")["facts"][0]["fact_id"]


def test_an_invalidated_fact_leaves_recall_but_not_history(owner, ferry):
    before = owner.snapshot()
    owner.call("invalidate", fact_id=ferry, reason="new timetable", t_invalid="2022-01-01")
    assert owner.recall("ferry") == owner.recall("ferry", valid_at="2022-01-01") == []
    (then,) = owner.recall("ferry", valid_at="2021-12-31")
    assert (then["status"], then["t_invalid"]) == ("current", "2022-01-01T00:00:00Z")
    (as_known,) = owner.recall("ferry", **before)
    assert "t_invalid" not in as_known


def test_an_empty_tenant_has_a_snapshot_too(owner):
    empty = owner.snapshot()
    owner.ingest("The ferry runs hourly.", t_ref="2020-01-01")
    assert owner.recall("ferry", **empty) == []


def test_invalidating_at_the_start_means_never_true(owner, ferry):
    owner.call("invalidate", fact_id=ferry, reason="misheard", t_invalid="2019-01-01")
    assert owner.recall("ferry", valid_at="2020-01-01") == []


def test_invalidating_again_changes_nothing(owner, ferry):
    histories = []
    for _ in range(2):
        owner.call("invalidate", fact_id=ferry, reason="sunk")
        histories.append(owner.call("explain", context_items=[ferry])["result"][0]["history"])
    assert histories[0] == histories[1]
    assert histories[0][-1]["reason"] == "sunk"


def test_an_end_in_the_future_hides_nothing_yet(owner, ferry):
    owner.call("invalidate", fact_id=ferry, reason="bridge", t_invalid="2999-01-01")
    assert [item["status"] for item in owner.recall("ferry")] == ["current"]


def test_asked_at_sets_the_status_and_filters_nothing(owner, ferry):
    assert [item["status"] for item in owner.recall("ferry", asked_at="2019-01-01")] == ["upcoming"]


def test_as_of_points_to_valid_at_when_it_hides_imported_history(owner, ferry):
    context = owner.call("assemble_context", query="ferry", as_of="2021-01-01")
    assert context["result"] == []
    assert "valid_at" in context["guidance"]


def test_offsets_are_honoured_and_bare_times_are_in_the_tenants_zone(owner):
    owner.ingest("The buoy was replaced.", t_ref="2026-03-02T00:20:00+13:00")
    assert owner.recall("buoy")[0]["t_valid"] == "2026-03-01T11:20:00Z"
    in_tokyo = owner.but(zone=ZoneInfo("Asia/Tokyo"))
    assert in_tokyo.recall("buoy", valid_at="2026-03-01T20:30")
    assert not in_tokyo.recall("buoy", valid_at="2026-03-01T20:10")


def test_a_write_in_flight_never_joins_an_earlier_snapshot(owner):
    stamped, may_commit = threading.Event(), threading.Event()

    def slow_write():
        with writing(owner.principal):
            store_drafts(owner.principal, [Draft(content="The ferry is late.")])
            stamped.set()
            may_commit.wait()
        connection.close()

    writer = threading.Thread(target=slow_write, daemon=True)
    writer.start()
    assert stamped.wait(60)
    during = owner.call("assemble_context", query="ferry", known_at=timezone.now().isoformat())
    may_commit.set()
    writer.join()
    assert owner.recall("ferry", **during["snapshot"]) == during["result"] == []
    assert owner.recall("ferry")
