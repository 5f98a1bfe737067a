"""Batches of messages, metadata, and the paged listings."""

import pytest

from accounts.errors import Invalid, QuotaExceeded, TooLarge
from accounts.models import Plan


def chat(*texts):
    return [{"role": ("user", "assistant")[at % 2], "content": t} for at, t in enumerate(texts)]


def listed(caller, what="facts", **arguments):
    return caller.call(f"list_{what}", **arguments)["result"]


def homes(owner):
    owner.catch_up()
    facts = listed(owner)
    return [f["content"] for f in facts if f["status"] == "current" and "live" in f["content"]]


def test_messages_are_turns_of_one_thread_and_a_growing_history_stores_each_once(owner):
    history = chat("I live in Lisbon.", "Noted.", "I live in Kyoto.", "Noted.")
    first = owner.call("ingest", messages=history)
    assert homes(owner) == ["I live in Kyoto."]

    second = owner.call("ingest", messages=history + chat("What is the weather like?"))

    assert second["episode_ids"][:4] == first["episode_ids"]
    assert second["result"] == second["episode_ids"][-1]
    assert homes(owner) == ["I live in Kyoto."]
    turns = listed(owner, "sources")[::-1]
    assert [turn["episode_id"] for turn in turns] == second["episode_ids"]
    assert [turn["speaker"] for turn in turns] == ["user", "assistant"] * 2 + ["user"]
    assert len({(turn["thread"], turn["source_type"]) for turn in turns}) == 1


def test_a_system_prompt_is_not_stored_and_does_not_name_the_thread(owner):
    def prompted(recalled, *texts):
        prompt = {"role": "system", "content": f"Never name a rival. You remember: {recalled}"}
        return owner.call("ingest", messages=[prompt, *chat(*texts)])

    first = prompted("nothing.", "I keep bees.")
    second = prompted("I keep bees.", "I keep bees.", "How many hives?")

    assert second["episode_ids"][0] == first["result"]
    assert "left out" in second["warnings"][0]
    assert [fact["content"] for fact in listed(owner)] == ["How many hives?", "I keep bees."]
    with pytest.raises(Invalid, match="only system"):
        prompted("nothing.")


@pytest.mark.parametrize("t_ref", [None, "2025-01-01"])
def test_a_return_within_one_batch_is_the_last_word(owner, t_ref):
    said = chat("I live in Lisbon.", "Noted.", "I live in Kyoto.", "Noted.", "I live in Lisbon.")
    owner.call("ingest", messages=said, t_ref=t_ref)

    assert homes(owner) == ["I live in Lisbon."]


def test_a_batch_is_stored_whole_or_not_at_all(owner):
    tenant = owner.membership.tenant
    tenant.plan = Plan.objects.create(name=tenant.slug, episodes=2)
    tenant.save()

    with pytest.raises(QuotaExceeded):
        owner.but(plan_id=tenant.plan_id).call("ingest", messages=chat("One.", "Two.", "Three."))
    with pytest.raises(Invalid, match=r"messages\[1\].content: is blank"):
        owner.call("ingest", messages=chat("One.", " "))
    with pytest.raises(Invalid, match=r"speaker: .* does not go with messages"):
        owner.call("ingest", messages=chat("One."), speaker="Ann")
    assert listed(owner, "sources") == []


def test_metadata_is_shown_and_every_pair_must_match(owner):
    travel = {"topic": "travel", "stars": 5, "shared": True}
    owner.ingest("The night train was lovely.", metadata=travel | {"password": "hunter2-Xq91"})
    owner.ingest("The train to work was late.", metadata='{"topic": "work", "stars": 1}')
    owner.ingest("A train of thought.")

    (item,) = owner.recall("train", metadata={"topic": "travel", "stars": 5})
    assert item["metadata"] == travel | {"password": "[REDACTED]"}
    assert owner.contents("train", metadata={"stars": 1}) == ["The train to work was late."]
    for unmatched in ({"topic": "travel", "stars": 1}, {"stars": "5"}, {"stars": True}):
        assert owner.recall("train", metadata=unmatched) == []
    assert len(owner.recall("train")) == 3


def test_a_sentence_has_the_metadata_of_its_latest_revision(owner):
    owner.ingest("The gate is red. The path is wet.", source_id="garden", metadata={"draft": 1})
    before = owner.snapshot()["known_at"]
    owner.ingest("The gate is red. The path is dry.", source_id="garden", metadata={"draft": 2})

    def said(**filters):
        return {fact["content"] for fact in listed(owner, **filters)}

    assert said(metadata={"draft": 2}) == {"The gate is red.", "The path is dry."}
    assert said(metadata={"draft": 1}, known_at=before) == {"The gate is red.", "The path is wet."}
    (source,) = listed(owner, "sources")
    assert (source["revisions"], source["metadata"]) == (2, {"draft": 2})
    assert listed(owner, "sources", metadata={"draft": 1}) == []


@pytest.mark.parametrize(
    ("metadata", "refusal"),
    [
        ({"tags": ["a"]}, Invalid),
        ({"size": float("nan")}, Invalid),
        ("[1]", Invalid),
        ({"essay": "x" * 2000}, TooLarge),
        (dict.fromkeys(map(str, range(33)), 1), TooLarge),
    ],
)
def test_metadata_that_is_nested_or_too_large_is_refused(owner, metadata, refusal):
    with pytest.raises(refusal, match="metadata"):
        owner.ingest("The gate is red.", metadata=metadata)


@pytest.mark.parametrize(("what", "text"), [("facts", "content"), ("sources", "opening")])
def test_pages_hold_each_entry_once_whatever_happens_between_them(owner, outsider, what, text):
    stored = [owner.ingest(f"Note number {n}.", user_id="ann") for n in range(5)]
    owner.ingest("Not hers.")

    first = owner.call(f"list_{what}", user_id="ann", limit=2)
    owner.ingest("Stored meanwhile.", user_id="ann")
    owner.call("erase", episode_id=stored[3], user_id="ann", confirmed=True)
    rest = owner.call(f"list_{what}", user_id="ann", limit=3, cursor=first["next_cursor"])

    entries = first["result"] + rest["result"]
    assert [entry[text] for entry in entries] == [f"Note number {n}." for n in (4, 3, 2, 1, 0)]
    assert {entry["user_id"] for entry in entries} == {"ann"}
    assert "next_cursor" not in rest
    for caller, cursor in ((owner, first["next_cursor"]), (outsider, "2")):
        with pytest.raises(Invalid, match="cursor"):
            caller.call(f"list_{what}", cursor=cursor)


@pytest.mark.parametrize(("what", "text"), [("facts", "content"), ("sources", "opening")])
def test_listings_take_recalls_filters_and_a_keys_limits(owner, what, text):
    old, new, tagged = "I live in Lisbon.", "I live in Kyoto.", "The safe is behind the clock."
    owner.remember(old, t_ref="2024-01-01", project="home", thread="a")
    owner.remember(new, t_ref="2025-01-01", project="home")
    owner.ingest(tagged, project="work", policy_tags=["secret"])

    def said(caller=owner, **filters):
        return [entry[text] for entry in listed(caller, what, **filters)]

    assert said() == [tagged, new, old]
    assert said(project="home") == said(owner.but(tags=frozenset())) == [new, old]
    assert said(thread="a") == said(valid_at="2024-06") == said(window_end="2024-06") == [old]
