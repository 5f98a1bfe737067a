import random
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from memory.clock import last_stamp
from memory.models import Clustering, Fact
from memoryproject.operations.jobs import runner
from retrieval.filters import Filters
from retrieval.graph import communities
from retrieval.graph import paths as graph
from retrieval.question import read_question

MENTORS, SAILS = "Noor mentors Piet.", "Piet sails with Inga."
CREW = "Noor met Piet.\n\nPiet met Inga.\n\nInga met Noor."
STACK = "We run Redis beside Kafka.\n\nWe feed Flink from Kafka.\n\nWe back Flink with Redis."


def filters_of(caller, **options):
    with caller.scope():
        now = {"known_at": last_stamp(caller.principal), "asked_at": timezone.now()}
    return Filters(reader=caller.principal, **now | options)


def ask(caller, read, *arguments, **options):
    filters = filters_of(caller, **options)
    with caller.scope():
        return read(filters, *arguments)


def question(text):
    return read_question(text, timezone.now())


def connected(caller, text, limit=10, **options):
    found = ask(caller, graph.connected_facts, question(text), limit, **options)
    with caller.scope():
        return [(Fact.objects.get(pk=pk).text, path) for pk, path in found]


def clusters(caller, **options):
    found = ask(caller, communities.communities, 10, **options)
    return sorted(sorted(m["canonical_name"] for m in cluster["members"]) for cluster in found)


@pytest.mark.parametrize(
    "text",
    [
        "How is Noor connected to Inga?",
        "what is the relationship between noor and inga",
        "What do Noor and Inga have in common?",
        "How does Noor know Inga?",
    ],
)
def test_two_entities_are_joined_through_a_third(owner, text):
    owner.remember(f"{MENTORS} {SAILS} Noor likes Oslo. Piet likes Turku.")
    path = ["Noor", "Piet", "Inga"]
    assert connected(owner, text) == [(MENTORS, path), (SAILS, path)]


def test_a_direct_edge_comes_first(owner):
    owner.remember(f"{MENTORS} {SAILS} Inga hired Noor.")
    assert connected(owner, "How is Noor related to Inga?")[0] == (
        "Inga hired Noor.",
        ["Noor", "Inga"],
    )


def test_a_path_passes_through_an_alias(owner):
    owner.remember(f"{MENTORS} Pieter sails with Inga.")
    owner.call("resolve", entity_type="person", canonical_name="Pieter", aliases=["Piet"])
    paths = [path for _, path in connected(owner, "How is Noor linked to Inga?")]
    assert paths == [["Noor", "Pieter", "Inga"]] * 2


def test_a_named_entity_can_also_lie_between_two_others(owner):
    said = ["I walked Rex and Luna today.", "I took Luna and Otto to the vet."]
    for sentence in said:
        owner.remember(sentence, speaker="Noor")
    assert sorted(
        owner.contents("What is Noor planning to do with Rex, Luna, and Otto?")
    ) == sorted(said)


NAMES = ["Noor", "Piet", "Inga", "Rex", "Luna", "Halden", "Kestrel"]
STATEMENTS = ["{} met {}.", "I took {} and {} to Oslo.", "{} works at {}.", "{} saw {} with {}."]
QUESTIONS = [
    "How is {} connected to {}?",
    "What do {}, {} and {} have in common?",
    "What has {} to do with {}, {}, and {}?",
    "What links {} and {} to Oslo?",
    "Who is {}?",
    "Where does {} work?",
]


@pytest.mark.parametrize("seed", range(3))
def test_any_question_of_any_memory_is_answered_from_what_the_reader_may_see(owner, seed):
    draw = random.Random(seed)

    def sentence(forms):
        return draw.choice(forms).format(*draw.choices(NAMES, k=4))

    said = {}
    for project in ("web", "hr"):
        said[project] = [sentence(STATEMENTS) for _ in range(6)]
        text, speaker = "\n\n".join(said[project]), draw.choice(NAMES)
        first, *_ = owner.remember(text, project=project, speaker=speaker)["facts"]
    name, alias = draw.sample(NAMES, 2)
    owner.call("resolve", entity_type="person", canonical_name=name, aliases=[alias])
    owner.call("invalidate", fact_id=first["fact_id"], reason="never happened")
    for _ in range(12):
        projects = draw.choice([None, {"web"}, {"hr"}])
        readable = {text for project in projects or said for text in said[project]}
        found = connected(owner.but(projects=projects), asked := sentence(QUESTIONS))
        assert {text for text, _ in found} <= readable, asked
        assert all(0 < len(path) == len(set(path)) <= 3 for _, path in found), asked
        assert owner.but(projects=projects).call("assemble_context", query=asked)["snapshot"]


