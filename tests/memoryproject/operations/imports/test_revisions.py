"""What a second import ends, and what it must leave standing."""

import io
from importlib import import_module

import pytest
from django.db import connection

from extraction import segmentation
from memory.models import Claim, Entity, Fact, Proposal
from memoryproject.operations.imports.uploads import import_upload
from memoryproject.operations.jobs.reprocess import reprocess
from tests.support.histories import linked

ORDERS = "Customer,Product,Price\nAcme,Kiln,400\nAcme,Glaze,20\nBirch,Clay,35\n"


def upload(caller, name, text, **fields):
    reply = import_upload(caller.principal, io.BytesIO(text.encode()), name, fields)
    caller.catch_up()
    return reply


def statuses(caller, query):
    return {item["content"]: item["status"] for item in caller.recall(query)}


@pytest.mark.parametrize(
    ("name", "first", "second", "ended"),
    [
        (
            "a.txt",
            "The boiler is serviced in May. It sticks.",
            "The cake is baked for an hour.",
            None,
        ),
        (
            "a.txt",
            "Internal. The boiler is serviced in May.",
            "Internal. The cake has six eggs.",
            None,
        ),
        ("a.txt", "The rent is 900.", "The rent is 950.", 1),
        ("a.txt", "One is here. Two is there. Three is gone.", "Two is there.", 2),
        ("a.txt", "The valve sticks.", "The valve sticks. " + ORDERS.replace(",", " "), 0),
        ("a.csv", "Tool,Price\nKiln,400\nWheel,90", "Tool,Price\nKiln,450\nWheel,95", 2),
        ("a.csv", ORDERS, "Customer,Product,Price\nAcme,Wheel,90\nAcme,Glaze,25\n", None),
    ],
    ids=["unrelated", "boilerplate", "edited", "shrunk", "grown", "new prices", "other orders"],
)
def test_an_upload_revises_its_namesake_only_if_it_continues_it(owner, name, first, second, ended):
    upload(owner, name, first)
    reply = upload(owner, name, second)
    assert reply["result"]["ended"] == (ended or 0)
    assert any("both are kept" in note for note in reply.get("warnings", ())) == (ended is None)


def test_each_of_two_namesakes_has_its_own_revisions(owner):
    for text in ("The boiler is serviced in May.", "The cake needs six eggs."):
        upload(owner, "notes.txt", text)
    assert upload(owner, "notes.txt", "The boiler is serviced in May.")["result"]["duplicates"] == 1
    upload(owner, "notes.txt", "The cake needs four eggs.")
    found = statuses(owner, "boiler cake")
    assert [text for text in found if found[text] == "past"] == ["The cake needs six eggs."]


def test_facts_outlive_an_edit_of_their_heading(owner):
    note = "# Crew\n\n## {}\n\nAnn lives in Ely.\n\n## Boats\n\nThe Tern leaks."
    upload(owner, "crew.md", note.format("People"), t_ref="2025-01-01")
    upload(owner, "later.md", "# Later\n\nAnn moved to Hull.", t_ref="2025-06-01")
    before = owner.recall("Tern")[0]["fact_id"]
    edited = note.format("Skippers").replace("Boats", "2. BOATS")
    assert upload(owner, "crew.md", edited)["result"]["ended"] == 0
    assert owner.recall("Tern")[0]["fact_id"] == before
    assert {text: status for text, status in statuses(owner, "Ann").items() if "Ann" in text} == {
        "Later\nAnn moved to Hull.": "current",
        "Crew > Skippers\nAnn lives in Ely.": "past",
    }
    (item,) = (i for i in owner.recall("skippers", valid_at="2025-03-01") if "Ely" in i["content"])
    assert (item["status"], item["t_valid"][:10]) == ("current", "2025-01-01")
    owner.call("erase", fact_id=item["fact_id"], confirmed=True)
    with owner.scope():
        assert not Fact.objects.filter(text__contains="Ely").exists()


def test_an_edited_heading_revives_nothing_that_was_invalidated(owner):
    upload(owner, "a.md", "# Boats\n\nThe Tern leaks.")
    owner.call("invalidate", fact_id=owner.recall("Tern")[0]["fact_id"], reason="Mended.")
    upload(owner, "a.md", "# Fleet\n\nThe Tern leaks.")
    assert owner.recall("Tern") == []


