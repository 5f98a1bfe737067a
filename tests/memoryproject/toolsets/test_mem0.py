"""Mem0's own clients, unchanged, against the real web application."""

import asyncio
from uuid import UUID, uuid4

import pytest

from accounts.end_users import each_memory
from memoryproject.operations.jobs import runner

ANN = {"user_id": "ann"}


class Awaited:
    """The asynchronous client, a call at a time."""

    def __init__(self, client, loop):
        self.client, self.loop = client, loop

    def __getattr__(self, name):
        method = getattr(self.client, name)
        return lambda *given, **named: self.loop.run_until_complete(method(*given, **named))


@pytest.fixture
def connect(other_clients, owner, site):
    from mem0 import MemoryClient

    return lambda key=None: MemoryClient(api_key=key or owner.key(), host=f"{site}/mem0")


@pytest.fixture
def mem0(connect):
    return connect()


@pytest.fixture(params=["sync", "async"])
def either(request, connect, owner, site):
    if request.param == "sync":
        yield connect()
        return
    from mem0 import AsyncMemoryClient

    client = AsyncMemoryClient(api_key=owner.key(), host=f"{site}/mem0")
    loop = asyncio.new_event_loop()
    yield Awaited(client, loop)
    loop.run_until_complete(client.async_client.aclose())
    loop.close()


def texts(reply):
    return [memory["memory"] for memory in reply["results"]]


def add(client, text, **arguments):
    return client.add(text, **arguments)["results"][0]["id"]


def catch_up(owner):
    for memory in each_memory(owner.principal):
        while runner.work(memory.tenant_id):
            pass


def refused(kind, match):
    from mem0 import exceptions

    return pytest.raises(getattr(exceptions, kind), match=match)


def test_every_call(either):
    run = str(uuid4())
    said = [
        {"role": "system", "content": "You are a travel agent."},
        {"role": "user", "content": "I am allergic to peanuts."},
        {"role": "assistant", "content": "I will tell the airline."},
    ]
    added = either.add(said, **ANN, agent_id="travel", run_id=run, metadata={"trip": 7})
    allergy, promise = (memory["id"] for memory in added["results"])
    assert "left out" in added["warnings"][0]
    seat = add(either, "I like a window seat.", filters=ANN, timestamp=1_700_000_000)
    his = add(either, "I am allergic to shellfish.", user_id="bo/1")

    found = either.search("What am I allergic to?", filters=ANN, top_k=1)["results"]
    assert [(memory["id"], memory["memory"]) for memory in found] == [(allergy, said[1]["content"])]
    assert 0 < found[0]["score"] < 1
    whole = either.get(allergy)
    assert UUID(whole["id"])
    assert whole.items() >= (ANN | {"agent_id": "travel", "run_id": run}).items()
    assert whole["metadata"] == {"trip": 7}
    assert either.get(seat)["created_at"] == "2023-11-14T22:13:20Z"

    first, second = (either.get_all(filters=ANN, page=page, page_size=2) for page in (1, 2))
    assert [m["id"] for m in first["results"] + second["results"]] == [seat, promise, allergy]
    assert (first["count"], first["previous"], second["next"]) == (3, None, None)
    assert first["next"].endswith("/mem0/v3/memories/?page=2&page_size=2")

    assert either.update(allergy, text="I am allergic to walnuts.")["id"] == allergy
    either.batch_update(
        [{"memory_id": allergy, "metadata": {"trip": 8}}, {"memory_id": his, "text": "I eat all."}]
    )
    on_the_trip = {"AND": [ANN, {"agent_id": "travel"}, {"metadata": {"trip": 8}}]}
    assert texts(either.search("allergic", filters=on_the_trip)) == ["I am allergic to walnuts."]
    assert "peanuts" not in str(either.search("peanuts", filters=ANN))
    assert [(e["event"], e["old_memory"]) for e in either.history(allergy)] == [
        ("ADD", None),
        ("UPDATE", "I am allergic to peanuts."),
        ("UPDATE", "I am allergic to walnuts."),
    ]

    assert [user["name"] for user in either.users()["results"]] == ["ann", "bo/1"]
    either.delete(promise)
    either.batch_delete([{"memory_id": seat}])
    with refused("MemoryNotFoundError", "there is no memory"):
        either.get(seat)
    assert texts(either.get_all(filters=ANN)) == ["I am allergic to walnuts."]
    either.delete_all(**ANN)
    assert either.get_all(filters=ANN)["count"] == 0
    assert either.get(his)["memory"] == "I eat all."
    either.delete_users(user_id="bo/1")
    assert either.users()["results"] == []


def test_an_agents_conversation_is_taken_as_a_chat_api_has_it(mem0):
    called = {"id": "1", "type": "function", "function": {"name": "book", "arguments": "{}"}}
    said = [
        {"role": "user", "content": [{"type": "text", "text": "Book the vet for Miso."}]},
        {"role": "assistant", "content": None, "tool_calls": [called]},
        {"role": "tool", "tool_call_id": "1", "content": '{"slot": 7}'},
        {"role": "assistant", "content": " "},
        {"role": "assistant", "content": "Booked.", "refusal": None, "annotations": []},
        {"role": "user", "content": "Thanks.", "t_ref": "2025-03-01"},
    ]
    added = mem0.add(said, **ANN)

    assert texts(added) == ["Book the vet for Miso.", "Booked.", "Thanks."]
    assert "left out" in added["warnings"][0]
    with refused("ValidationError", "not text"):
        mem0.add([{"role": "user", "content": [{"type": "image_url", "image_url": {}}]}], **ANN)


