import json
from dataclasses import replace
from io import StringIO

import pytest
from django.core.management import call_command

from accounts.errors import Conflict, Forbidden, Invalid, NotFound, TooLarge
from memory.clock import last_stamp
from memory.entities.merged_entities import families, main_names
from memoryproject.operations.write.entities import merge_entities, show_entities, unmerge_entity
from retrieval.graph import communities
from retrieval.graph.entities import present
from retrieval.graph.paths import alias_terms
from retrieval.question import read_question


def resolve(caller, name, type="product", **arguments):
    return caller.call("resolve", entity_type=type, canonical_name=name, **arguments)["result"]


def test_case_is_ignored_but_a_digit_is_not(owner):
    assert (
        resolve(owner, "Valve V-2") == resolve(owner, "valve  v-2") != resolve(owner, "Valve V-3")
    )


def test_an_alias_leads_to_its_entity(owner):
    assert resolve(owner, "PostgreSQL", aliases=["Postgres"]) == resolve(owner, "postgres")


def test_a_person_is_not_a_place(owner):
    assert resolve(owner, "Paris", "person") != resolve(owner, "Paris", "location")


def merge(caller, entity_id, into_id):
    return merge_entities(caller.principal, {"entity_id": entity_id, "into_id": into_id})["result"]


def unmerge(caller, entity_id):
    return unmerge_entity(caller.principal, {"entity_id": entity_id})["result"]


def names(caller, name):
    """The id of each name in the one family that goes by `name`."""
    (thing,) = show_entities(caller.principal, {"name": name})["result"]
    return {naming["name"]: naming["entity_id"] for naming in thing["names"]}


def canonical(caller, *keys):
    with caller.scope():
        return main_names(caller.principal.tenant_id, keys).by_anyone


def test_two_words_for_a_type_are_one_type(owner):
    assert resolve(owner, "Halden", "Organisation") == resolve(owner, "Halden", "company")


def test_a_likeness_is_merged_and_once_undone_stays_apart(owner):
    right = resolve(owner, "Kubernetes")
    assert resolve(owner, "Kuberentes") == right != resolve(owner, "Kubernettes", "person")
    assert canonical(owner, "kuberentes") == {}
    apart = unmerge(owner, names(owner, "Kubernetes")["Kuberentes"])["entity_id"]
    assert resolve(owner, "Kuberentes") == apart != right


def test_an_alias_gathers_what_was_said_before_it_and_can_be_taken_back(owner):
    (found,) = owner.remember("We rely on Postgres.")["entities"]
    stated = resolve(owner, "PostgreSQL", aliases=["Postgres", "PG"])
    assert owner.remember("We rely on Postgres.")["entities"] == [
        {"entity_id": stated, "type": "product", "canonical_name": "PostgreSQL"}
    ]
    assert canonical(owner, "postgres", "postgresql", "mysql") == {"postgres": "postgresql"}
    unmerge(owner, found["entity_id"])
    assert owner.remember("We rely on Postgres.")["entities"] == [found]
    assert canonical(owner, "postgres", "pg") == {"pg": "postgresql"}
    assert resolve(owner, "PostgreSQL", aliases=["Postgres"]) == resolve(owner, "Postgres")


def test_an_alias_of_two_things_stands_for_neither(owner):
    one = resolve(owner, "Samira Holt", "person", aliases=["Sam"])
    assert canonical(owner, "sam") == {"sam": "samira holt"}
    other = resolve(owner, "Samuel Reyes", "person", aliases=["Sam"])
    assert canonical(owner, "sam") == {}
    assert len({one, other, resolve(owner, "Sam", "person")}) == 3


def test_an_alias_takes_over_no_thing_of_another_type(owner):
    place = resolve(owner, "Paris", "location")
    person = resolve(owner, "Paris Lund", "person", aliases=["Paris"])
    assert resolve(owner, "Paris", "location") == place != person
    assert resolve(owner, "Paris", "person") == person


@pytest.mark.parametrize(("name", "alias"), [("Halden", "Halden Ltd"), ("Halden Ltd", "Halden")])
def test_an_alias_confirms_a_likeness_in_either_direction(owner, name, alias):
    owner.remember("We pay Halden, that is Halden Ltd, monthly.")
    assert resolve(owner, name, "company", aliases=[alias]) == resolve(owner, alias, "company")
    assert canonical(owner, alias.lower()) == {alias.lower(): name.lower()}


