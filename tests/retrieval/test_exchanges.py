"""A question brings its answer, and an answer its question."""

from datetime import UTC, datetime, timedelta

import pytest

TRACE = "Traceback: psycopg.errors.UniqueViolation: duplicate key value violates orders_pkey"
FIX = "The import left the sequence behind, so I reset it with setval and new rows go in again."


def talk(caller, thread, *turns, day=1, speakers=("user", "assistant"), **arguments):
    for at, text in enumerate(turns):
        said = datetime(2026, 3, day, 10, tzinfo=UTC) + timedelta(minutes=at)
        origin = {"thread": thread, "speaker": speakers[at % 2], "t_ref": said.isoformat()}
        caller.ingest(text, **origin, **arguments)
    caller.catch_up()


def halves(item):
    return {half["speaker"]: half["content"] for half in (item, item.get("exchange")) if half}


def test_a_pasted_error_finds_its_fix_in_one_item(owner):
    talk(owner, "a", "The footer is too tall.", "I cut its padding to 8px.", TRACE, FIX)
    first, *others = owner.recall("getting UniqueViolation on orders_pkey again")
    assert halves(first) == {"user": TRACE, "assistant": FIX}
    assert first["exchange"].keys() == {"fact_id", "speaker", "content", "status"}
    assert not {TRACE, FIX} & {text for item in others for text in halves(item).values()}


def test_the_end_of_a_long_reply_still_brings_its_question(owner):
    steps = " ".join(f"I opened module number {n} and read it through." for n in range(80))
    talk(owner, "a", "Why is the build red?", f"{steps} The zstd header was missing.")
    first = owner.recall("zstd header")[0]
    assert first["exchange"]["content"] == "Why is the build red?"


def test_a_report_leads_generic_advice(owner):
    advice = "Slow queries are usually caused by missing indexes. You could also consider caching."
    talk(owner, "a", "Any general tips for databases?", advice)
    talk(owner, "b", "look at the dashboard", "It was slow because each row fetched its owner.")
    assert "its owner" in halves(owner.recall("why was the dashboard slow?")[0])["assistant"]


def test_between_people_only_a_question_makes_an_exchange(owner):
    turns = "Which boat did you buy?", "A small green dinghy.", "My roof leaks."
    talk(owner, "a", *turns, speakers=("Ann", "Ben"))
    assert halves(owner.recall("green dinghy")[0]) == {"Ann": turns[0], "Ben": turns[1]}
    assert "exchange" not in owner.recall("leaking roof")[0]


def test_an_exchange_shows_nothing_that_is_hidden(owner):
    origin = {"thread": "a", "t_ref": "2026-03-01"}
    owner.remember("What is the door code?", speaker="user", **origin)
    reply = owner.remember("It is 4417.", speaker="assistant", policy_tags=["vault"], **origin)
    assert len(halves(owner.recall("door code")[0])) == 2
    assert "4417" not in str(owner.but(tags=frozenset()).recall("door code"))
    owner.call("invalidate", fact_id=reply["facts"][0]["fact_id"], reason="wrong")
    assert "4417" not in str(owner.recall("door code"))


def test_a_list_gets_all_its_items_unless_a_budget_is_given(owner):
    plants = ("fern", "cactus", "orchid", "ficus", "monstera", "basil", "begonia", "palm")
    for plant in plants:
        owner.ingest(f"I bought a {plant} plant.", speaker="user")
    owner.catch_up()
    assert len(owner.recall("Which plants did I buy?")) == len(plants)
    assert len(owner.recall("Which plants did I buy?", budget=5)) == 5
    assert len(owner.recall("Where did I buy the plant?")) == 5


def test_an_exact_identifier_wins(owner):
    for text in (
        "Workers use memory, and more workers use more memory.",
        "The memory of each worker is capped.",
        "`MEMORY_WORKERS` is the number of processes in a cluster.",
    ):
        owner.ingest(text)
    owner.catch_up()
    for query in ("MEMORY_WORKERS", "what is memoryWorkers?"):
        assert "cluster" in owner.contents(query)[0]


@pytest.mark.parametrize(
    ("said", "answered", "unanswered"),
    [
        ("My friend Jo works at Google.", "Where does Jo work?", "Where do I work?"),
        (
            "The backup failed last night.",
            "Did the backup fail in January?",
            "Did the backup fail in August?",
        ),
        (
            "I see the dentist next Tuesday.",
            "When do I see the dentist?",
            "Do I see the dentist next week?",
        ),
    ],
)
def test_another_person_or_time_is_no_evidence(owner, said, answered, unanswered):
    owner.remember(said, speaker="user", t_ref="2026-01-14")
    verdicts = [
        owner.call("assemble_context", query=query, asked_at="2026-12-01")["evidence"]
        for query in (answered, unanswered)
    ]
    assert verdicts == ["found", "weak"]


def test_a_report_is_no_evidence_for_a_later_day(owner):
    owner.remember("The invitations went out to 90 guests.", t_ref="2026-05-04")
    asked = (f"Did the invitations go out on May {day}, 2026?" for day in (4, 24))
    verdicts = [owner.call("assemble_context", query=query)["evidence"] for query in asked]
    assert verdicts == ["found", "weak"]


@pytest.mark.parametrize("command", ["", "/plan "])
def test_the_users_rule_leads_the_reply_that_only_mentions_it(owner, command):
    rule = f"{command}Refunds must always go back to the original card."
    owner.remember(rule, speaker="user", thread="chat")
    owner.remember("The refund plan is written.", speaker="assistant", thread="chat")
    assert owner.contents("refunds") == [rule]