def test_a_search_says_in_its_text_what_no_longer_holds(mem0, owner):
    lisbon = add(mem0, "I live in Lisbon.", **ANN, timestamp=1_700_000_000)
    add(mem0, "I live in Kyoto.", **ANN, timestamp=1_740_000_000)
    catch_up(owner)
    mem0.update(lisbon, metadata={"checked": True})  # This must not make it news.
    catch_up(owner)

    assert texts(mem0.search("Where do I live?", filters=ANN)) == [
        "I live in Kyoto.",
        "I live in Lisbon. (No longer true since 2025-02-19.)",
    ]
    assert texts(mem0.search("Where do I live?", filters=ANN, latest_only=True)) == [
        "I live in Kyoto."
    ]
    assert texts(mem0.get_all(filters=ANN, latest_only=True)) == ["I live in Kyoto."]
    assert texts(mem0.get_all(filters=ANN, end_date="2023-11-14")) == ["I live in Lisbon."]


def test_an_update_is_recorded_as_what_replaced_the_old_words(mem0, owner):
    memory = add(mem0, "I like tea.", **ANN)
    ann = owner.for_user("ann")
    (old,) = ann.recall("tea")
    mem0.update(memory, text="I like coffee.")
    (new,) = ann.recall("coffee")
    (explained,) = ann.call("explain", context_items=[old["fact_id"]])["result"]
    assert explained["history"][-1]["superseded_by"] == new["fact_id"]


def test_a_repeat_is_one_memory_until_that_has_been_updated(mem0):
    first = add(mem0, "I like tea.", **ANN)
    assert mem0.add("I like tea.", **ANN)["results"] == [
        {"id": first, "memory": "I like tea.", "event": "NONE"}
    ]

    mem0.update(first, text="My bicycle is green.")
    add(mem0, "I like tea.", **ANN)

    assert texts(mem0.get_all(filters=ANN)) == ["I like tea.", "My bicycle is green."]


def test_filters_select_and_delete_the_same_memories(mem0):
    add(mem0, "A red gate.", **ANN, agent_id="garden")
    add(mem0, "A red kettle.", **ANN, agent_id="kitchen")
    add(mem0, "A red rule.", agent_id="garden")
    add(mem0, "A red boat.", user_id="bo", agent_id="garden")
    either = {"OR": [ANN | {"agent_id": {"in": ["garden", "shed"]}}, {"agent_id": "garden"}]}

    assert texts(mem0.get_all(filters=either)) == ["A red rule.", "A red gate."]
    assert set(texts(mem0.search("red", filters=either))) == {"A red rule.", "A red gate."}
    assert mem0.delete_all(filters=either) == {"message": "Deleted 2 memories."}
    everybody = {"user_id": {"in": ["ann", "bo", "nobody"]}}
    assert texts(mem0.get_all(filters=everybody)) == ["A red boat.", "A red kettle."]

    add(mem0, "A red rule.", agent_id="garden")
    mem0.reset()
    assert mem0.get_all(filters={"OR": [everybody, {"agent_id": "garden"}]})["count"] == 0


def test_what_is_not_supported_is_refused_by_name_and_changes_nothing(mem0, owner):
    kept = add(mem0, "I like tea.", **ANN)
    owner.ingest("Stored another way.", **ANN)
    native = mem0.get_all(filters=ANN)["results"][0]["id"]
    unknown = {"memory_id": str(uuid4())}
    for named, call in {
        "custom_instructions": lambda: mem0.add("Hi.", **ANN, custom_instructions="Be brief."),
        "must name a user_id": lambda: mem0.delete_all(),
        "agent_id: is blank": lambda: mem0.delete_all(**ANN, agent_id=""),
        "user_id takes a value": lambda: mem0.delete_all(user_id="*"),
        "NOT is not supported": lambda: mem0.delete_all(filters=ANN | {"NOT": [{"run_id": "a"}]}),
        "categories": lambda: mem0.search("tea", filters=ANN, categories=["food"]),
        "metadata.n takes": lambda: mem0.get_all(filters=ANN | {"metadata": {"n": {"gt": 1}}}),
        "expiration_date": lambda: mem0.update(kept, expiration_date="2030-01-01"),
        "delete_linked": lambda: mem0.delete(kept, delete_linked=True),
        "cannot be updated": lambda: mem0.update(native, text="Changed."),
        "call of Mem0's is not supported": lambda: mem0.feedback(kept, "POSITIVE"),
    }.items():
        with refused("ValidationError", named):
            call()
    with refused("MemoryNotFoundError", "no memory"):
        mem0.batch_delete([{"memory_id": kept}, unknown])
    with refused("MemoryNotFoundError", "no memory"):
        mem0.batch_update([{"memory_id": kept, "text": "No."}, unknown | {"text": "No."}])

    assert texts(mem0.get_all(filters=ANN)) == ["Stored another way.", "I like tea."]


def test_keys_keep_their_limits(connect, mem0, owner, outsider):
    hers = add(mem0, "I like tea.", **ANN)
    bo = connect(owner.key(user_id="bo"))
    add(bo, "I like coffee.")

    assert texts(bo.get_all()) == ["I like coffee."]
    assert [user["name"] for user in bo.users()["results"]] == ["bo"]
    with refused("AuthenticationError", "bound to another"):
        bo.delete_all(filters={"user_id": {"in": ["bo", "ann"]}})
    assert bo.get_all()["count"] == 1
    for stranger in (bo, connect(outsider.key()), connect(owner.key(projects=["web"]))):
        with refused("MemoryNotFoundError", "no memory"):
            stranger.get(hers)
    with pytest.raises(ValueError, match="unknown, expired or revoked"):
        connect("m0-wrong")
