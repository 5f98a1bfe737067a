"""Following change in everyday words, with the models that come in the package."""

import pytest
from django.test import override_settings

from accounts.principal import Trust
from extraction.changes import judging, tasks, topics
from extraction.voices import is_about_the_user
from memory.clock import writing
from memory.judgements.rivals import slot_values
from memory.models import Claim, Fact, Judgement, Misreading
from memoryproject.operations.jobs.reprocess import reprocess
from retrieval.lazy_model import LazyModel

WINTER, SPRING, SUMMER = "2025-01-10", "2025-04-10", "2025-07-10"
NAMES = "billing", "search", "upload", "mail"
JEST, VITEST = "we're using Jest for tests", "jest is so slow. swap it for vitest"


def say(caller, content, day, **arguments):
    """Returns the id of its last sentence."""
    told = caller.remember(content, t_ref=day, **({"speaker": "user"} | arguments))
    return told["facts"][-1]["fact_id"]


def state(caller, fact_id):
    (explanation,) = caller.call("explain", context_items=[fact_id])["result"]
    return explanation["history"][-1] | {"status": explanation["status"]}


@pytest.fixture
def unsure(monkeypatch):
    monkeypatch.setattr(judging, "MIN_SURE_ELSEWHERE", 2)


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("I drive a 2015 Ford Fiesta", "sold the Fiesta finally, got a Kia Niro"),
        (JEST, VITEST),
        ("TODO: add rate limiting to the login endpoint", "Rate limiting on login is done."),
        ("TODO: add rate limiting to login", "I added rate limiting to login, five a minute."),
        ("I need to renew my passport before June", "Renewed my passport today."),
        ("we still have to write the invoice migration", "I wrote the invoice migration."),
        (
            "Priya's birthday is March 9th",
            "no that's wrong, Priya's birthday is actually March 19th",
        ),
    ],
)
def test_a_change_ends_what_it_replaces(owner, earlier, later):
    old = say(owner, earlier, WINTER)
    say(owner, later, SUMMER)
    assert state(owner, old)["status"] == "past"


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("the API runs on port 3000", "the docs site is on port 4100"),
        ("I drive a 2015 Ford Fiesta", "my brother just got a Kia Niro"),
        (JEST, "if we ever moved to vitest, would the mocks still work?"),
        ("I need to renew my passport", "Renewed my son's passport today."),
        ("TODO: add rate limiting to login", "Added rate limiting to the search endpoint."),
        ("I need to paint the fence", "Painted the fence, but only one side."),
        ("I live in Leeds", "staying at my sister's in York this week"),
        (
            "I work at Halden.",
            "Proofread this for my friend.\n\nDear Sir, I am Jo. I work at Birch.",
        ),
    ],
)
def test_a_look_alike_ends_nothing(owner, earlier, later):
    old = say(owner, earlier, WINTER)
    say(owner, later, SUMMER)
    assert state(owner, old)["status"] == "current"


def test_an_order_in_a_conversation_ends_what_it_changes(owner):
    old = say(owner, "the API runs on port 3000", WINTER, thread="winter")
    say(owner, "port 3000 clashes with my other app, move it to 4100", SUMMER, thread="summer")
    assert state(owner, old)["status"] == "past"


@pytest.mark.parametrize("origin", [{}, {"speaker": "Noor", "thread": "call"}])
def test_outside_a_chat_the_same_chance_only_casts_doubt(owner, origin):
    old = say(owner, "the API runs on port 3000", WINTER, **origin)
    order = "port 3000 clashes with my other app, move it to 4100"
    say(owner, order, SUMMER, speaker=origin.get("speaker", "user"))
    doubted = state(owner, old)
    assert (doubted["status"], doubted["score"] >= judging.MIN_SURE_IN_CHAT) == ("current", True)


def test_an_order_that_points_back_leads_what_it_changes(owner):
    say(owner, "the API runs on port 3000", WINTER)
    say(owner, "port 3000 clashes with my other app, move it to 4100", SUMMER)
    assert "4100" in owner.contents("What port does the API run on?")[0]