def test_an_item_that_moves_to_another_heading_has_changed(owner):
    upload(owner, "a.md", "# Open\n\n- Paint the hull\n\n# Done\n\n- Buy rope")
    reply = upload(owner, "a.md", "# Open\n\n# Done\n\n- Buy rope\n\n- Paint the hull")
    assert reply["result"]["ended"] == 1
    assert statuses(owner, "hull")["Open\nPaint the hull"] == "past"


def test_a_rewind_undoes_what_an_earlier_import_stored(owner):
    turns = [">a I live in Ely.", "a>B Noted, Ely it is.", "B>c I moved to Hull."]
    upload(owner, "s.jsonl", linked(*turns), policy_tags=["home"])
    rewound = linked(*turns, "B>d I like rowing.")
    ended = [
        upload(owner, "s.jsonl", rewound, policy_tags=["home"])["result"]["ended"] for _ in "12"
    ]
    assert ended == [1, 0]
    found = statuses(owner, "Where do I live? Ely or Hull")
    assert (found["I live in Ely."], "I moved to Hull." in found) == ("current", False)


def test_a_hook_can_take_a_captured_turn_back(owner):
    turn = {"content": "We chose MongoDB.", "source_id": "codex:s1:1", "thread": "s1"}
    owner.call("capture", **turn)
    assert owner.call("capture", **turn, taken_back=True)["result"] == "taken_back"
    assert owner.call("capture", **turn)["result"] == "duplicate"
    assert owner.recall("MongoDB") == []


@pytest.mark.parametrize(
    ("name", "text", "subjects"),
    [
        ("a.csv", ORDERS, set()),
        ("a.csv", "Order,Item,Price\n1,Kiln,400\n2,kiln,380\n", set()),
        ("a.csv", "Id,Price\n1,400\n2,380\n", set()),
        (
            "a.md",
            "".join(f"## {m}\n\nShop|Price\n-|-\nQuay|{len(m)}\n\n" for m in ("May", "June")),
            set(),
        ),
        ("a.csv", "Customer,Product,Price\nAcme,Kiln,400\n,Glaze,20\n", {"Acme"}),
        ("a.csv", "Service,Port\nproxy,80\ncache,6379\nTotal,2\n", {"proxy", "cache"}),
        ("a.csv", "Price,Weight\n4.50,12\n9,30\n", set()),
    ],
    ids=["orders", "by item", "numbered", "monthly", "ditto", "things", "amounts"],
)
def test_a_row_makes_claims_only_about_what_it_alone_names(owner, name, text, subjects):
    upload(owner, name, text)
    with owner.scope():
        assert set(Claim.objects.values_list("subject", flat=True)) == subjects
        assert not Proposal.objects.exists()


def test_headers_are_no_entities(owner):
    upload(owner, "a.csv", "ColA,Ship To,ColB\nAcme Ltd,Oslo,\nBirch Ltd,Bergen,\n")
    with owner.scope():
        assert set(Entity.objects.values_list("name", flat=True)) == {
            "Acme Ltd",
            "Birch Ltd",
            "Oslo",
            "Bergen",
        }


def test_the_migration_clears_the_conflicts_that_a_list_had_raised(owner, monkeypatch):
    with monkeypatch.context() as released:
        released.setattr(segmentation, "lists_among", lambda tables: [False] * len(tables))
        upload(owner, "orders.csv", ORDERS)
    for value in (80, 81):
        owner.remember(f"The proxy listens on port {value}.", t_ref="2025-01-01")
    before = owner.snapshot()
    assert "conflicting" in statuses(owner, "Acme").values()
    with owner.scope(), connection.cursor() as cursor:
        cursor.execute(import_module("memory.migrations.0004_files_and_lists").SET_LISTS_ASIDE)
    reprocess(owner.principal, {})
    assert set(statuses(owner, "Acme").values()) == {"current"}
    assert owner.recall("Acme", known_at=before["known_at"])[0]["status"] == "conflicting"
    with owner.scope():
        assert [proposal.fact.text[:9] for proposal in Proposal.objects.all()] == ["The proxy"]


def test_erasing_an_upload_bars_its_name_for_its_sender_alone(owner):
    teammate = owner.but(author="b" * 32)
    upload(owner, "notes.txt", "The boiler is serviced in May. The valve sticks.")
    owner.call("erase", fact_id=owner.recall("valve")[0]["fact_id"], confirmed=True)
    owner.call("erase", source_id="notes.txt", confirmed=True)
    theirs = "The cake needs six eggs. The valve sticks. The boiler is serviced in May."
    assert upload(teammate, "notes.txt", theirs)["result"]["facts"] == 3
    assert upload(owner, "notes.txt", "The boiler is serviced in June.")["result"]["facts"] == 0
