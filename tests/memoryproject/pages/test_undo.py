"""Ending a fact, saying what ended it, and taking that back."""

import re

import pytest

from accounts.principal import Trust
from memory.clock import writing
from memory.judgements.recording import record
from memory.models import Fact, Judgement
from retrieval.upkeep import usage
from tests.memoryproject.pages.reading import entity_id, fact_id, link, text_of
from tests.support.browser import client_of


def judge(caller, earlier, later, outcome):
    with writing(caller.principal) as write:
        pks = dict(Fact.objects.values_list("public_id", "pk"))
        word = {"outcome": outcome, "authority": 1, "score": 0.875, "trust": Trust.AGENT}
        record(write, [Judgement(earlier_id=pks[earlier], later_id=pks[later], **word)])


def status(caller, fact):
    return caller.call("explain", context_items=[fact])["result"][0]["status"]


@pytest.fixture
def pair(owner):
    """Two that nothing would connect by itself."""
    texts = {"2020-01-01": "Quokkas nap at noon.", "2021-01-01": "Ferries leave hourly."}
    return [fact_id(owner, text, t_ref=day) for day, text in texts.items()]


@pytest.mark.parametrize("decider", ["the model, with a score of 0.88", "an agent", "a person"])
def test_a_page_says_what_ended_a_fact_and_still_true_undoes_it(owner, pair, decider):
    (old, new), client = pair, client_of(owner)
    if decider == "a person":
        assert new in client.get(f"/memory/{old}/successors?query=ferries").text
        client.post(f"/memory/{old}/replace", {"by_fact_id": new})
    elif decider == "an agent":
        owner.call("invalidate", fact_id=old, reason="They woke.")
    else:
        judge(owner, old, new, "replaces")
    ended = text_of(client.get(f"/memory/{old}"))
    assert (status(owner, old), f"Decided by {decider}. Still true" in ended) == ("past", True)
    undone = text_of(client.post(f"/memory/{old}/reinstate", follow=True))
    assert (status(owner, old), "Marked as still true: true from" in undone) == ("current", True)


def test_a_change_is_listed_on_the_home_page_and_undone_there(owner):
    old = fact_id(owner, "Dana lives in Oslo.", t_ref="2020-01-01")
    fact_id(owner, "Dana lives in Graz.", t_ref="2021-01-01")
    client = client_of(owner)
    home = client.get("/memory/")
    assert "Dana lives in Graz. In place of: Dana lives in Oslo. 1 Jan 2021 Undo" in text_of(home)
    assert "Replaced, 1 Jan 2021 Dana" in text_of(client.get(link(home, "See all")))
    client.post(re.search(r'hx-post="([^"]*/reinstate)"', home.text)[1])
    assert status(owner, old) != "past"
    assert "Recent changes" not in client.get("/memory/").text


def test_a_rule_is_named_as_what_ended_a_fact(owner):
    old = fact_id(owner, "Dana lives in Oslo.", t_ref="2020-01-01")
    fact_id(owner, "Dana lives in Graz.", t_ref="2021-01-01")
    assert re.search(
        "Replaced by Dana .* by a rule", text_of(client_of(owner).get(f"/memory/{old}"))
    )


@pytest.mark.parametrize("said", ["Dana lives in Oslo.", "Dana lives in Oslo and works at Acme."])
def test_claims_are_drawn_as_ending_with_their_fact(owner, pair, said):
    old = fact_id(owner, said, t_ref="2020-01-01")
    judge(owner, old, pair[1], "replaces")
    for target in (old, entity_id(owner, "Dana")):
        page = client_of(owner).get(f"/memory/{target}")
        assert re.findall(r'<a class="term (\w+)', page.text) == ["past"] * (1 + ("Acme" in said))
        assert "Oslo 1 Jan 2020 – 1 Jan 2021" in text_of(page)