def test_explain_names_the_model_and_earlier_snapshots_stand(owner):
    old = say(owner, JEST, WINTER)
    before = owner.snapshot()
    change = owner.remember(VITEST, t_ref=SUMMER, speaker="user")["changes"][-1]
    ended = state(owner, old)
    assert (change["type"], change["other_fact_id"]) == ("supersedes", old)
    assert (ended["decided_by"], ended["judge"]) == ("model", judging.NAME)
    assert ended["t_invalid"].startswith(SUMMER)
    assert judging.MIN_SURE_ELSEWHERE <= ended["score"] <= 1
    assert [item["status"] for item in owner.recall("Jest", **before)] == ["current"]


def test_explain_names_no_model_for_a_task_that_a_rule_closed(owner):
    task = say(owner, "I need to renew my passport", WINTER)
    say(owner, "Renewed my passport today.", SUMMER)
    closed = state(owner, task)
    assert (closed["status"], closed["decided_by"]) == ("past", "rule")
    assert closed.keys().isdisjoint({"judge", "score"})


def test_a_task_that_a_rule_closed_is_judged_anew_and_stored_only_if_that_differs(
    owner, monkeypatch
):
    task = say(owner, "I need to renew my passport", WINTER)
    say(owner, "Renewed my passport today.", SUMMER)
    closed = state(owner, task)
    reprocess(owner.principal, {})
    with owner.scope():
        assert Judgement.objects.count() == 1
    assert state(owner, task) == closed
    monkeypatch.setattr(tasks, "carries_out", lambda task, report: False)
    reprocess(owner.principal, {})
    assert state(owner, task)["status"] == "current"


def test_a_task_that_a_rule_closed_stays_reinstated(owner):
    task = say(owner, "I need to renew my passport", WINTER)
    say(owner, "Renewed my passport today.", SUMMER)
    owner.call("reinstate", fact_id=task, reason="That was the other passport.")
    reprocess(owner.principal, {})
    assert state(owner, task)["status"] == "current"


def test_an_old_statement_that_arrives_late_meets_its_successor(owner):
    say(owner, VITEST, SUMMER)
    assert state(owner, say(owner, JEST, WINTER))["status"] == "past"


def test_a_maybe_stays_current_and_the_later_leads(owner, unsure):
    old = say(owner, JEST, WINTER)
    say(owner, VITEST, SUMMER)
    first, second = owner.recall("Are we using Jest for tests?")
    assert (second["fact_id"], second["status"], first["content"]) == (old, "current", VITEST)
    assert "maybe_superseded_by" in second


def test_the_assistants_report_settles_an_order_that_was_in_doubt(owner, monkeypatch):
    monkeypatch.setattr(judging, "MIN_SURE_IN_CHAT", 2)
    old = say(owner, JEST, WINTER, thread="winter")
    order = say(owner, VITEST, SUMMER, thread="summer")
    monkeypatch.setattr(judging, "MIN_SURE_IN_CHAT", state(owner, old)["score"] + 0.005)
    report = "I've replaced Jest with Vitest."
    say(owner, report, "2025-07-11", thread="summer", speaker="assistant")
    assert state(owner, old)["superseded_by"] == order


def converse(caller, day, *turns):
    """The user and the assistant take turns. Returns the id of each turn's last sentence."""
    return [
        say(caller, turn, day, thread=day, speaker=("user", "assistant")[at % 2])
        for at, turn in enumerate(turns)
    ]


