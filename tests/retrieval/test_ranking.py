from datetime import UTC, datetime

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memory.sources.drafts import Draft
from memoryproject.operations.write.storing import store_drafts
from retrieval.graph.entities import present
from retrieval.index import postings
from retrieval.lazy_model import LazyModel
from retrieval.question import read_question
from retrieval.ranking import reranking, small_scope


def test_an_irregular_verb_matches_its_base_form(owner):
    owner.ingest("Noor sold the canoe.")
    owner.ingest("Noor bought the kayak.")
    assert owner.contents("What did Noor sell?")[0] == "Noor sold the canoe."


def test_a_score_is_the_sum_of_its_named_signals(owner):
    owner.remember("I repotted the fig.", speaker="Ann", t_ref="2025-04-02")
    (item,) = owner.recall("What did Ann repot in April 2025?", compact=False)
    assert {"words", "meaning", "speaker", "date"} <= item["score"].keys()
    total = sum(item["score"].values())
    assert item["relevance"] == pytest.approx(total / (total + 6), abs=0.005)


def test_the_exact_match_leads_its_chattier_neighbours(owner):
    for text in (
        "Good morning.",
        "It is cold again.",
        "The boiler belongs to the landlord.",
        "I visited Marta in Ghent.",
    ):
        owner.remember(text, thread="flat")
    assert "landlord" in owner.contents("Who does the boiler belong to?")[0]


def test_a_day_alone_finds_what_was_said_on_it(owner):
    owner.ingest("Oiled the lathe.", t_ref="2025-06-02T10:00")
    owner.ingest("Swept the yard.", t_ref="2025-04-01T10:00")
    assert owner.contents("What happened yesterday?", asked_at="2025-06-03") == ["Oiled the lathe."]


@pytest.mark.parametrize(
    ("text", "is_dated"),
    [
        ("Who was in on Friday?", True),
        ("Who is in on Friday?", False),
        ("What have we shipped this week?", True),
        ("What shall I cook today?", False),
        ("Who leads the team in 2019?", True),
    ],
)
def test_only_a_date_that_is_looked_back_on_counts(text, is_dated):
    assert bool(read_question(text, datetime(2025, 6, 3, 12, tzinfo=UTC)).periods) == is_dated


def test_an_age_is_not_a_matter_of_the_past():
    texts = ("How old is the boiler?", "What is my old address?")
    now = datetime(2025, 6, 3, tzinfo=UTC)
    assert [read_question(text, now).about_the_past for text in texts] == [False, True]


@pytest.mark.parametrize(
    ("text", "looks_back"),
    [
        ("How old may a callback be before we refuse it?", False),
        ("What should I run before pushing?", False),
        ("My address before I moved", True),
        ("Where did I live before joining Halden?", True),
        ("The port before the change", True),
    ],
)
def test_before_looks_back_only_if_it_is_about_the_past(text, looks_back):
    assert read_question(text, datetime(2025, 6, 3, tzinfo=UTC)).looks_back == looks_back


def test_repeats_collapse_into_the_latest(owner):
    for day in (3, 9, 5):
        owner.remember("The kiln needs a shelf.", source_id=f"d{day}", t_ref=f"2025-01-0{day}")
    owner.remember("The kiln is in the barn.", source_id="other")
    found = owner.recall("kiln shelf", budget=2)
    assert [item["source_id"] for item in found] == ["d9", "other"]


def test_the_same_words_are_no_repeat_from_another_person_or_on_a_timeline(owner):
    for speaker, day in (("Ann", 1), ("Ann", 2), ("Ben", 3)):
        owner.remember("I swam a mile.", speaker=speaker, t_ref=f"2025-01-0{day}")
    assert len(owner.recall("swim a mile")) == 2
    assert len(owner.recall("swim a mile", view_mode="timeline")) == 3


def test_one_source_leaves_room_for_others_yet_can_fill_a_reply(owner):
    manual = "\n".join(f"# Part {n}\nGrease the winch, then grease the winch." for n in range(9))
    owner.ingest(manual, source_id="manual")
    assert len(owner.recall("grease winch")) == 5
    owner.ingest("Somebody should grease that winch some time.", source_id="note")
    assert "note" in [item["source_id"] for item in owner.recall("grease winch")]


def test_of_two_near_equal_answers_the_later_leads_unless_the_question_looks_back(owner):
    owner.remember("My stamp album holds forty stamps.", speaker="user", t_ref="2025-01-01")
    owner.remember(
        "After the fair, the album that I keep holds ninety stamps.",
        speaker="user",
        t_ref="2025-05-01",
    )
    latest = owner.recall("How many stamps does my album hold?", compact=False)[0]
    assert "ninety" in latest["content"]
    assert latest["score"]["recency"] > 0
    assert "forty" in owner.contents("How many stamps did my album hold originally?")[0]


def test_a_question_about_the_earlier_value_is_led_by_it(owner):
    owner.remember("The lifetime of trial accounts is 48 hours.", t_ref="2025-01-01")
    owner.remember("The lifetime of trial accounts is now 12 hours.", t_ref="2025-05-01")
    assert "12" in owner.contents("What is the lifetime of trial accounts?")[0]
    assert "48" in owner.contents("What was the original lifetime of trial accounts?")[0]


