import pytest

from memoryproject.operations.recall.items import size_of
from retrieval.views import default_view


def look(caller, view_mode, query="anything", **arguments):
    return caller.call("assemble_context", query=query, view_mode=view_mode, **arguments)


def contents(context):
    return [item["content"] for item in context["result"]]


def test_a_timeline_is_the_best_items_oldest_first(owner):
    owner.remember("The invoice is overdue.", t_ref="2020-01-01")
    for colour, day in (("red", "2024-05-01"), ("blue", "2022-05-01"), ("grey", "2023-05-01")):
        owner.remember(f"We painted the shed {colour}.", t_ref=day)
    for mode, query in (("timeline", "shed"), (None, "How has the shed changed over time?")):
        context = look(owner, mode, query, budget=3)
        assert [item["t_valid"][:4] for item in context["result"]] == ["2022", "2023", "2024"]
        assert context["view_mode"] == "timeline"
    assert "view_mode" not in look(owner, "ranked", "the history of the shed")


@pytest.mark.parametrize(
    ("query", "view"),
    [
        ("Give me a timeline of the migration", "timeline"),
        ("What is Ann's employment history?", "timeline"),
        ("How did the budget change?", "timeline"),
        ("Who wrote a book on the history of salt?", "ranked"),
        ("How did Ann get home?", "ranked"),
    ],
)
def test_only_questions_about_a_sequence_choose_the_timeline(query, view):
    assert default_view(query) == view


def test_facets_count_facts(owner):
    owner.remember("We decided on oak. It is dear.", project="house", policy_tags=["money"])
    owner.remember("The hull leaks.", project="boat", speaker="Ann")
    counts = {(row["facet"], row["value"]): row["facts"] for row in look(owner, "facets")["facets"]}
    assert counts == {
        ("project", "house"): 2,
        ("project", "boat"): 1,
        ("fact_type", "note"): 2,
        ("fact_type", "decision"): 1,
        ("source_type", "note"): 3,
        ("speaker", "Ann"): 1,
        ("policy_tag", "money"): 2,
    }


@pytest.mark.parametrize("view_mode", ["timeline", "wake_up", "facets", "map"])
def test_a_view_shows_nothing_beyond_its_filters(owner, view_mode):
    owner.remember("Ann Lee met Bo Chan in Oslo.", project="open")
    before = owner.snapshot()["known_at"]
    hidden = "I will see Ann Lee and Zelda Quist. Zelda Quist met Bo Chan."
    owner.remember(hidden, project="zelda", policy_tags=["zelda"], speaker="Zelda")
    assert "Zelda" in str(look(owner, view_mode, "Ann Lee"))
    for context in (
        look(owner.but(projects=frozenset({"open"})), view_mode, "Ann Lee"),
        look(owner.but(tags=frozenset()), view_mode, "Ann Lee"),
        look(owner, view_mode, "Ann Lee", known_at=before),
    ):
        assert context["result"]
        assert "zelda" not in str(context).lower()


@pytest.mark.parametrize("view_mode", ["timeline", "wake_up", "facets", "map"])
def test_a_view_fits_max_tokens(owner, view_mode):
    for number in range(8):
        owner.ingest(f"Ann Lee sent load {number} of gravel to Oslo.", project=f"site-{number}")
    for max_tokens in (64, 150, 400):
        context = look(owner, view_mode, "gravel", max_tokens=max_tokens)
        assert size_of(context) <= 4 * max_tokens
    assert context["result"]