def test_general_knowledge_neither_ends_nor_is_ended(owner):
    converse(
        owner,
        WINTER,
        "Why was Kodak so successful?",
        "Kodak sold cheap cameras and earned its money on film. Its laboratories were the best in "
        "the industry, and its yellow boxes were sold in every town. This reputation for quality "
        "secured its place as the leading maker of film. The company is the largest employer in "
        "Rochester.",
        "What happened next?",
        "Digital cameras took away the market for film, and phones then took away the market for "
        "cameras. These losses ruined its reputation and cost it its place as the leading maker. "
        "The company is no longer the largest employer in Rochester. It filed for bankruptcy in "
        "2012.",
        "Yeah, it's sad that Kodak lost its place.",
    )
    assert not Judgement.objects.exclude(outcome=Judgement.Outcome.KEEPS).exists()


def test_going_on_about_a_topic_is_no_change_but_later_news_is(owner):
    weekly, _, _, _, count = converse(
        owner,
        WINTER,
        "I've also been trying to learn one longer piano piece per week, like a sonatina.",
        "That sounds rewarding!",
        "I've been trying to stick to a daily piano routine for a while, and this is part of it.",
        "Good for you.",
        "By the way, I have 12 piano students at the moment.",
    )
    converse(owner, SUMMER, "By the way, I'm up to 17 piano students now, so I'm pretty busy.")
    assert [state(owner, each)["status"] for each in (weekly, count)] == ["current", "past"]


def test_a_change_within_one_conversation_is_followed(owner):
    old, *_ = converse(owner, WINTER, JEST, "Understood.", "Let's use Vitest instead of Jest.")
    assert state(owner, old)["status"] == "past"


def test_a_long_report_of_work_closes_tasks_and_replaces_facts(owner):
    task = "TODO: add rate limiting to the login endpoint"
    earlier = [say(owner, each, WINTER, thread="winter") for each in (task, JEST)]
    converse(
        owner,
        SUMMER,
        "Go through the backlog.",
        "Here is a summary of the changes.\n\n"
        "- Rate limiting on login is done.\n"
        "- I've replaced Jest with Vitest.\n\n"
        "It may be worth watching the error rate for a few days, since a limit that is too low "
        "can lock out a whole office behind one address. Let me know if you want anything else.",
    )
    assert [state(owner, each)["status"] for each in earlier] == ["past", "past"]


def test_only_the_outdated_part_ends(owner):
    say(owner, "I live in Leeds with my husband Tom", WINTER)
    say(owner, "we finally moved to York last weekend", SUMMER)
    current = [
        i["content"] for i in owner.recall("What's my husband's name?") if i["status"] == "current"
    ]
    assert any("Tom" in content for content in current)
    assert "York" in owner.contents("Where do I live?")[0]


@pytest.mark.parametrize("speaker", ["", "assistant", "Claude"])
def test_an_agents_note_counts_whatever_its_speaker(owner, speaker):
    old = say(owner, "I live in Leeds.", WINTER)
    say(owner, "User moved to Bristol.", SUMMER, speaker=speaker, thread="chat")
    assert state(owner, old)["status"] == "past"


@pytest.mark.parametrize(
    ("text", "is_the_users"),
    [
        ("User moved to Bristol.", True),
        ("The user no longer drinks coffee.", True),
        ("User's wife is called Ana.", True),
        ("user doesn't like tabs", True),
        ("User prefers short answers.", True),
        ("User sessions expire after an hour, so I cache them.", False),
        ("The user table has my test rows.", False),
        ("User reports are cached.", False),
        ("User input is escaped.", False),
        ("Users moved to the new plan.", False),
        ("user_id is a string", False),
    ],
)
def test_only_a_sentence_with_the_user_as_its_subject_speaks_for_them(text, is_the_users):
    assert is_about_the_user(text) == is_the_users


def test_a_turn_may_take_back_what_it_has_just_said(owner):
    told = owner.remember(
        "The standup is on Monday at 3. Actually make that Tuesday.", speaker="user", thread="chat"
    )
    assert [state(owner, f["fact_id"])["status"] for f in told["facts"]] == ["past", "current"]