def test_merges_nest_and_each_is_seen_only_while_it_was_believed(owner):
    a, b, c = (resolve(owner, name) for name in ("Anvil", "Bellows", "Crucible"))
    merge(owner, a, b)
    merge(owner, b, c)
    assert merge(owner, c, a)["entity_id"] == resolve(owner, "Anvil") == c
    with owner.scope():
        merged_at = last_stamp(owner.principal)
    unmerge(owner, b)
    assert names(owner, "Anvil") == {"Anvil": a, "Bellows": b}
    with owner.scope():
        assert len(families(owner.principal.tenant_id, keys=["anvil"], known_at=merged_at)) == 3


def test_merges_that_cannot_be_right_are_refused(owner, outsider):
    seven, eight = resolve(owner, "Pump 7"), resolve(owner, "Pump 8")
    with pytest.raises(Conflict, match="differ in a digit"):
        merge(owner, seven, eight)
    with pytest.raises(Conflict, match=r"person.*location"):
        merge(owner, resolve(owner, "Paris", "person"), resolve(owner, "Paris", "place"))
    with pytest.raises(Conflict, match="not merged"):
        unmerge(owner, seven)
    with pytest.raises(NotFound, match="into_id"):
        merge(owner, seven, resolve(outsider, "Pump 7"))
    with pytest.raises(Invalid, match="entity_id"):
        unmerge(owner, "Pump 7")


def test_a_name_too_long_for_the_index_is_refused(owner):
    with pytest.raises(TooLarge, match="aliases"):
        resolve(owner, "Short", aliases=["\ufdfa" * 200])


def test_a_limited_key_changes_no_names_and_learns_of_none(owner):
    limited = owner.but(projects={"web"})
    secret = resolve(owner, "Kestrel", aliases=["Blue Bird"])
    assert resolve(limited, "Blue Bird") != secret
    owner.remember("We like Kestrel.", project="web")
    assert resolve(limited, "Blue Bird") == secret
    with pytest.raises(Forbidden, match="aliases"):
        resolve(limited, "Kestrel", aliases=["Hawk"])
    for refused in (lambda: names(limited, "Kestrel"), lambda: unmerge(limited, secret)):
        with pytest.raises(Forbidden, match="limited"):
            refused()


def test_the_command_merges_shows_and_unmerges(owner):
    def run(*words):
        out = StringIO()
        call_command("entities", *words, "--tenant", owner.membership.tenant.slug, stdout=out)
        return json.loads(out.getvalue())["result"]

    noor, piet = (e["entity_id"] for e in owner.remember("Noor met Piet.")["entities"])
    run("merge", piet, noor)
    assert run("show", "piet")[0]["names"] == [
        {"entity_id": noor, "name": "Noor"},
        {"entity_id": piet, "name": "Piet", "merged_into": noor, "reason": "request"},
    ]
    assert communities.rebuild(owner.principal) == 0
    assert run("unmerge", piet)["entity_id"] == piet
    assert communities.rebuild(owner.principal) == 1


def test_an_alias_for_one_project_retires_nothing_in_another(owner):
    projects = ("shop", "club", "home")
    for project in projects:
        owner.remember("Sam lives in Graz.", project=project, t_ref="2020-01-01")
        owner.remember("Samuel Reed lives in Linz.", project=project, t_ref="2021-01-01")

    def retired():
        found = {project: owner.recall("Graz", project=project) for project in projects}
        return [name for name, items in found.items() if "past" in {i["status"] for i in items}]

    def linked(project):
        with owner.scope():
            filters = replace(present(owner.principal), project=project)
            return bool(alias_terms(filters, read_question("Who is Sam?", filters.asked_at)))

    resolve(owner.but(default_project="shop"), "Samuel Reed", "person", aliases=["Sam"])
    assert (retired(), linked("shop"), linked("club")) == (["shop"], True, False)
    resolve(owner, "Samuel Reed", "person", aliases=["Sam"], project="club")
    assert retired() == ["shop", "club"]
    resolve(
        owner.but(default_project="shop"), "Samuel Reed", "person", aliases=["Sam"], project="*"
    )
    assert retired() == list(projects)
