"""Undoing an end, marking a replacement, moving an end date, and doing so from a stale page."""

import pytest

from accounts.errors import Conflict, Forbidden, Invalid
from accounts.principal import Trust
from memory.clock import writing
from memory.judgements.recording import record
from memory.models import Fact, Judgement
from memoryproject.operations.jobs.reprocess import reprocess
from memoryproject.operations.write.maybes import count_waiting
from retrieval.upkeep import usage


def fact_id(caller, content, t_ref="2020-01-01", **arguments):
    return caller.remember(content, t_ref=t_ref, **arguments)["facts"][0]["fact_id"]


def explained(caller, fact):
    return caller.call("explain", context_items=[fact])["result"][0]


def statuses(caller, *facts):
    return [explained(caller, fact)["status"] for fact in facts]


def reinstate(caller, fact, **arguments):
    return caller.call("reinstate", fact_id=fact, reason="It still holds.", **arguments)


def moves(caller, *cities):
    return [fact_id(caller, f"Dana lives in {c}.", f"202{n}-01-01") for n, c in enumerate(cities)]


def doubt(caller, earlier, later):
    with writing(caller.principal) as write:
        pks = dict(Fact.objects.values_list("public_id", "pk"))
        word = {"outcome": "maybe", "authority": 1, "score": 0.5, "trust": Trust.AGENT}
        record(write, [Judgement(earlier_id=pks[earlier], later_id=pks[later], **word)])


def test_an_invalidation_is_undone_and_history_keeps_both_steps(owner):
    fact = fact_id(owner, "The gate is green.")
    owner.call("invalidate", fact_id=fact, reason="It is blue.")
    forgotten = owner.snapshot()
    assert [line["status"] for line in reinstate(owner, fact)["facts"]] == ["current"]
    assert owner.contents("gate") == ["The gate is green."]
    assert owner.contents("gate", **forgotten) == []
    ended, back = explained(owner, fact)["history"][-2:]
    assert (ended["reason"], ended["decided_by"]) == ("It is blue.", "agent")
    assert (back["reason"], back["reinstated"]) == ("It still holds.", True)
    owner.call("invalidate", fact_id=fact, reason="It is blue after all.")
    assert owner.contents("gate") == []


def test_no_stored_rival_ends_a_reinstated_fact_and_a_new_one_does(owner):
    oslo, graz, pecs = moves(owner, "Oslo", "Graz", "Pecs")
    reinstate(owner, oslo)
    reprocess(owner.principal, {})
    owner.catch_up()
    assert statuses(owner, oslo, graz, pecs) == ["current", "past", "current"]
    turin = fact_id(owner, "Dana lives in Turin.", "2024-01-01")
    assert explained(owner, oslo)["history"][-1]["superseded_by"] == turin


def test_reinstating_what_holds_changes_nothing(owner):
    fact = fact_id(owner, "The gate is green.")
    before = explained(owner, fact)["history"]
    reinstate(owner, fact)
    assert explained(owner, fact)["history"] == before


def test_reinstating_a_later_turn_does_not_revive_the_one_that_it_corrected(owner):
    oslo, graz = (fact_id(owner, f"Dana lives in {c}.", thread="chat") for c in ("Oslo", "Graz"))
    owner.call("invalidate", fact_id=graz, reason="Misheard.", t_invalid="2020-01-01")
    assert statuses(owner, oslo, graz) == ["current", "past"]
    reinstate(owner, graz)
    assert statuses(owner, oslo, graz) == ["past", "current"]


def test_a_fact_whose_successor_was_erased_can_be_reinstated(owner):
    oslo, graz = moves(owner, "Oslo", "Graz")
    owner.call("erase", fact_id=graz, confirmed=True)
    assert statuses(owner, oslo) == ["past"]
    reinstate(owner, oslo)
    assert statuses(owner, oslo) == ["current"]
    pecs = fact_id(owner, "Dana lives in Pecs.", "2024-01-01")
    owner.call("erase", fact_id=pecs, confirmed=True)
    assert statuses(owner, oslo) == ["past"]


def test_an_agent_does_not_undo_what_a_person_did(owner):
    person = owner.but(trust=Trust.OPERATOR)
    gate, oslo = fact_id(owner, "The gate is green."), fact_id(owner, "Dana lives in Oslo.")
    person.call("invalidate", fact_id=gate, reason="It is blue.")
    graz = fact_id(person, "Dana lives in Graz.", "2021-01-01")
    for fact in (gate, oslo):
        with pytest.raises(Forbidden):
            reinstate(owner, fact)
        reinstate(person, fact)
    with pytest.raises(Forbidden):
        owner.call("mark_replaced", fact_id=oslo, by_fact_id=graz)
    assert statuses(owner, gate, oslo) == ["current", "current"]