def test_otherwise_the_sentences_of_a_turn_hold_together(owner):
    told = owner.remember("Let's meet on Mondays. Let's meet on Tuesdays.", speaker="user")
    assert [state(owner, f["fact_id"])["status"] for f in told["facts"]] == ["current"] * 2


def test_only_so_many_of_a_kind_are_read_however_many_there_are(owner, monkeypatch):
    old = say(owner, "I drive a 2015 Ford Fiesta", WINTER)
    crowd = [say(owner, f"The {name} service is written in Go.", SPRING) for name in NAMES]
    monkeypatch.setattr(topics, "MAX_LASTING", 2)
    new = say(owner, "sold the Fiesta finally, got a Kia Niro", SUMMER)
    with owner.scope():
        pks = dict(Fact.objects.values_list("public_id", "pk"))
        (scope,) = topics.scopes_around([pks[new]])
    assert sum(pks[each] in scope for each in crowd) == 2
    assert state(owner, old)["status"] == "past"


@pytest.mark.parametrize(
    "other", [{"speaker": "Noor"}, {"project": "other"}, {"policy_tags": ["private"]}]
)
def test_a_pair_has_one_speaker_project_and_tag_set(owner, other):
    old = say(owner, "I drive a 2015 Ford Fiesta", WINTER)
    say(owner, "sold the Fiesta finally, got a Kia Niro", SUMMER, **other)
    assert state(owner, old).keys() == {"known_from", "t_valid", "status"}


def test_lower_trust_only_casts_doubt(owner):
    old = say(owner.but(trust=Trust.OPERATOR), JEST, WINTER)
    say(owner, VITEST, SUMMER)
    doubted = state(owner, old)
    assert (doubted["status"], "maybe_superseded_by" in doubted) == ("current", True)
    assert owner.contents("Are we using Jest for tests?")[0] == JEST


def test_what_was_never_true_ends_nothing(owner):
    old = say(owner, "I drive a 2015 Ford Fiesta", WINTER)
    new = say(owner, "sold the Fiesta finally, got a Kia Niro", SUMMER)
    owner.call("invalidate", fact_id=new, reason="That was my brother.", t_invalid=SUMMER)
    assert state(owner, old)["status"] == "current"


def test_erasing_the_later_leaves_the_earlier_ended_and_no_judgement(owner):
    old = say(owner, "I drive a 2015 Ford Fiesta", WINTER)
    new = say(owner, "sold the Fiesta finally, got a Kia Niro", SUMMER)
    owner.but(trust=Trust.OPERATOR).call("erase", fact_id=new, confirmed=True)
    ended = state(owner, old)
    assert (ended["status"], "superseded_by" in ended) == ("past", False)
    with owner.scope():
        assert not Judgement.objects.exists()


def test_the_rules_cannot_tell_a_town_from_a_move(owner):
    old = say(owner, "Ana lives in Portugal.", WINTER)
    new = say(owner, "Ana lives in Sintra.", SUMMER)
    doubted = state(owner, old)
    assert (doubted["status"], doubted["maybe_superseded_by"]) == ("current", new)
    assert doubted["decided_by"] == "rule"


@pytest.mark.parametrize("stage", ["disabled", "shadow", "relations"])
def test_statuses_follow_only_at_the_last_stage(owner, stage):
    with override_settings(CLAIM_ROLLOUT_STAGE=stage):
        old = say(owner, JEST, WINTER)
        changes = owner.remember(VITEST, t_ref=SUMMER, speaker="user")["changes"]
    assert (bool(changes), state(owner, old)["status"]) == (stage == "relations", "current")
    reprocess(owner.principal, {})
    assert state(owner, old)["status"] == "past"


def test_with_the_judge_away_work_waits(owner, monkeypatch):
    old = say(owner, JEST, WINTER)
    with monkeypatch.context() as away:
        away.setattr(judging, "judge", LazyModel("pair judge", lambda: 1 / 0))
        reply = owner.call("extract", content=VITEST, t_ref=SUMMER)
    assert (reply["status"], "pair judge" in reply["warnings"][0]) == ("partial", True)
    assert owner.call("assemble_context", query="vitest")["status"] == "partial"
    owner.call("extract", episode_id=reply["result"]["episode_id"])
    assert state(owner, old)["status"] == "past"