def test_a_busy_entity_is_still_reached(owner, monkeypatch):
    monkeypatch.setattr(graph, "FAN_OUT", 3)
    owner.remember(f"{MENTORS} {SAILS} " + " ".join(f"Noor owns Boat B{n}." for n in range(9)))
    assert [text for text, _ in connected(owner, "How is Noor tied to Inga?")] == [MENTORS, SAILS]


def test_asking_about_an_entity_gives_its_latest_facts(owner):
    owner.remember(f"Piet cooks. {MENTORS} {SAILS} Inga paints.")
    assert connected(owner, "Who is Piet?", limit=2) == [(SAILS, ["Piet"]), (MENTORS, ["Piet"])]


@pytest.mark.parametrize("text", ["Where does Piet sail?", "What is Piet's job?", "sails " * 2000])
def test_other_questions_cost_no_query(owner, text):
    filters = filters_of(owner)
    with CaptureQueriesContext(connection) as queries:
        assert graph.connected_facts(filters, question(text), 5) == []
    assert len(queries) == 0


def test_a_path_needs_every_fact_to_be_admitted(owner):
    owner.remember(MENTORS, t_ref="2020-01-01")
    before = filters_of(owner).known_at
    (fact,) = owner.remember(SAILS, t_ref="2024-01-01", policy_tags=["private"])["facts"]
    text, only_noor = "How is Noor connected to Inga?", [(MENTORS, ["Noor"])]
    assert connected(owner.but(tags=set()), text) == only_noor
    assert connected(owner, text, known_at=before) == only_noor
    assert connected(owner, text, valid_at=datetime(2022, 1, 1, tzinfo=UTC)) == only_noor
    owner.call("invalidate", fact_id=fact["fact_id"], reason="sold the boat")
    assert connected(owner, text) == only_noor


def test_an_alias_adds_the_terms_of_the_other_names_once_it_is_known(owner):
    owner.remember("We sold Kestrel.", project="deals")
    before = filters_of(owner).known_at
    owner.call("resolve", entity_type="company", canonical_name="Kestrel", aliases=["Blue Bird"])
    asked, filters = question("Who bought blue bird?"), filters_of(owner)
    with owner.scope(), CaptureQueriesContext(connection) as queries:
        assert graph.alias_terms(filters, question("Who bought the mill?")) == ()
        assert len(queries) == 1
        assert graph.alias_terms(filters, asked) == ("kestrel",)
        assert graph.alias_terms(replace(filters, known_at=before), asked) == ()
    assert ask(owner.but(projects={"deals"}), graph.alias_terms, asked) == ("kestrel",)
    assert ask(owner.but(projects={"web"}), graph.alias_terms, asked) == ()


def test_hubs_and_facets_count_only_readable_facts(owner):
    owner.remember(f"{MENTORS} {SAILS}", project="web")
    owner.remember("Piet owes Halden. Piet fears Kestrel.", project="hr")

    def hubs(caller):
        found = ask(caller, communities.hubs, 2)
        return [(hub["canonical_name"], hub["facts"], hub["degree"]) for hub in found]

    limited = owner.but(projects={"web"})
    assert hubs(owner)[0] == ("Piet", 4, 4)
    assert hubs(limited) == [("Piet", 2, 2), ("Noor", 1, 1)]
    with owner.scope():
        everything = list(Fact.objects.values_list("pk", flat=True))
    facets = ask(limited, graph.entities_of, everything, 9)
    assert {e["canonical_name"]: e["facts"] for e in facets} == {"Piet": 2, "Noor": 1, "Inga": 1}


def test_dense_groups_are_communities_despite_a_bridge(owner, outsider):
    owner.remember(CREW, project="web")
    owner.remember(f"{STACK}\n\nInga tunes Kafka.", project="data")
    assert clusters(owner) == [["Flink", "Kafka", "Redis"], ["Inga", "Noor", "Piet"]]
    assert clusters(owner.but(projects={"web"})) == [["Inga", "Noor", "Piet"]]
    assert clusters(outsider) == []


def test_a_large_graph_is_clustered_by_the_worker_for_keys_without_limits(owner, monkeypatch):
    monkeypatch.setattr(communities, "EDGES_IN_A_REQUEST", 2)
    owner.remember(CREW, project="web")
    latest_only = [["Flink", "Kafka", "Redis"]]
    owner.remember(STACK, project="web")
    assert clusters(owner) == latest_only
    owner.ingest("Inga tunes Kafka.", project="web")
    runner.work(owner.principal.tenant_id)
    assert clusters(owner) == [*latest_only, ["Inga", "Noor", "Piet"]]
    assert ["Inga", "Noor", "Piet"] not in clusters(owner.but(projects={"web"}))
    owner.remember("Noor tunes Flink.")
    communities.refresh(owner.principal)
    with owner.scope():
        assert Clustering.objects.get().triples == 7  # One more edge is not worth a rebuild.