def test_a_claim_is_drawn_as_holding_when_another_ended_their_fact(owner):
    old = fact_id(owner, "Dana is an engineer at Acme.", t_ref="2020-01-01")
    owner.remember("Dana was promoted to manager.", t_ref="2021-01-01")
    page = text_of(client_of(owner).get(f"/memory/{old}"))
    assert (status(owner, old), "Acme from 1 Jan 2020" in page) == ("past", True)


@pytest.mark.parametrize(("deed", "after"), [("reinstate", "current"), ("replace", "past")])
def test_a_maybe_is_reviewed_only_once_it_has_been_recalled(owner, pair, deed, after):
    (old, new), client = pair, client_of(owner)
    judge(owner, old, new, "maybe")
    assert "May have been replaced by Ferries" in text_of(client.get(f"/memory/{old}"))
    assert "Nothing waits" in client.get("/memory/review").text
    assert "may have been replaced" in client.get("/memory/search?query=quokkas").text
    usage.flush()
    assert "Review 1 Add" in text_of(client.get("/account/keys/"))
    form = client.get("/memory/review").text
    fields = dict(re.findall(r'name="(\w+)" value="(.*?)"', form))
    settled = client.post(re.search(f'hx-post="(\\S*/{deed})"', form)[1], fields, follow=True)
    assert re.search("Review Add .* Nothing waits", text_of(settled))
    assert status(owner, old) == after


def test_an_end_to_come_is_no_end_yet_and_can_be_moved(owner, pair):
    fact, client = pair[0], client_of(owner)
    owner.call("invalidate", fact_id=fact, reason="It runs out.", t_invalid="2900-01-01")
    page = client.get(f"/memory/{fact}")
    assert ("current 1 Jan 2020 – 1 Jan 2900" in text_of(page), "Correct" in page.text) == (
        True,
    ) * 2
    moved = client.post(f"/memory/{fact}/end", {"t_invalid": "2950-06-01"}, follow=True)
    assert "current 1 Jan 2020 – 1 Jun 2950" in text_of(moved)
    client.post(f"/memory/{fact}/end", {"t_invalid": "2950-06-01", "no_end": "yes"})
    assert "t_invalid" not in owner.call("explain", context_items=[fact])["result"][0]


def test_a_correction_from_a_stale_tab_is_refused(owner, pair):
    (old, new), client = pair, client_of(owner)
    read = re.search(r'name="known_at" value="(.*?)"', client.get(f"/memory/{old}").text)[1]
    judge(owner, old, new, "replaces")
    refusal = client.post(f"/memory/{old}/correct", {"content": "Wombats nap.", "known_at": read})
    assert "This fact has changed since you opened the page." in refusal.text
    assert "Wombats nap." not in owner.contents("wombats nap")


def test_a_merge_shows_what_it_would_end_and_a_split_undoes_it(owner):
    old = fact_id(owner, "Robert Fry lives in Oslo.", t_ref="2020-01-01")
    fact_id(owner, "Bob Marsh lives in Graz.", t_ref="2021-01-01")
    robert, bob, client = entity_id(owner, "Robert"), entity_id(owner, "Bob"), client_of(owner)
    address = f"/memory/{robert}/merge?entity_id={bob}"
    assert address in client.get(f"/memory/{robert}/namesakes?name=bo").text
    before = owner.snapshot()["known_at"]
    preview = text_of(client.get(address))
    assert "1 fact would no longer be true Robert Fry lives in Oslo." in preview
    assert owner.snapshot()["known_at"] == before
    assert 'aria-label="Split Bob Marsh"' in client.post(address, follow=True).text
    assert (entity_id(owner, "Bob"), status(owner, old)) == (robert, "past")
    client.post(f"/memory/{robert}/split", {"entity_id": bob})
    assert (entity_id(owner, "Bob"), status(owner, old)) == (bob, "current")


def test_a_form_leads_on_only_within_the_site(owner, pair):
    for address in ("//example.test/", "https://example.test/"):
        response = client_of(owner).post(f"/memory/{pair[0]}/reinstate", {"next": address})
        assert response.url.endswith(pair[0])