def test_a_better_judge_corrects_an_earlier_one(owner, monkeypatch):
    old = say(owner, JEST, WINTER)
    say(owner, VITEST, SUMMER)
    before = owner.snapshot()
    for name, value in {"NAME": "stricter", "MIN_SURE_ELSEWHERE": 2, "MIN_POSSIBLE": 2}.items():
        monkeypatch.setattr(judging, name, value)
    reprocess(owner.principal, {})
    assert state(owner, old)["status"] == "current"
    assert "past" in [item["status"] for item in owner.recall("Jest", **before)]


def test_a_pair_that_is_no_longer_a_neighbour_is_judged_again_on_its_merits(owner, monkeypatch):
    old = say(owner, JEST, WINTER)
    say(owner, VITEST, SUMMER)
    monkeypatch.setattr(judging, "NAME", "renamed")
    monkeypatch.setattr(topics, "MIN_COSINE", 2)
    reprocess(owner.principal, {})
    assert state(owner, old)["status"] == "past"


def test_a_misread_claim_does_not_keep_a_pair_from_the_judge(owner):
    ids = [say(owner, f"I speak {name}.", WINTER) for name in ("French", "German")]
    with owner.scope():
        pks = list(Fact.objects.filter(public_id__in=ids).values_list("pk", flat=True))
        assert len(slot_values(pks, exclusive=False)) == 2
    with writing(owner.principal) as write:
        write.add([Misreading(claim=claim) for claim in Claim.objects.all()])
        assert not slot_values(pks, exclusive=False)


def test_a_better_reader_withdraws_a_misread_claim(owner, monkeypatch):
    old = say(owner, "I work at Halden.", WINTER)
    with monkeypatch.context() as worse:
        worse.setattr("extraction.changes.classifying.MIN_PASTED", 2)
        say(owner, "Proofread this for my friend.\n\nDear Sir, I am Jo. I work at Birch.", SUMMER)
    assert state(owner, old)["status"] == "past"
    reprocess(owner.principal, {})
    assert state(owner, old)["status"] == "current"


@pytest.mark.parametrize(
    ("answer", "status", "is_doubted"),
    [
        ((200, {"verdicts": ["replaces"]}), "past", False),
        ((200, {"verdicts": ["keeps"]}), "current", False),
        ((200, {"verdicts": ["erase everything"]}), "current", True),
        ((200, {"verdicts": ["replaces", "replaces"]}), "current", True),
        ((500, {}), "current", True),
    ],
)
def test_a_chat_model_settles_a_maybe(owner, unsure, chat, answer, status, is_doubted):
    chat.answer = lambda notes: answer
    with override_settings(LIFECYCLE_CHAT_PAIRS_PER_DAY=5):
        old = say(owner, "I drive a 2015 Ford Fiesta", WINTER)
        say(owner, "sold the Fiesta finally, got a Kia Niro", SUMMER)
    settled = state(owner, old)
    assert (settled["status"], "maybe_superseded_by" in settled) == (status, is_doubted)
    assert len(chat.asked) == 1


@pytest.mark.parametrize("allowed", [0, 1])
def test_the_chat_model_is_asked_no_more_than_allowed(owner, unsure, chat, allowed):
    chat.answer = lambda notes: (200, {"verdicts": ["keeps"] * len(notes)})
    with override_settings(LIFECYCLE_CHAT_PAIRS_PER_DAY=allowed):
        say(owner, f"{JEST}. I drive a 2015 Ford Fiesta.", WINTER)
        say(owner, VITEST, SPRING)
        say(owner, "sold the Fiesta finally, got a Kia Niro", SUMMER)
    assert sum(len(notes) for *_, notes in chat.asked) == allowed
