import csv
import io
import json

import pytest

from accounts.errors import Invalid, NotFound
from memoryproject.operations.browse.changes import list_changes
from memoryproject.operations.browse.diff import as_csv, diff
from memoryproject.operations.browse.graph import edge_details, neighbours, path_between
from memoryproject.operations.browse.inspector import inspect
from memoryproject.operations.browse.names import find_entities
from memoryproject.operations.browse.overview import overview
from memoryproject.operations.library.listing import list_threads
from memoryproject.operations.write.proposals import list_proposals
from tests.support.cast import Caller


def view(caller, operation, **arguments):
    return json.loads(json.dumps(operation(caller.principal, arguments)["result"]))


def look(caller, target, **paging):
    kind = target.partition(":")[0]
    return view(caller, inspect, target_type=kind, target_id=target, **paging)[kind]


def entity(caller, name):
    return view(caller, find_entities, name=name)[0]["entity_id"]


def first_fact(extraction):
    return extraction["facts"][0]["fact_id"]


def changes(caller, left, right, **more):
    found = view(caller, diff, as_of_left=left, as_of_right=right, **more)
    return {entry["fact"]["content"]: entry["change"] for entry in found["changes"]["entries"]}


def names(graph):
    return [node["canonical_name"] for node in graph["nodes"]]


@pytest.fixture(scope="module")
def story(database):
    caller = Caller.of_new_tenant()
    for content, day, project in [
        ("It rained. Maria Lopez works at Siemens. Nobody minded.", "2020-01-01", "open"),
        ("Maria Lopez joined Nokia.", "2023-01-01", "open"),
        ("Tom Baker works at Nokia.", "2021-01-01", "open"),
        ("Tom Baker lives in Lisbon.", "2021-01-01", "secret"),
        ("Tom Baker lives in Oslo.", "2021-01-01", "secret"),
    ]:
        caller.remember(content, t_ref=day, project=project)
    return caller


def test_a_fact_is_shown_in_its_source_with_what_replaced_it(story):
    (item,) = [i for i in story.recall("Siemens") if "Siemens" in i["content"]]
    seen = look(story, item["fact_id"])
    assert list(seen["excerpt"].values()) == [
        "It rained. ",
        "Maria Lopez works at Siemens.",
        " Nobody minded.",
    ]
    assert [line["content"] for line in seen["superseded_by"]] == ["Maria Lopez joined Nokia."]
    assert seen["history"][-1]["t_invalid"] == "2023-01-01T00:00:00Z"
    assert [term["value"] for term in seen["timeline"]["terms"]] == ["Siemens", "Nokia"]
    assert look(story, seen["superseded_by"][0]["fact_id"])["replaces"] == [seen["fact"]]


def test_an_entity_has_its_own_claims_and_those_that_lead_to_it(story):
    maria, nokia = (look(story, entity(story, name))["timeline"] for name in ("maria", "nok"))
    assert [(term["value"], term["status"]) for term in maria["terms"]] == [
        ("Siemens", "past"),
        ("Nokia", "current"),
    ]
    assert [term["subject"] for term in nokia["terms"]] == ["Tom Baker", "Maria Lopez"]


def test_an_episode_is_paged_with_its_text(owner):
    episode = owner.ingest(" ".join(f"Note number {n} is here." for n in range(5)))
    pages = [look(owner, episode, limit=2, offset=offset) for offset in (0, 2, 4)]
    assert [page["facts"].get("next_offset") for page in pages] == [2, 4, None]
    assert pages[1]["content"] == "Note number 2 is here. Note number 3 is here. "


def test_a_diff_of_what_was_true(story):
    assert changes(story, "2022-01-01", "2024-01-01") == {
        "Maria Lopez joined Nokia.": "added",
        "Maria Lopez works at Siemens.": "changed",
    }
    assert changes(story, "2024-01-01", "2022-01-01") == {
        "Maria Lopez joined Nokia.": "removed",
        "Maria Lopez works at Siemens.": "added",
    }
    paged = view(story, diff, as_of_left="2019-01-01", as_of_right="2024-01-01", limit=2)
    assert (paged["counts"]["added"], len(paged["changes"]["entries"])) == (6, 2)


