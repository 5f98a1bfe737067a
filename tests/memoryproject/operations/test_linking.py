import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts.errors import Invalid
from extraction import entity_linking
from memory.claims.statements import ClaimKind, Stance, Statement
from memory.clock import writing
from memory.entities.registry import Name
from memory.models import Episode, Fact, Mention, Triple


def facts_of(caller, *episode_ids):
    with caller.scope():
        facts = Fact.objects.filter(episode__public_id__in=episode_ids)
        return list(facts.select_related("episode__source").order_by("pk"))


def link(caller, content, *statements, **arguments):
    """Links one new episode, whose first fact makes `statements`, and describes it."""
    episode_id = caller.ingest(content, **arguments)
    facts = facts_of(caller, episode_id)
    found = entity_linking.find_names(facts)
    with writing(caller.principal) as write:
        entity_linking.record_links(write, facts, found, {facts[0].pk: statements})
    with caller.scope():
        return entity_linking.describe(caller.principal, Episode.objects.get(public_id=episode_id))


def relation(subject, predicate, value, stance=Stance.HOLDS):
    return Statement(
        kind=ClaimKind.RELATION,
        subject=subject,
        subject_key=subject.lower(),
        predicate=predicate,
        value=value,
        value_key=value.lower(),
        exclusive=True,
        stance=stance,
        span=(0, 1),
    )


def edges(links):
    return [(link["subject"], link["predicate"], link["object"]) for link in links]


def test_a_relation_is_an_edge_between_the_entities_that_a_fact_names(owner):
    entities, links = link(owner, "Noor works at Halden.", relation("Noor", "employer", "Halden"))
    assert [(entity["canonical_name"], entity["type"]) for entity in entities] == [
        ("Noor", "person"),
        ("Halden", "company"),
    ]
    assert edges(links) == [("Noor", "employer", "Halden")]
    assert [links[0]["subject_id"], links[0]["object_id"]] == [e["entity_id"] for e in entities]


def test_a_denied_relation_is_not_asserted(owner):
    _, links = link(owner, "Noor left Halden.", relation("Noor", "employer", "Halden", Stance.ENDS))
    assert edges(links) == [("Noor", "mentioned_with", "Halden")]


def test_an_edge_has_the_status_of_its_fact(owner):
    text = {"content": "Noor met Piet.", "t_ref": "2024-01-01"}
    (before,) = link(owner, **text)[1]
    owner.call("invalidate", fact_id=before["fact_id"], reason="a mix-up")
    assert (before["status"], link(owner, **text)[1]) == ("current", [before | {"status": "past"}])


def test_a_list_relates_none_of_its_items(owner):
    entities, links = link(owner, "We ship to Oslo, Bergen, Turku, Malmö and Aarhus.")
    assert (len(entities), links) == (5, [])


def test_a_named_speaker_is_an_entity_and_a_role_is_not(owner):
    entities, links = link(owner, "Wow! I adored Lisbon.", speaker="Noor")
    assert {entity["canonical_name"] for entity in entities} == {"Noor", "Lisbon"}
    assert edges(links) == [("Noor", "mentioned_with", "Lisbon")]
    assert link(owner, "Thanks, that helps.", speaker="assistant") == ([], [])


def test_a_guessed_type_is_no_part_of_an_identity(owner):
    (as_person,), _ = link(owner, "Halden said no.")
    (as_company,), _ = link(owner, "She works at HALDEN.")
    stated = owner.call("resolve", entity_type="product", canonical_name="Halden")["result"]
    assert as_person["entity_id"] == as_company["entity_id"] == stated
    assert link(owner, "Halden said yes.")[0][0]["type"] == "product"


def test_a_guess_chooses_between_a_stated_person_and_place(owner):
    person, place = (
        owner.call("resolve", entity_type=type, canonical_name="Florence")["result"]
        for type in ("person", "location")
    )
    assert link(owner, "He lives in Florence.")[0][0]["entity_id"] == place
    assert link(owner, "Florence said hello.")[0][0]["entity_id"] == person


def test_a_stated_name_is_found_without_its_capital(owner):
    for name in ("auth-service", "Go", "Holt"):
        owner.call("resolve", entity_type="product", canonical_name=name)
    entities, _ = link(owner, "we go to Sam Holt when the auth-service, not holt-api, is down")
    assert [entity["canonical_name"] for entity in entities] == ["Sam Holt", "auth-service"]


def test_spellings_are_one_entity_and_numbered_names_are_two(owner):
    entities, links = link(owner, "We pay Müller Logistik GmbH, or Muller Logistik for short.")
    assert (len(entities), links) == (1, [])
    assert len(link(owner, "We swapped Gateway X-200 for Gateway X-300.")[0]) == 2


def test_a_limited_key_learns_no_spelling_or_type_from_hidden_facts(owner):
    link(owner, "She works at KESTREL, that is at Kestrel Inc.", project="hr")
    limited = owner.but(projects={"web"})
    entities, _ = link(limited, "The logo of Kestrel is not that of Kestrel Inc.", project="web")
    assert [(entity["canonical_name"], entity["type"]) for entity in entities] == [
        ("Kestrel", "unknown"),
        ("Kestrel Inc", "company"),
    ]


def test_linking_again_adds_only_what_is_new(owner):
    (fact,) = facts_of(owner, owner.ingest("Noor met Piet about the turbine.", speaker="Ida"))
    found = entity_linking.find_names([fact])
    counts = []
    for names in (found, found, {fact.pk: [*found[fact.pk], Name("turbine", "machine")]}):
        with writing(owner.principal) as write:
            entity_linking.record_links(write, [fact], names, {})
            counts.append((Mention.objects.count(), Triple.objects.count()))
    assert counts == [(3, 1), (3, 1), (4, 3)]


def test_a_larger_batch_takes_no_more_queries(owner):
    counts = []
    for numbers in (range(2), range(2, 120)):
        text = "\n\n".join(f"We moved Rack R{n} to Hall H{n}." for n in numbers)
        facts = facts_of(owner, owner.ingest(text))
        found = entity_linking.find_names(facts)
        with writing(owner.principal) as write, CaptureQueriesContext(connection) as queries:
            entity_linking.record_links(write, facts, found, {})
        counts.append(len(queries))
    assert 0 < counts[0] == counts[1]


def test_the_rules_refuse_labels(owner):
    with pytest.raises(Invalid, match=r"zero_shot_labels.*'rules'"):
        entity_linking.find_names(facts_of(owner, owner.ingest("Noor met Piet.")), ["dish"])
