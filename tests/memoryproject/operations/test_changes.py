"""Following change, from sentence to recall."""

from datetime import UTC, datetime

import pytest
from django.core.management import call_command
from django.test import override_settings

from accounts.errors import Conflict, Forbidden, NotFound
from accounts.principal import Trust
from memory.models import Entity, FactVersion
from memory.sources.drafts import Draft
from memoryproject.operations.jobs.reprocess import reprocess
from memoryproject.operations.write.entities import merge_entities, unmerge_entity
from memoryproject.operations.write.storing import store_drafts

HOME = "Where does Imre Szabo live?"


def tell(caller, city, day, **arguments):
    return caller.remember(f"Imre Szabo lives in {city}.", t_ref=day, **arguments)


def homes(caller, query=HOME, **arguments):
    items = caller.recall(query, **arguments)
    return [(item["content"].split()[-1].strip("."), item["status"]) for item in items]


def decide(caller, decision):
    (proposal,) = caller.call("list_proposals")["result"]
    caller.call("decide_proposal", proposal_id=proposal["proposal_id"], decision=decision)
    assert caller.call("list_proposals")["result"] == []
    return proposal


def test_a_new_value_supersedes_and_history_stays(owner):
    tell(owner, "Pecs", "2025-01-01")
    before = owner.snapshot()
    (change,) = tell(owner, "Gyor", "2025-06-01")["changes"]
    new, old = owner.recall(HOME)
    assert (change["type"], change["other_fact_id"]) == ("supersedes", old["fact_id"])
    assert (old["superseded_by"], new["replaces"]) == (new["fact_id"], [old["fact_id"]])
    assert (old["status"], old["t_invalid"]) == ("past", "2025-06-01T00:00:00Z")
    assert homes(owner, valid_at="2025-03-01") == homes(owner, **before) == [("Pecs", "current")]
    assert homes(owner, "Where did Imre Szabo live in March 2025?")[0] == ("Pecs", "past")


def test_what_holds_now_comes_with_an_outdated_match(owner):
    for year, city in enumerate(("Pecs", "Gyor", "Eger", "Sopron"), 2020):
        tell(owner, city, f"{year}-01-01")
    assert homes(owner, "Pecs", budget=2) == [("Sopron", "current"), ("Pecs", "past")]


def test_a_successor_takes_the_place_of_an_unrelated_hit(owner):
    tell(owner, "Pecs", "2025-01-01")
    tell(owner, "Gyor", "2025-06-01")
    owner.remember("The old mill was in Pecs.")
    owner.remember("The old bridge was in Pecs.")
    found = owner.contents("What old thing was in Pecs?", budget=3)
    assert found[1:] == ["Imre Szabo lives in Pecs.", "Imre Szabo lives in Gyor."]


def test_successors_never_push_out_a_better_hit(owner):
    for name in ("Ann Roos", "Bo Lind", "Cy Marsh"):
        owner.remember(f"{name} lives in Pecs.", t_ref="2025-01-01")
        owner.remember(f"{name} lives in Gyor.", t_ref="2025-06-01")
    best = {"The Pecs museum opens at nine.", "The Pecs museum has a roof garden."}
    for sentence in best:
        owner.remember(sentence)
    assert set(owner.contents("Pecs museum", budget=4)[:2]) == best


def test_what_was_never_true_gives_back_what_it_replaced(owner):
    tell(owner, "Pecs", "2025-01-01")
    (mistake,) = tell(owner, "Gyor", "2025-06-01")["facts"]
    owner.call("invalidate", fact_id=mistake["fact_id"], reason="typo", t_invalid="2025-06-01")
    assert homes(owner) == [("Pecs", "current")]


def test_a_later_turn_corrects(owner):
    tell(owner, "Pecs", "2025-01-01", thread="chat")
    assert tell(owner, "Gyor", "2025-01-01", thread="chat")["changes"][0]["type"] == "corrects"
    assert homes(owner, valid_at="2025-01-01") == [("Gyor", "current")]


def test_projects_and_tags_have_slots_of_their_own(owner):
    tell(owner, "Pecs", "2025-01-01")
    tell(owner, "Gyor", "2025-02-01", project="novel")
    tell(owner, "Eger", "2025-03-01", policy_tags=["private"])
    assert [status for _, status in homes(owner)] == ["current"] * 3


