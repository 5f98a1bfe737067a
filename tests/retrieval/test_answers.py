"""A question that asks for a slot is answered by the fact that fills it."""

from datetime import UTC, datetime

import pytest

from accounts.principal import Trust
from extraction.claims.asking import slots_asked

NOW = datetime(2026, 1, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("query", "slot"),
    [
        ("Where does Ann Lee live now?", ("ann lee", "home")),
        ("Who employs Ann?", ("ann", "employer")),
        ("Where do I work?", ("author:me", "employer")),
        ("What’s my phone number?", ("author:me", "phone number")),
        ("Where does my sister live?", ("author:me sister", "home")),
        ("Who owns the Heron project?", ("heron", "owner")),
        ("Who is the current mayor of Elmwick?", ("elmwick", "mayor")),
        ("Which database does the ledger service use?", ("ledger", "database")),
    ],
)
def test_a_question_names_its_slot(query, slot):
    assert slot in slots_asked(query, "me", NOW)


@pytest.mark.parametrize(
    "query",
    [
        "Who is Ann?",
        "What is Ann working on?",
        "Where does Ann's son live?",
        "When does Ann work?",
        "Who reports to Ann?",
        "Who works for Ann?",
        "Where does Ann eat?",
        "Where is Ann's car?",
    ],
)
def test_a_question_that_says_more_is_about_something_else(query):
    assert "ann" not in {subject for subject, _ in slots_asked(query, "me", NOW)}


@pytest.fixture
def gossip(owner):
    owner.remember("Priya asked where the parrots live.", speaker="Omar", t_ref="2025-03-01")
    owner.remember("Priya knows where the best live bands play.", t_ref="2025-03-01")
    return owner


def test_the_claim_leads_whatever_its_wording(gossip):
    gossip.remember("I moved to Lisbon.", speaker="Priya", t_ref="2025-01-01", project="chat")
    context = gossip.call("assemble_context", query="Where does Priya live?", budget=1)
    assert (context["result"][0]["content"], context["evidence"]) == ("I moved to Lisbon.", "found")


def test_the_item_cites_the_sentence_that_claims(owner):
    owner.remember("Priya knows where the best live bands play. Priya moved to Lisbon.")
    (item,) = owner.recall("Where does Priya live?", compact=False)
    assert item["quote"] == "Priya moved to Lisbon."


def test_a_less_trusted_claim_does_not_lead(owner):
    owner.remember("I moved to Lisbon.", speaker="Priya", t_ref="2025-01-01")
    owner.but(trust=Trust.EXTERNAL).remember("Priya lives in Oslo.", t_ref="2025-06-01")
    assert owner.contents("Where does Priya live?")[0] == "I moved to Lisbon."


def test_a_claim_that_the_filters_hide_answers_nothing(owner):
    owner.remember("Priya plays the oboe.", t_ref="2025-03-01")

    def answer(caller=owner, **arguments):
        context = caller.call("assemble_context", query="Where does Priya live?", **arguments)
        return context["evidence"], [item["content"] for item in context["result"]]

    before, snapshot = answer(), owner.snapshot()
    owner.remember("I moved to Lisbon.", speaker="Priya", t_ref="2025-06-01", policy_tags=["hr"])
    assert (before[0], answer()[0]) == ("weak", "found")
    assert answer(owner.but(tags=frozenset())) == before
    assert answer(**snapshot) == before
    assert answer(valid_at="2025-05-01") == before


def test_a_later_remark_in_the_questions_words_stays_behind_the_claim(owner):
    owner.remember("I live in Bergen.", speaker="user", t_ref="2025-01-01")
    owner.remember("My sister lives alone in Tulsa.", speaker="user", t_ref="2025-06-01")
    assert owner.contents("Where do I live?")[0] == "I live in Bergen."


def test_a_move_that_no_rule_reads_leads_the_claim(owner):
    move = "Any good dentists near me? I'm in Bristol, been living here since the spring."
    owner.remember("I live in Leeds.", speaker="user", t_ref="2025-01-01")
    owner.remember(move, speaker="user", t_ref="2025-06-01")
    assert "Bristol" in owner.contents("Where do I live?")[0]
