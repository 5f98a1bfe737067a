from datetime import UTC, datetime

import pytest
from django.utils import timezone

from memory.sources.drafts import Draft
from memoryproject.models import Job
from memoryproject.operations.recall.items import size_of
from memoryproject.operations.write.storing import store_drafts
from retrieval.ranking import small_scope


@pytest.fixture(params=["few", "many"])
def in_view(request, monkeypatch):
    """What a narrow filter admits is searched in one way if it is little, and in another if not."""
    if request.param == "many":
        monkeypatch.setattr(small_scope, "FEW", 0)


def test_content_is_found_by_its_words_before_any_job_has_run(owner):
    owner.ingest("The orchard gate sticks in wet weather.")
    context = owner.call("assemble_context", query="orchard gates")
    assert (context["status"], context["pending"], context["evidence"]) == ("partial", 1, "found")


def test_a_recall_warns_those_who_may_read_an_episode_that_its_processing_failed(owner):
    owner.ingest("The orchard gate sticks.", project="farm")
    Job.objects.filter(tenant_id=owner.principal.tenant_id).update(state=Job.State.FAILED)
    context = owner.call("assemble_context", query="gate")
    assert (len(context["result"]), context["pending"]) == (1, 0)
    assert "failed for 1 episode" in context["warnings"][0]
    for project, is_told in (("farm", True), ("shop", False)):
        limited = owner.but(projects=frozenset([project]))
        assert ("warnings" in limited.call("assemble_context", query="gate")) == is_told


def test_pending_counts_only_what_the_key_may_read(owner):
    owner.ingest("The orchard gate sticks.", policy_tags=["private"])
    owner.ingest("The garden gate squeaks.")
    callers = (owner, owner.but(tags=frozenset()))
    assert [caller.call("assemble_context", query="gate")["pending"] for caller in callers] == [
        2,
        1,
    ]


def test_a_question_from_the_future_hides_nothing_that_has_yet_to_end(owner):
    (fact,) = owner.remember("The orchard gate sticks.")["facts"]
    owner.call("invalidate", fact_id=fact["fact_id"], reason="new gate", t_invalid="2990-01-01")
    assert [item["status"] for item in owner.recall("gate", asked_at="2999-01-01")] == ["past"]


@pytest.mark.parametrize("year", [2995, 3005])
def test_a_snapshot_from_the_future_is_the_same_once_an_end_has_come(owner, monkeypatch, year):
    (fact,) = owner.remember("The orchard gate sticks.")["facts"]
    owner.call("invalidate", fact_id=fact["fact_id"], reason="new gate", t_invalid="2990-01-01")
    then = owner.call("assemble_context", query="gate", asked_at="2999-01-01")
    monkeypatch.setattr(timezone, "now", lambda: datetime(year, 1, 1, tzinfo=UTC))
    again = owner.call("assemble_context", query="gate", **then["snapshot"])
    assert (again["result"], again["snapshot"]) == (then["result"], then["snapshot"])
    assert then["result"]
    assert not owner.recall("gate", asked_at="2999-01-01")


def test_content_is_found_by_its_meaning(owner):
    for text in ("My puppy chewed the sofa.", "The invoice is overdue.", "It rained all week."):
        owner.remember(text)
    best = owner.recall("dog ruined furniture", compact=False)[0]
    assert (best["content"], best["retrieval_tier"]) == ("My puppy chewed the sofa.", "semantic")


@pytest.mark.parametrize(
    ("query", "wanted", "other"),
    [
        ("电梯维修", "大楼的电梯周一维修", "食堂周五提前关门"),
        ("ラーメン", "駅前のラーメン屋は休みです", "図書館は九時に開きます"),
        ("🎻", "Concert tonight 🎻", "Football tonight ⚽"),
        ("zurich", "We met in Zürich.", "We met in Basel."),
        ("K-17", "Valve K-17 leaks.", "Valve K-18 leaks at 17 bar."),
        ("to be or not to be", "To be or not to be.", "A walk in the park."),
        ("heron", "# Heron\nIt is late.", "# Osprey\nIt is late."),
    ],
)
def test_words_match_in_any_script_or_place(owner, query, wanted, other):
    owner.ingest(wanted)
    owner.ingest(other)
    assert owner.contents(query)[0] == wanted.removeprefix("# ")