def test_i_is_the_author_when_no_speaker_is_named(owner):
    owner.remember("I live in Pecs.", t_ref="2025-01-01")
    owner.but(author="teammate").remember("I live in Eger.", t_ref="2025-02-01", speaker="user")
    owner.remember("I live in Gyor.", t_ref="2025-03-01", speaker="user")
    assert dict(homes(owner, "live")) == {"Pecs": "past", "Eger": "current", "Gyor": "current"}


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("I drink coffee.", "I gave up coffee."),
        ("The Vega launch is on 1 July 2027.", "The Vega launch slipped by two weeks."),
        ("The Drift migration is underway.", "The Drift migration wrapped up on Tuesday."),
    ],
)
def test_an_idiom_that_no_rule_reads_is_followed_by_the_judge(owner, earlier, later):
    owner.remember(earlier, speaker="Al", t_ref="2026-01-10")
    assert not owner.remember(later, speaker="Al", t_ref="2026-06-10")["claims"]
    assert ended(owner) == [earlier]


def test_a_claim_about_an_alias_reaches_the_entity(owner):
    owner.call("resolve", entity_type="person", canonical_name="Imre Szabo", aliases=["Imi"])
    tell(owner, "Pecs", "2025-01-01")
    owner.remember("Imi lives in Gyor.", t_ref="2025-06-01")
    assert homes(owner) == [("Gyor", "current"), ("Pecs", "past")]


def test_an_alias_joins_earlier_claims_until_it_is_undone(owner):
    owner.remember("Imi lives in Pecs.", t_ref="2025-01-01")
    tell(owner, "Gyor", "2025-06-01")
    apart = owner.snapshot()
    owner.call("resolve", entity_type="person", canonical_name="Imre Szabo", aliases=["Imi"])
    assert homes(owner, "Pecs", budget=2) == [("Gyor", "current"), ("Pecs", "past")]
    assert dict(homes(owner, "Pecs", **apart))["Pecs"] == "current"
    with owner.scope():
        alias = Entity.objects.get(key="imi").public_id
    unmerge_entity(owner.principal, {"entity_id": alias})
    assert dict(homes(owner, "Pecs"))["Pecs"] == "current"


def alias(caller, name, other):
    caller.call("resolve", entity_type="person", canonical_name=name, aliases=[other])


def ended(caller):
    with caller.scope():
        versions = FactVersion.objects.filter(known_to=None).exclude(valid_to=None)
        return list(versions.values_list("fact__text", flat=True))


@pytest.mark.parametrize(
    ("earlier", "later", "names"),
    [
        ("Imi lives in Pecs.", "Imre Szabo lives in Gyor.", ("Imre Szabo", "Imi")),
        ("Imi works at Halden.", "Imi left Birch.", ("Halden", "Birch")),
        ("Imi reports to Mia.", "Imi reports to Mia Roos.", ("Greta Holm", "Mia")),
    ],
)
def test_an_agents_alias_only_proposes_to_end_an_operators_fact(owner, earlier, later, names):
    operator = owner.but(trust=Trust.OPERATOR)
    operator.remember(earlier, t_ref="2025-01-01")
    operator.remember(later, t_ref="2025-06-01")
    alias(owner, *names)
    assert ended(owner) == []
    decide(operator, "accept")
    assert ended(owner) == [earlier]


def test_an_operator_confirms_an_agents_alias_and_then_no_agent_undoes_it(owner):
    operator = owner.but(trust=Trust.OPERATOR)
    alias(owner, "Imre Szabo", "Imi")
    operator.remember("Imi lives in Pecs.", t_ref="2025-01-01")
    tell(operator, "Gyor", "2025-06-01")
    tell(operator, "Eger", "2025-09-01")
    assert ended(owner) == ["Imre Szabo lives in Gyor."]
    with owner.scope():
        imi, imre = (Entity.objects.get(key=key).public_id for key in ("imi", "imre szabo"))
    merge_entities(operator.principal, {"entity_id": imi, "into_id": imre})
    assert sorted(ended(owner)) == ["Imi lives in Pecs.", "Imre Szabo lives in Gyor."]
    with pytest.raises(Forbidden, match="more trusted"):
        unmerge_entity(owner.principal, {"entity_id": imi})
    call_command("entities", "unmerge", imi, "--tenant", owner.membership.tenant.slug)
    assert ended(owner) == ["Imre Szabo lives in Gyor."]


def test_an_agent_who_repeats_an_operators_alias_elsewhere_does_not_weaken_it(owner):
    operator = owner.but(trust=Trust.OPERATOR)
    names = {"entity_type": "person", "canonical_name": "Imre Szabo", "aliases": ["Imi"]}
    operator.call("resolve", project="home", **names)
    operator.remember("Imi lives in Pecs.", t_ref="2025-01-01", project="home")
    tell(operator, "Gyor", "2025-06-01", project="home")
    owner.call("resolve", project="work", **names)
    assert ended(owner) == ["Imi lives in Pecs."]


