"""`replaces` and `similar` on `ingest`, and forgetting through `invalidate`."""

from unittest import mock

import pytest

from accounts.errors import Forbidden, Invalid, NotFound
from accounts.principal import Trust
from extraction.changes.classifying import tagger
from extraction.changes.judging import judge
from memory.models import Episode
from retrieval.lazy_model import LazyModel


def fact_ids(caller, content, **arguments):
    return [fact["fact_id"] for fact in caller.remember(content, **arguments)["facts"]]


def last_version(caller, fact):
    return caller.call("explain", context_items=[fact])["result"][0]["history"][-1]


def contents(quotes):
    return [quote["content"] for quote in quotes]


def similar(caller, content, **arguments):
    return contents(caller.call("ingest", content=content, **arguments).get("similar", []))


def test_each_fact_of_an_episode_ends_at_t_ref_with_the_sentence_that_is_about_it(owner):
    old = owner.remember("The kiln stands by the door. Glazes come from Stoke.", t_ref="2020-01-01")
    news = "Glazes are mixed here now. We moved the kiln outside."
    stored = owner.call("ingest", content=news, t_ref="2021-01-01", replaces=old["episode_id"])
    glazes, kiln = owner.call("extract", episode_id=stored["result"])["result"]["facts"]
    ends = [last_version(owner, fact["fact_id"]) for fact in old["facts"]]
    assert [end["superseded_by"] for end in ends] == [kiln["fact_id"], glazes["fact_id"]]
    assert {(end["t_invalid"], end["decided_by"]) for end in ends} == {
        ("2021-01-01T00:00:00Z", "agent")
    }


def test_a_replacement_goes_where_the_fact_was_and_nowhere_else(owner, outsider):
    (old,) = fact_ids(owner, "Ida earns plenty.", project="pay", policy_tags=["hr"])
    with pytest.raises(Invalid, match="must have the same"):
        owner.ingest("Ida had a raise.", project="web", replaces=[old])
    with pytest.raises(NotFound):
        outsider.ingest("Ida had a raise.", replaces=[old])
    with pytest.raises(Invalid, match="nothing in place"):
        owner.ingest("Ida earns plenty.", replaces=[old])
    with owner.scope():
        assert Episode.objects.count() == 1
    episode = owner.ingest("Ida had a raise.", replaces=[old])
    source = owner.call("explain", context_items=[episode])["result"][0]["source"]
    assert (source["project"], source["policy_tags"]) == ("pay", ["hr"])


def test_lower_trust_only_casts_doubt(owner):
    (old,) = fact_ids(owner.but(trust=Trust.OPERATOR), "Deploys wait for Friday.")
    stored = owner.call("ingest", content="Ship whenever.", replaces=[old])
    assert (stored["status"], stored["replaced"]) == ("partial", [])
    assert old in stored["guidance"]
    assert last_version(owner, old).keys() & {"t_invalid", "maybe_superseded_by"} == {
        "maybe_superseded_by"
    }


def test_similar_is_found_by_meaning_and_asks_no_other_model(owner):
    for note in ("I am a vegetarian.", "My sister teaches chemistry."):
        owner.remember(note, speaker="user")
    with mock.patch.object(LazyModel, "get", autospec=True, side_effect=LazyModel.get) as asked:
        assert similar(owner, "I eat meat again.") == ["I am a vegetarian."]
    assert not {call.args[0].name for call in asked.call_args_list} & {tagger.name, judge.name}
    assert similar(owner, "The glaze cracked in the kiln.") == []


def test_a_plan_that_is_yet_to_come_can_be_replaced_too(owner):
    plan = "My dentist appointment is next Friday at 3pm."
    owner.remember(plan, speaker="user")
    assert similar(owner, "The dentist moved my appointment to Monday.") == [plan]


def test_similar_has_only_what_the_note_could_replace(owner):
    note = "The staging API listens on port {}."
    owner.ingest(note.format(1), project="other")
    owner.ingest(note.format(2), policy_tags=["ops"])
    owner.ingest(note.format(3), t_ref="2100-01-01")
    owner.for_user("ann").ingest(note.format(4))
    owner.call("invalidate", fact_id=owner.ingest(note.format(5)), reason="It was a typo.")
    owner.ingest(note.format(7), replaces=[owner.ingest(note.format(6))])
    assert similar(owner, note.format(8)) == [note.format(7)]


def test_forgetting_a_sentence_says_what_still_stands_beside_it(owner):
    stored = owner.remember("I'm pregnant! Due in June.", speaker="user")
    first, second = (fact["fact_id"] for fact in stored["facts"])
    forgotten = owner.call("invalidate", fact_id=first, reason="Asked to.")
    assert contents(forgotten["ended"]) == ["I'm pregnant!"]
    assert contents(forgotten["still_standing"]) == ["Due in June."]
    assert stored["episode_id"] in forgotten["guidance"]
    assert "still_standing" not in owner.call("invalidate", fact_id=second, reason="Asked to.")


def test_undoing_a_forgotten_message_does_not_revive_what_had_been_replaced(owner):
    message = owner.remember("Dana lives in Oslo. Dana likes jazz.", t_ref="2020-01-01")
    owner.remember("Dana lives in Graz.", t_ref="2021-01-01")
    owner.call("invalidate", fact_id=message["episode_id"], reason="Asked to.")
    undone = owner.call("reinstate", fact_id=message["episode_id"], reason="A mistake.")
    assert [(line["status"], line["invalidated"]) for line in undone["facts"]] == [
        ("past", False),
        ("current", False),
    ]


def test_a_preview_finds_copies_that_recall_hides_and_none_that_the_key_may_not_read(owner):
    (fact,) = fact_ids(owner, "Ida was diagnosed with asthma.", project="web")
    hidden = owner.ingest("Ida was diagnosed with asthma last week.", project="home")
    owner.call("invalidate", fact_id=hidden, reason="Asked to.")
    assert len(owner.call("invalidate", fact_id=fact, erase=True)["near_copies"]) == 1
    limited = owner.but(projects=frozenset({"web"}))
    assert limited.call("invalidate", fact_id=fact, erase=True)["near_copies"] == []


@pytest.mark.parametrize("confirmed", [False, True])
def test_erasing_through_the_tool_has_the_limits_of_erase(owner, confirmed):
    (fact,) = fact_ids(owner.but(trust=Trust.OPERATOR), "The gate is green.")
    with pytest.raises(Forbidden):
        owner.call("invalidate", fact_id=fact, erase=True, confirmed=confirmed)
    assert owner.contents("gate") == ["The gate is green."]


def test_forgetting_a_message_names_the_reply_that_repeats_it(owner):
    said = ["I have an interview at Brightwell.", "Good luck with the Brightwell interview!"]
    turns = [{"role": "user", "content": said[0]}, {"role": "assistant", "content": said[1]}]
    message, _ = owner.call("ingest", messages=turns)["episode_ids"]
    owner.ingest("The gate is green.")
    owner.catch_up()

    (echo,) = owner.call("invalidate", fact_id=message, reason="Asked to.")["near_copies"]

    assert echo["content"] == said[1]
    assert "near_copies" not in owner.call("invalidate", fact_id=echo["fact_id"], reason="Too.")