def test_a_later_note_on_another_subject_does_not_lead(owner):
    owner.remember("The north pier ferry leaves from gate four.", t_ref="2025-01-01")
    owner.remember("The south pier ferry leaves from gate nine.", t_ref="2025-05-01")
    assert "four" in owner.contents("Which gate does the north pier ferry leave from?")[0]


def test_an_alias_finds_the_name_that_it_stands_for(owner):
    owner.ingest("Hesperus needs new brakes.")
    assert not owner.contents("Blue Van")
    owner.call("resolve", entity_type="product", canonical_name="Hesperus", aliases=["Blue Van"])
    assert owner.contents("Blue Van") == ["Hesperus needs new brakes."]


def test_common_terms_are_read_in_part_and_still_count(owner, monkeypatch):
    monkeypatch.setattr(postings, "MAX_READ", 40)
    monkeypatch.setattr(postings, "MIN_SHARE", 40)
    monkeypatch.setattr(small_scope, "FEW", 0)
    old = [
        Draft(content="Gravel for the pond.", project="small"),
        Draft(content="Sand for a pond."),
    ]
    crowd = [Draft(content=f"Gravel load {n}.") for n in range(80)]
    store_drafts(owner.principal, [*old, *crowd])
    with owner.scope():
        read = postings.read(present(owner.principal), ["gravel"])
    assert (len(read.lists["gravel"]), read.common["gravel"]) == (40, pytest.approx(81, abs=8))
    assert owner.contents("pond gravel")[0] == "Gravel for the pond."
    assert owner.contents("gravel", project="small") == ["Gravel for the pond."]


def test_a_short_question_finds_an_old_passage_by_common_terms_alone(owner, monkeypatch):
    monkeypatch.setattr(postings, "MAX_READ", 100)
    monkeypatch.setattr(postings, "MIN_SHARE", 30)
    crowd = [f"{load} load {n}." for n in range(40) for load in ("Gravel", "Sand")]
    texts = ["Gravel goes under sand.", *crowd]
    store_drafts(owner.principal, [Draft(content=text) for text in texts])
    assert owner.contents("gravel sand")[0] == texts[0]
    with owner.scope():
        longer = postings.read(present(owner.principal), ["gravel", "sand", "clay", "lime"])
    assert [len(rows) for rows in longer.lists.values()] == [30, 30, 0, 0]


@pytest.mark.parametrize("process", ["ingest", "remember"])
@pytest.mark.parametrize(
    ("query", "verdict"),
    [
        ("Where does Ingrid Solberg keep her bees?", "found"),
        ("Where are the bees?", "found"),
        ("Ingrid", "found"),
        ("What is Ingrid's blood type?", "weak"),
        ("What is Ingrid Solberg's shoe size?", "weak"),
        ("How deep is the harbour?", "none"),
    ],
)
def test_evidence_needs_more_than_a_known_name(owner, process, query, verdict):
    getattr(owner, process)("Ingrid Solberg keeps her bees behind the chapel.")
    assert owner.call("assemble_context", query=query)["evidence"] == verdict


def test_an_invalidated_sentence_is_no_evidence(owner):
    facts = owner.remember("The vault code is tulip. Lunch is at noon.")["facts"]
    owner.call("invalidate", fact_id=facts[0]["fact_id"], reason="wrong")
    assert owner.call("assemble_context", query="What is the vault code?")["evidence"] != "found"


def test_without_its_model_rerank_says_so_and_still_answers(owner, monkeypatch):
    def load():
        raise ImportError("it is not installed")

    monkeypatch.setattr(reranking, "reranker", LazyModel("reranking model", load))
    owner.remember("The ladder is in the loft.")
    context = owner.call("assemble_context", query="ladder", rerank=True)
    assert (context["status"], len(context["result"])) == ("partial", 1)
    assert "Not reranked" in context["warnings"][0]


def test_the_reranker_favours_the_passage_that_answers(owner, models_extra):
    owner.remember("Somebody asked about the height of the mast.")
    owner.remember("The mast stands eleven metres tall.")
    found = owner.recall("What is the height of the mast?", rerank=True, compact=False)
    gain = {item["content"][:8]: item["score"]["rerank"] for item in found}
    assert gain["The mast"] > gain["Somebody"]


def test_the_reranker_also_lifts_the_rest_of_the_answers_thread(owner, models_extra):
    owner.remember("The mast stands eleven metres tall.", thread="boat")
    owner.remember("Paint the mast blue.", thread="boat")
    owner.remember("Paint the mast red.", thread="radio")
    found = owner.recall("What is the height of the mast?", rerank=True, compact=False)
    gain = {item["content"].split()[-1]: item["score"]["rerank"] for item in found}
    assert gain["tall."] > gain["blue."] > gain["red."] + 1


@pytest.mark.parametrize("budget", [1, 40])
@pytest.mark.parametrize(("project", "count"), [("", 11), ("shop", 12)])
def test_a_recall_runs_a_fixed_number_of_queries(owner, budget, project, count):
    owner.remember("Crate 0 holds pears.", project="shop")
    crates = [Draft(content=f"Crate {n} holds figs.", project="shop") for n in range(1, 60)]
    store_drafts(owner.principal, crates)
    with CaptureQueriesContext(connection) as queries:
        found = owner.recall(
            "Which crate holds fruit?", budget=budget, max_tokens=9000, project=project
        )
    assert len(found) == budget
    assert len(queries) == count