@pytest.mark.parametrize("way", ["reinstate", "mark_replaced"])
def test_a_word_on_two_facts_settles_their_conflict_and_its_proposal(owner, way):
    oslo, graz = (fact_id(owner, f"Dana lives in {city}.") for city in ("Oslo", "Graz"))
    (proposal,) = owner.call("list_proposals")["result"]
    rival = {"by_fact_id": graz} if way == "mark_replaced" else {}
    owner.call(way, fact_id=oslo, reason="She said so.", **rival)
    assert statuses(owner, oslo, graz) == ["past" if rival else "current", "current"]
    assert owner.call("list_proposals")["result"] == []
    with pytest.raises(Conflict):
        owner.call("decide_proposal", proposal_id=proposal["proposal_id"], decision="accept")


def test_a_replacement_can_be_turned_round(owner):
    oslo, graz = moves(owner, "Oslo", "Graz")
    for wrong, right in ((graz, oslo), (oslo, graz)):
        owner.call("mark_replaced", fact_id=wrong, by_fact_id=right)
        assert statuses(owner, wrong, right) == ["past", "current"]


@pytest.mark.parametrize("elsewhere", [{"project": "web"}, {"policy_tags": ["hr"]}])
def test_a_successor_is_never_hidden_from_the_readers_of_what_it_replaces(owner, elsewhere):
    old, new = fact_id(owner, "The gate is green."), fact_id(owner, "It is blue.", **elsewhere)
    with pytest.raises(Invalid, match="must have the same"):
        owner.call("mark_replaced", fact_id=old, by_fact_id=new)


@pytest.mark.parametrize("origin", ["its words", "an invalidation", "nothing"])
def test_an_end_date_moves_and_goes_without_invalidating(owner, origin):
    lease = {"subject": "Dana", "predicate": "home", "value": "Oslo", "valid_to": "2100-01-01"}
    fact = fact_id(owner, "A lease is signed.", claims=[lease] * (origin == "its words"))
    if origin == "an invalidation":
        owner.call("invalidate", fact_id=fact, reason="It runs out.", t_invalid="2100-01-01")
    for ends in ("2110-01-01T00:00:00Z", "2090-01-01T00:00:00Z", None, "2021-01-01T00:00:00Z"):
        (line,) = owner.call("change_end", fact_id=fact, t_invalid=ends)["facts"]
        assert (line.get("t_invalid"), line["invalidated"]) == (ends, False)
    assert statuses(owner, fact) == ["past"]
    reinstate(owner, fact)
    assert statuses(owner, fact) == ["current"]


def test_an_end_date_does_not_outlast_a_replacement(owner):
    oslo, _ = moves(owner, "Oslo", "Graz")
    with pytest.raises(Conflict, match="replaces it"):
        owner.call("change_end", fact_id=oslo, t_invalid="2100-01-01")


def test_a_correction_of_what_has_changed_since_it_was_read_is_refused(owner):
    fact = fact_id(owner, "The gate is green.")
    seen = {"fact_id": fact, "known_at": explained(owner, fact)["history"][0]["known_from"]}
    owner.call("correct", content="The gate is blue.", **seen)
    with pytest.raises(Conflict, match="has changed"):
        owner.call("correct", content="The gate is red.", **seen)
    assert owner.contents("gate") == ["The gate is blue."]


def test_only_recalled_maybes_are_listed_most_used_first(owner):
    texts = ("Quokkas nap at noon.", "Ferries leave hourly.", "Pianos need tuning.", "Not so now.")
    naps, ferries, pianos, later = (fact_id(owner, text) for text in texts)
    for fact in (naps, ferries, pianos):
        doubt(owner, fact, later)
    fact_id(owner.but(trust=Trust.OPERATOR), "Dana lives in Oslo.")
    fact_id(owner, "Dana lives in Graz.", "2021-01-01")  # A proposal asks about this one.
    for query in ("quokkas", "ferries", "ferries", "Dana lives in Oslo"):
        owner.recall(query, budget=2)
    usage.flush()
    listed = owner.call("list_maybes", limit=1)
    (first,) = listed["result"]
    assert (first["fact"]["fact_id"], first["later"]["fact_id"]) == (ferries, later)
    assert (first["uses"], listed["total"], count_waiting(owner.principal, 9)) == (2, 2, 3)
    assert owner.but(projects=frozenset({"web"})).call("list_maybes")["total"] == 0
    reinstate(owner, ferries)
    owner.call("mark_replaced", fact_id=naps, by_fact_id=later)
    assert statuses(owner, ferries, naps) == ["current", "past"]
    assert count_waiting(owner.principal, 9) == 1  # the proposal
