"""The library, through Django's test client."""

import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from accounts.errors import Forbidden, NotFound
from accounts.principal import Trust
from memory.models import Repository
from memory.sources import repositories
from memoryproject.operations.library import bulk, listing
from memoryproject.operations.library.reading import read_thread
from tests.memoryproject.pages.reading import link, text_of
from tests.support.browser import client_of

TURNS = [
    {"content": "The kiln is new.", "thread": "pottery", "t_ref": "2024-01-01"},
    {"content": "The glaze is blue.", "thread": "pottery", "t_ref": "2024-01-02"},
    {"content": "The ferry is late.", "thread": "travel", "t_ref": "2024-02-01"},
]
CHAT = "\n".join(map(json.dumps, TURNS))
ALL = {"kiln", "glaze", "ferry", "gate", "roof"}


def upload(client, name, text, **fields):
    return client.post("/memory/upload", {"file": SimpleUploadedFile(name, text.encode())} | fields)


def recalled(caller):
    said = " ".join(caller.contents(" ".join(ALL), budget=20))
    return {word for word in ALL if word in said}


@pytest.fixture
def client(owner):
    client = client_of(owner)
    upload(client, "chat.jsonl", CHAT, project="home")
    owner.ingest("The gate is green.", project="home")
    # The same name and thread in another project are another file and another conversation.
    upload(client, "chat.jsonl", '{"content": "The roof is red.", "thread": "pottery"}')
    return client


def test_a_chat_file_keeps_its_name_and_leads_to_its_conversations(client):
    files = client.get("/memory/library?kind=files&project=home")
    assert re.findall(r"chat.jsonl .*? (\d+ messages?)", text_of(files)) == ["3 messages"]
    assert text_of(client.get("/memory/library?kind=files")).count("chat.jsonl") == 2
    file = client.get(link(files, "chat.jsonl"))
    assert re.findall(r"The (\w+) is \w+\. .*?(\d) mess", text_of(file)) == [
        ("kiln", "2"),
        ("ferry", "1"),
    ]
    read = client.get(link(file, "The kiln"))
    assert re.findall(r"The (\w+) is", text_of(read)) == ["kiln", "glaze"]


@pytest.mark.parametrize(
    ("narrowing", "listed"),
    [
        ("", ["roof", "gate", "ferry", "kiln"]),
        ("kind=conversations&project=home", ["ferry", "kiln"]),
        ("kind=notes", ["gate"]),
        ("offset=3", ["kiln"]),
    ],
)
def test_the_latest_come_first(client, narrowing, listed):
    assert (
        re.findall(r"The (\w+) is", text_of(client.get(f"/memory/library?{narrowing}"))) == listed
    )


@pytest.mark.parametrize(
    ("whole", "counts", "gone"),
    [
        ("thread_of", "2 facts in 2 messages", {"kiln", "glaze"}),
        ("file_of", "3 facts in 3 messages", {"kiln", "glaze", "ferry"}),
        ("project", "4 facts in 4 messages", ALL - {"roof"}),
    ],
)
def test_a_whole_is_archived_restored_and_erased_after_a_preview(
    owner, client, whole, counts, gone
):
    (kiln,) = [item for item in owner.recall("kiln") if "kiln" in item["content"]]
    chosen = f"?{whole}={'home' if whole == 'project' else kiln['source_episode']}"
    left = ALL
    for deed, after in (("archive", ALL - gone), ("restore", ALL), ("erase", ALL - gone)):
        address = f"/memory/library/{deed}{chosen}"
        assert f"This {deed}s {counts}" in text_of(client.get(address))
        assert recalled(owner) == left
        assert f"{deed.capitalize()}d {counts[:7]}." in client.post(address, follow=True).text
        assert recalled(owner) == (left := after)
    assert client.get(address).status_code == 404


def test_erasing_a_project_needs_a_recent_sign_in_and_forgets_its_folder(owner, client):
    repositories.record(owner.principal, "home", "/home/ann/house")
    address = "/memory/library/erase?project=home"
    assert client_of(owner, minutes_ago=600).post(address).url.startswith("/account/again/")
    assert recalled(owner) == ALL
    client.post(address)
    with owner.scope():
        assert not Repository.objects.exists()


@pytest.mark.parametrize(("name", "text"), [("chat.jsonl", CHAT), ("a.md", "The kiln is new.")])
def test_an_erased_file_is_let_in_again_and_no_other(owner, name, text):
    client = client_of(owner)
    for each in ((name, text), ("other.txt", "The gate is green.")):
        upload(client, *each)
        owner.but(trust=Trust.OPERATOR).call("erase", source_id=each[0], confirmed=True)
    assert "Let it in again" in upload(client, name, text).text
    assert recalled(owner) == set()
    upload(client, name, text, lift_tombstones="true")
    upload(client, "other.txt", "The gate is green.")
    assert recalled(owner) & {"kiln", "gate"} == {"kiln"}


def test_pages_of_a_conversation_add_up_to_its_whole_text(owner):
    said = ["# Plan\n\nDig it. Fill it.\n\n## Later\n\n- Seed it\n- Mow it\n", "Good. Do that."]
    first, last = (owner.ingest(text, thread="lawn") for text in said)

    def read(episode, **paging):
        asked = {"thread_of": episode, "limit": 2} | paging
        return read_thread(owner.principal, asked)["result"]["messages"]

    pages = [read(first, offset=offset) for offset in (0, 2, 4)]
    spans = [span for page in pages for message in page["entries"] for span in message["spans"]]
    assert "".join(span["text"] for span in spans) == "".join(said)
    assert (read(last), "next_offset" in pages[2]) == (pages[2], False)


def test_a_document_is_read_as_it_now_stands_with_its_rows_as_a_table(owner):
    client = client_of(owner)
    for price in (4, 5):
        upload(client, "stock.csv", f"Name,Price,Note\nClay,{price},\nGlaze,9,<b>\nWheel,80,used\n")
    page = client.get(link(client.get("/memory/library"), "stock.csv")).text
    rows = [re.findall(r"<t[hd]>(.*?)</t[hd]>", row) for row in re.findall("<tr>(.*?)</tr>", page)]
    assert [[re.sub("<[^>]*>", "", cell) for cell in row] for row in rows] == [
        ["Name", "Price", "Note"],
        ["Clay", "5", ""],
        ["Glaze", "9", "&lt;b&gt;"],
        ["Wheel", "80", "used"],
    ]
    assert "---" not in page


def test_a_limited_or_less_trusted_caller_stays_within_bounds(owner):
    person = owner.but(trust=Trust.OPERATOR)
    seen = person.ingest("The kiln is new.", project="home", thread="a")
    person.ingest("The safe is open.", project="home", thread="a", policy_tags=["secret"])
    person.ingest("The safe is full.", project="work")
    narrow = owner.but(projects=frozenset({"home"}), tags=frozenset()).principal
    assert listing.list_projects(narrow, {})["result"] == ["home"]
    (thread,) = listing.list_threads(narrow, {})["result"]["entries"]
    assert thread["episodes"] == 1
    assert "safe" not in str(read_thread(narrow, {"thread_of": seen}))
    with pytest.raises(NotFound):
        bulk.erase_selection(narrow, {"project": "work", "dry_run": True})
    for deed in (bulk.archive_selection, bulk.erase_selection):
        with pytest.raises(Forbidden):
            deed(owner.principal, {"thread_of": seen, "confirmed": True})