def test_an_agents_verdict_does_not_reach_an_operators_fact_of_the_same_value(owner):
    tell(owner, "Pecs", "2025-02-01")
    tell(owner, "Faro for half the year", "2025-06-01")
    decide(owner, "accept")
    owner.but(trust=Trust.OPERATOR).remember("Imi lives in Pecs.", t_ref="2025-01-01")
    alias(owner, "Imre Szabo", "Imi")
    assert ended(owner) == ["Imre Szabo lives in Pecs."]


def test_an_agents_alias_does_not_widen_an_operators_verdict(owner):
    operator = owner.but(trust=Trust.OPERATOR)
    tell(operator, "Pecs", "2025-02-01")
    tell(owner, "Gyor", "2025-06-01")
    decide(operator, "accept")
    operator.remember("Imi lives in Pecs.", t_ref="2025-01-01")
    alias(owner, "Imre Szabo", "Imi")
    assert ended(owner) == ["Imre Szabo lives in Pecs."]
    decide(operator, "accept")
    assert sorted(ended(owner)) == ["Imi lives in Pecs.", "Imre Szabo lives in Pecs."]


def test_another_name_for_the_same_value_is_no_change(owner):
    tell(owner, "Pecs", "2025-01-01")
    tell(owner, "Funfkirchen", "2025-06-01")
    assert dict(homes(owner))["Pecs"] == "past"
    owner.call("resolve", entity_type="location", canonical_name="Pecs", aliases=["Funfkirchen"])
    assert dict(homes(owner)) == {"Pecs": "current", "Funfkirchen": "current"}


@pytest.mark.parametrize("order", [1, -1])
def test_a_move_last_month_follows_what_was_said_during_that_month(owner, order):
    said = [("I live in Paris.", "2025-03-05"), ("Last month I moved to Berlin.", "2025-04-20")]
    for text, day in said[::order]:
        owner.remember(text, t_ref=day)
    berlin, paris = owner.recall("Where do I live?")
    assert (berlin["status"], paris["status"]) == ("current", "past")
    assert berlin["t_valid"] == paris["t_invalid"] == "2025-04-01T00:00:00Z"
    owner.call("invalidate", fact_id=paris["fact_id"], reason="wrong", t_invalid="2025-01-01")
    assert owner.recall("Berlin")[0]["t_valid"] == "2025-03-01T00:00:00Z"


def save(caller, text, month):
    day = datetime(2025, month, 1, tzinfo=UTC)
    draft = Draft(content=text, source_id="cv.md", is_file=True, t_ref=day)
    (stored,) = store_drafts(caller.principal, [draft])
    caller.call("extract", episode_id=stored.episode.public_id)


def test_a_corrected_file_takes_back_what_it_said(owner):
    save(owner, "In 2022 Imre Szabo joined Globex.", month=1)
    save(owner, "In 2021 Imre Szabo joined Initech.", month=2)
    assert homes(owner, "Imre Szabo") == [("Initech", "current"), ("Globex", "past")]
    assert homes(owner, "Imre Szabo", valid_at="2023-01-01") == [("Initech", "current")]


def test_what_a_file_no_longer_says_does_not_end_what_it_still_says(owner):
    first, second = "In 2021 Imre Szabo joined Initech.", "In 2022 Imre Szabo joined Globex."
    save(owner, f"{first} {second}", month=1)
    assert dict(homes(owner, "Imre Szabo")) == {"Initech": "past", "Globex": "current"}
    save(owner, first, month=2)
    assert homes(owner, "Initech")[0] == ("Initech", "current")
    assert homes(owner, "Globex")[0] == ("Globex", "past")


def test_the_successor_is_the_most_trusted_value(owner):
    tell(owner, "Pecs", "2020-01-01")
    tell(owner, "Gyor", "2021-01-01")
    tell(owner, "Eger", "2022-01-01")
    for month in range(1, 6):
        tell(owner.but(trust=Trust.EXTERNAL), "Sopron", f"2023-0{month}-01")
    assert homes(owner, "Pecs", budget=2) == [("Eger", "current"), ("Pecs", "past")]


