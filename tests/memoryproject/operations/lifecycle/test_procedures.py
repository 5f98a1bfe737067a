import pytest

from accounts.errors import Forbidden, NotFound
from accounts.principal import Trust
from memoryproject.operations.jobs.reprocess import reprocess
from memoryproject.operations.lifecycle.procedures import (
    dismiss_procedure,
    list_procedures,
    promote_procedure,
)
from tests.support.story import imported

FIRST = "Always run the migrations before restarting the worker."
AGAIN = "We had to run migrations before the worker restart."


def procedures(caller):
    return list_procedures(caller.principal, {})["result"]


def experience(caller):
    return caller.contents("migrations worker", fact_types=["experience"])


@pytest.fixture
def person(owner):
    owner.remember(FIRST, thread="monday", project="web")
    owner.remember(AGAIN, thread="friday", project="web")
    return owner.but(trust=Trust.OPERATOR)


def test_only_what_recurs_gathers(owner, tmp_path):
    at_once = {"t_ref": "2026-03-02"}  # Said later, "never" would end "always".
    owner.remember(FIRST, thread="monday", **at_once)
    owner.remember(AGAIN, thread="monday", **at_once)
    owner.remember("Never run the migrations before restarting the worker.", **at_once)
    owner.remember("Should we run the migrations before restarting the worker?")
    owner.remember("Always water the ferns before a trip.")
    owner.remember(AGAIN, project="other")
    owner.remember("Clearing the build cache failed.")
    owner.remember("Clearing the build cache worked.")
    imported(owner, tmp_path / "page.md", FIRST)
    assert procedures(owner) == []

    owner.remember("It turned out that clearing the cache fixed the build.")
    latest = owner.remember("Remember to run migrations before you restart a worker.")
    advice, outcome = procedures(owner)
    assert (advice["lesson"], advice["times"], len(advice["evidence"])) == (FIRST, 2, 3)
    assert outcome["lesson"] == "Clearing the build cache worked."
    owner.call("invalidate", fact_id=latest["facts"][0]["fact_id"], reason="no longer")
    assert procedures(owner) == [outcome]


def test_a_candidate_becomes_experience_only_when_a_person_promotes_it(owner, outsider, person):
    (candidate,) = procedures(owner)
    chosen = {"procedure_id": candidate["procedure_id"]}
    assert experience(owner) == procedures(owner.but(projects=frozenset({"app"}))) == []
    for decide in (promote_procedure, dismiss_procedure):
        with pytest.raises(Forbidden):
            decide(owner.principal, chosen)
        with pytest.raises(NotFound):
            decide(outsider.but(trust=Trust.OPERATOR).principal, chosen)

    promote_procedure(person.principal, chosen | {"lesson": "Migrations first, worker second."})
    owner.catch_up()
    reprocess(owner.principal, {})

    (item,) = owner.recall("migrations worker", fact_types=["experience"])
    assert (item["trust"], item["project"]) == ("operator", "web")
    assert item["content"] == "Migrations first, worker second."
    assert procedures(owner) == []
    with pytest.raises(NotFound):
        promote_procedure(person.principal, chosen)


def test_a_dismissed_candidate_stays_away(person):
    dismiss_procedure(person.principal, {"procedure_id": procedures(person)[0]["procedure_id"]})
    person.remember(FIRST, thread="sunday", project="web")
    assert procedures(person) == experience(person) == []


def test_a_promoted_copy_is_erased_with_the_words_that_it_copied(owner, person):
    (candidate,) = procedures(owner)
    promote_procedure(person.principal, {"procedure_id": candidate["procedure_id"]})
    owner.call("erase", thread="friday", confirmed=True)
    assert experience(owner) == [FIRST]
    with pytest.raises(Forbidden):
        owner.call("erase", thread="monday", confirmed=True)
    person.call("erase", thread="monday", confirmed=True)
    assert owner.recall("migrations worker") == []