def test_a_diff_of_what_was_known(owner):
    owner.remember("Maria Lopez works at Siemens.", t_ref="2020-01-01")
    owner.remember("The roof is sound.")
    wrong = first_fact(owner.remember("The gate is green."))
    then = owner.snapshot()["known_at"]
    owner.remember("Maria Lopez joined Nokia.", t_ref="2023-01-01")
    owner.call("invalidate", fact_id=wrong, reason="Repainted.")
    assert changes(owner, then, "2999-01-01", time_axis="ingested") == {
        "Maria Lopez joined Nokia.": "added",
        "Maria Lopez works at Siemens.": "changed",
        "The gate is green.": "removed",
    }


def test_an_exported_cell_is_never_a_formula(owner):
    owner.ingest('=HYPERLINK("http://example.com", "a, b")', speaker="@me", source_id="-1+1")
    found = view(owner, diff, as_of_left="2000-01-01", as_of_right="2999-01-01")
    table = as_csv(found["changes"]["entries"])
    (row,) = csv.DictReader(io.StringIO(table))
    assert row["content"] == '\'=HYPERLINK("http://example.com", "a, b")'
    assert (row["speaker"], row["source_id"]) == ("'@me", "'-1+1")


def test_neighbours_follow_time_depth_and_direction(story):
    maria = entity(story, "Maria")
    assert names(view(story, neighbours, entity_id=maria)) == ["Maria Lopez", "Nokia", "Siemens"]
    assert names(view(story, neighbours, entity_id=maria, valid_at="2021-06-01"))[1:] == ["Siemens"]
    assert names(view(story, neighbours, entity_id=maria, direction="incoming"))[1:] == []
    assert "Tom Baker" in names(view(story, neighbours, entity_id=maria, depth=2))
    cut = view(story, neighbours, entity_id=maria, limit=2)
    assert (len(cut["nodes"]), len(cut["edges"]), cut["truncated"]) == (2, 1, True)
    assert view(story, neighbours, entity_id=maria, as_of="2021-06-01")["edges"] == []


def test_a_path_and_the_facts_under_its_edges(story):
    ends = {"from_entity_id": entity(story, "Siemens"), "to_entity_id": entity(story, "Oslo")}
    path = view(story, path_between, **ends)
    assert names(path) == ["Siemens", "Maria Lopez", "Nokia", "Tom Baker", "Oslo"]
    edges = [view(story, edge_details, triple_id=edge["triple_id"]) for edge in path["edges"]]
    assert [line for edge in edges for line in edge["facts"]] == path["facts"]
    assert not view(story, path_between, **ends, max_depth=3)["found"]


def test_the_queue_has_a_conflict(story):
    (question,) = view(story, list_proposals)
    assert {question["target_value"], question["candidate_value"]} == {"Lisbon", "Oslo"}


@pytest.mark.parametrize("stranger", ["limited", "outsider"])
def test_no_view_shows_what_the_caller_may_not_read(story, outsider, stranger):
    caller = story.but(projects=frozenset({"open"})) if stranger == "limited" else outsider
    tom, always = entity(story, "Tom"), {"as_of_left": "2000-01-01", "as_of_right": "2999-01-01"}
    asked = [
        (overview, {}),
        (list_proposals, {}),
        (list_threads, {}),
        (neighbours, {}),
        (find_entities, {"name": "o"}),
        (list_changes, always),
        (list_changes, always | {"time_axis": "ingested"}),
        (diff, always),
        (diff, always | {"time_axis": "ingested"}),
    ]
    if stranger == "limited":
        asked += [(neighbours, {"entity_id": tom})]
        asked += [(inspect, {"target_type": "entity", "target_id": tom})]
    for operation, arguments in asked:
        assert "Oslo" in str(view(story, operation, **arguments))
        assert "Oslo" not in str(view(caller, operation, **arguments))
    oslo = look(story, entity(story, "Oslo"))
    (line,) = oslo["facts"]["entries"]
    for target in (oslo["entity_id"], line["fact_id"], line["source_episode"]):
        with pytest.raises(NotFound):
            look(caller, target)
    (edge,) = view(story, neighbours, entity_id=oslo["entity_id"])["edges"]
    with pytest.raises(NotFound):
        view(caller, edge_details, triple_id=edge["triple_id"])


def test_an_id_must_be_of_the_type_named(owner):
    with pytest.raises(Invalid, match="target_id"):
        view(owner, inspect, target_type="fact", target_id=owner.ingest("A note."))