def test_a_claim_that_ended_before_it_was_told_is_past_and_replaces_nothing(owner):
    tell(owner, "Pecs", "2019-01-01")
    claim = {"subject": "Imre Szabo", "predicate": "home", "value": "Gyor"}
    tell(owner, "Gyor", "2025-01-01", claims=[claim | {"valid_to": "2020-01-01"}])
    assert dict(homes(owner)) == {"Pecs": "current", "Gyor": "past"}


def test_an_agent_can_spell_a_claim_out(owner):
    for day, glaze in (("2025-01-01", "celadon"), ("2025-06-01", "tenmoku")):
        claim = {"subject": "kiln", "predicate": "glaze", "value": glaze, "exclusive": True}
        stored = owner.remember(f"Firing went well. Glazur: {glaze}", t_ref=day, claims=[claim])
    assert stored["claims"][0]["fact_id"] == stored["facts"][1]["fact_id"]
    assert [change["other_content"] for change in stored["changes"]] == ["Glazur: celadon"]


def test_a_repeat_is_news_even_if_the_change_between_is_still_unread(owner):
    episodes = [owner.ingest(f"Imre Szabo lives in {city}.") for city in ("Pecs", "Gyor", "Pecs")]
    owner.call("extract", episode_id=episodes[-1])
    assert homes(owner)[0] == ("Pecs", "current")


@pytest.mark.parametrize(("decision", "winner"), [("accept", "candidate"), ("reverse", "target")])
def test_a_person_settles_a_conflict(owner, decision, winner):
    tell(owner, "Pecs", "2025-01-01")
    tell(owner, "Gyor", "2025-01-01")
    one, other = owner.recall(HOME)
    assert (one["status"], one["conflicts_with"]) == ("conflicting", [other["fact_id"]])
    proposal = decide(owner, decision)
    (holds,) = owner.recall(HOME, valid_at="2025-02-01")
    assert (holds["fact_id"], holds["status"]) == (proposal[winner]["fact_id"], "current")
    with pytest.raises(Conflict):
        owner.call("decide_proposal", proposal_id=proposal["proposal_id"], decision="reject")


@pytest.mark.parametrize("decision", ["accept", "reject"])
def test_two_sentences_that_meet_in_two_slots_are_one_question(owner, decision):
    for when in ("3 May 2027 at 10:00", "4 May 2027 at 11:00"):
        owner.remember(f"The Heron review is on {when}.", t_ref="2025-01-01")
    decide(owner, decision)
    assert "conflicting" not in {item["status"] for item in owner.recall("Heron review")}


@pytest.mark.parametrize(("decision", "status"), [("accept", "past"), ("reject", "current")])
def test_a_less_trusted_channel_only_proposes(owner, outsider, decision, status):
    document = owner.but(trust=Trust.EXTERNAL)
    tell(owner, "Pecs", "2025-01-01")
    (change,) = tell(document, "Gyor", "2025-06-01")["changes"]
    assert dict(homes(owner)) == {"Pecs": "current", "Gyor": "current"}
    for caller, refusal in ((document, Forbidden), (outsider, NotFound)):
        with pytest.raises(refusal):
            caller.call("decide_proposal", proposal_id=change["proposal_id"], decision="accept")
    decide(owner, decision)
    assert dict(homes(owner))["Pecs"] == status


def test_a_less_trusted_invalidation_only_proposes(owner):
    person = owner.but(trust=Trust.OPERATOR)
    (fact,) = tell(person, "Pecs", "2025-01-01")["facts"]
    assert owner.call("invalidate", fact_id=fact["fact_id"], reason="moved")["result"] == "proposed"
    assert homes(owner) == [("Pecs", "current")]
    assert decide(person, "accept")["reason"] == "moved"
    assert homes(owner) == []


def test_later_news_makes_a_proposal_moot(owner):
    tell(owner, "Pecs", "2025-01-01")
    tell(owner, "Gyor", "2025-01-01")
    tell(owner, "Gyor", "2025-06-01")
    assert owner.call("list_proposals")["result"] == []


@pytest.mark.parametrize(
    ("stage", "claims", "changes"), [("disabled", 0, 0), ("shadow", 1, 0), ("relations", 1, 1)]
)
def test_an_operator_can_watch_before_trusting(owner, stage, claims, changes):
    with override_settings(CLAIM_ROLLOUT_STAGE=stage):
        tell(owner, "Pecs", "2025-01-01")
        stored = tell(owner, "Gyor", "2025-06-01")
    assert (len(stored["claims"]), len(stored["changes"])) == (claims, changes)
    assert dict(homes(owner))["Pecs"] == "current"
    reprocess(owner.principal, {})
    assert dict(homes(owner))["Pecs"] == "past"