def test_a_reply_is_found_by_the_turn_that_it_answers(owner):
    owner.remember("Which instrument are you learning?", thread="chat", speaker="Ann")
    owner.remember("Mostly I struggle along with an old theorbo.", thread="chat", speaker="Ben")
    owner.remember("I fixed the shed roof.", thread="other", speaker="Ben")
    found = owner.contents("Which instrument is Ben learning?")
    assert "Mostly I struggle along with an old theorbo." in found[:2]


def test_a_date_in_the_question_favours_that_time(owner):
    owner.remember("We had lunch at the harbour.", t_ref="2025-03-04")
    owner.remember("We had lunch at the museum.", t_ref="2025-09-04")
    assert "harbour" in owner.contents("Where was lunch in March 2025?")[0]
    assert "museum" in owner.contents("Where was lunch last week?", asked_at="2025-09-10")[0]


def test_an_unknown_subject_is_declined(owner):
    owner.remember("The florist opens at dawn.")
    context = owner.call("assemble_context", query="Which torque does the crankshaft need?")
    assert (context["evidence"], context["result"]) == ("none", [])


def test_filters_apply_before_the_cut(owner, in_view):
    crowd = [Draft(content=f"Gravel, gravel and gravel {n}.", project="big") for n in range(400)]
    wanted = Draft(content="A long note that at last mentions some gravel.", project="small")
    store_drafts(owner.principal, [wanted, *crowd])
    assert owner.contents("gravel", project="small") == [wanted.content]


def test_an_item_is_the_matching_fact_with_its_neighbours(owner):
    filler = " ".join(f"Shelf {number} holds nothing of note at all." for number in range(20))
    owner.remember(f"{filler} The sextant is in the attic. It needs oil.")
    item = owner.recall("sextant", compact=False)[0]
    assert item["quote"] == "The sextant is in the attic."
    assert item["content"].endswith("at all. The sextant is in the attic. It needs oil.")
    assert len(item["content"]) <= 600


@pytest.mark.parametrize("compact", [True, False])
def test_the_whole_reply_fits_max_tokens(owner, compact):
    for number, place in enumerate(("橋", "pier", "quay", "mill", "barn", "ford", "weir", "kiln")):
        owner.ingest(f"Load {number} of gravel went to the {place}" + f", past the {place}" * 12)
    for max_tokens in (64, 300, 700):
        context = owner.call(
            "assemble_context", query="gravel", budget=8, max_tokens=max_tokens, compact=compact
        )
        assert size_of(context) <= max_tokens * 4
        assert len(context["result"]) + context["omitted"] == 8
    assert context["result"]


def scores(caller, **arguments):
    found = caller.recall("Is the walrus merger off?", compact=False, **arguments)
    return {item["content"]: item["score"] for item in found}


def test_a_small_project_is_ranked_as_if_it_were_alone(owner):
    owner.remember("The walrus naps at noon.", project="zoo")
    owner.remember("A merger of two pools is planned.", project="zoo")
    alone = scores(owner, project="zoo")
    owner.remember("The merger is on. So is the other merger.", project="bank")
    assert len(alone) == 2
    assert scores(owner, project="zoo") == alone


@pytest.mark.parametrize("limit", [{"tags": frozenset()}, {"projects": frozenset(["open"])}])
def test_hidden_text_leaves_no_trace_in_a_limited_keys_scores(owner, limit, in_view):
    for text in ("The walrus naps at noon.", "A merger of two lanes slows the traffic."):
        owner.remember(text, project="open", thread="talk")
    limited = owner.but(**limit)
    before = scores(limited), scores(owner)
    secret = "The merger with the rival firm was called off this morning, quietly."
    owner.remember(secret, project="board", policy_tags=["board"], thread="talk")
    assert scores(limited) == before[0]
    assert all(scores(owner)[text] != score for text, score in before[1].items())
