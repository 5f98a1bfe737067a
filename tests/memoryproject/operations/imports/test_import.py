"""Files on disk, through the parser's process and into the store."""

import io
import json
import os
import zipfile
from collections import Counter
from zoneinfo import ZoneInfo

import pytest

from accounts.errors import Forbidden, TooLarge
from extraction.files import limits
from memory.models import Episode, Fact, Source
from memory.sources.drafts import Draft
from memoryproject.operations.imports import contents, importer
from memoryproject.operations.imports.ignored import Ignored
from memoryproject.operations.imports.paths import files_under, import_paths
from memoryproject.operations.imports.unpacking import zstd
from memoryproject.operations.imports.uploads import import_upload
from memoryproject.operations.jobs import import_runner, jobs
from memoryproject.operations.write import repeats
from retrieval.models import Passage
from tests.support import documents, histories

TOKEN = "ghp_" + "a1" * 60
HISTORY = [
    {"content": "The gate is red.", "source_id": "gate"},
    {"content": "The pump is on.", "source_id": "pump", "t_ref": "2024-05-01"},
    {"content": "The gate is green.", "source_id": "gate"},
    {"content": "Ida lives in Oslo."},
    {"content": "The pump is off.", "source_id": "pump", "t_ref": "2024-05-01"},
    {"content": "The gate is red.", "source_id": "gate"},
    {"content": "Ida lives in Bergen."},
]


def run(caller, *paths):
    return import_paths(caller.principal, paths, lambda path, count: None)


def upload(caller, name, data, **fields):
    stream = io.BytesIO(data if isinstance(data, bytes) else data.encode())
    return import_upload(caller.principal, stream, name, fields)


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return folder


def lines(entries):
    return "".join(json.dumps(entry) + "\n" for entry in entries)


def revisions(caller):
    with caller.scope():
        return list(Episode.objects.order_by("pk").values_list("revision", "content"))


def cited(caller, query):
    (explained,) = caller.call("explain", context_items=caller.recall(query)[:1])["result"]
    return explained


def test_citations_name_the_page_sheet_or_slide(owner, tmp_path):
    files = {
        "log.pdf": documents.pdf([f"Key {TOKEN}"], ["Puffins nest here."], ["Seals bask."]),
        "stock.xlsx": documents.workbook(Nails=[["Brass"]], Rope=[["Kind"], ["Hemp"]]),
        "talk.pptx": documents.deck(),
    }
    assert run(owner, write(tmp_path, files))["status"] == "success"
    places = [cited(owner, query)["source"]["locator"] for query in ("puffins", "hemp", "frost")]
    assert places == ["page 2", "sheet Rope", "slide 1, notes"]


def test_places_follow_their_text_through_redaction():
    key = "-----BEGIN PRIVATE KEY-----\nabc\n\ndef\n-----END PRIVATE KEY-----"
    content = f"One\x00 {TOKEN}\n\nTwo {key} three\n\nFour"
    places = [(content.index(word), word) for word in ("One", "Two", "def", "Four")]
    draft = Draft(content=content, locators=places)
    assert [draft.content[at : at + 4] for at, _ in draft.locators] == [
        "One ",
        "Two ",
        " thr",
        "Four",
    ]


def test_an_email_gives_its_date_sender_thread_and_attachments(owner, tmp_path):
    attachments = [
        ("firing.pdf", documents.pdf(["Cone six."])),
        ("lock.pdf", documents.locked_pdf()),
    ]
    headers = {
        "Date": "Fri, 03 May 2024 10:00:00 +0200",
        "References": "<root@example> <2@example>",
    }
    data = documents.mail("The shelves cracked.", attachments=attachments, **headers)
    (warning,) = run(owner, write(tmp_path, {"kiln.eml": data}))["warnings"]
    assert "lock.pdf is left out. It is an encrypted PDF" in warning
    letter = owner.recall("shelves", thread="root@example")[0]
    assert letter["content"].startswith("Kiln\n")
    assert (letter["speaker"], letter["t_valid"]) == ("Zoë Lind", "2024-05-03T08:00:00Z")
    attached = owner.recall("cone six", thread="root@example")[0]
    assert (attached["source_id"][-19:], attached["trust"]) == ("kiln.eml#firing.pdf", "external")


def test_a_revision_adds_what_is_new_and_ends_what_is_gone(owner, tmp_path):
    note = tmp_path / "shed.md"
    note.write_text("The spade hangs left.\n\nThe mower is broken.")
    os.utime(note, (1e9, 1e9))
    run(owner, note)
    note.write_bytes(b"The spade hangs left.\r\n\r\nA wren nests inside.\r\n")
    assert run(owner, note)["result"]["facts"] == 1
    assert run(owner, note)["result"]["duplicates"] == 1
    note.unlink()
    run(owner, tmp_path)
    statuses = [owner.recall(word)[0]["status"] for word in ("spade", "mower", "wren")]
    assert statuses == ["current", "past", "current"]
    with owner.scope():
        assert (Fact.objects.count(), Passage.objects.count()) == (3, 2)


def test_a_row_is_found_whatever_the_case_of_its_headers(owner, tmp_path):
    run(owner, write(tmp_path, {"a.csv": "Port,Depth\nLund,4", "b.csv": "PORT,DEPTH\nOslo,9"}))
    found = [content.lower() for content in owner.contents("port depth")]
    assert sorted(found) == ["port: lund | depth: 4", "port: oslo | depth: 9"]


def test_bad_files_are_named_and_the_rest_is_imported(owner, tmp_path):
    files = {
        "bomb.zip": documents.archive({"conversations.json": ""}, claimed_size=2**30),
        "empty.txt": "",
        "huge.txt": "",
        "scan.pdf": documents.pdf([]),
        "sub/word.txt": documents.word(),
        **dict.fromkeys(["photo.png", "package.json", ".git/notes.txt", "~$word.docx"], "{}"),
    }
    os.truncate(write(tmp_path, files) / "huge.txt", 100 * 2**20 + 1)
    (tmp_path / "link.txt").symlink_to(tmp_path / "sub/word.txt")
    reply = run(owner, tmp_path, tmp_path / "gone.md", tmp_path / "package.json")
    causes = {
        "bomb.zip": "500 MiB",
        "empty.txt": "empty",
        "huge.txt": "100 MiB",
        "scan.pdf": "scanned",
        "gone.md": "No such file",
        "package.json": "neither episodes nor a transcript",
    }
    result = reply["result"]
    for problem, (name, cause) in zip(result["problems"], causes.items(), strict=True):
        assert problem["path"] == str(tmp_path / name)
        assert cause in problem["error"]
    assert (reply["status"], result["episodes"], result["skipped"]) == ("partial", 1, 2)


def test_a_chat_export_is_read_inside_its_archive(owner, tmp_path):
    said = {"uuid": "m", "sender": "human", "text": "I keep bees on the roof."}
    export = json.dumps([{"uuid": "c", "chat_messages": [said]}])
    data = documents.archive({"users.json": "[]", "conversations.json": export})
    write(tmp_path, {"export.zip": data, "conversations.json": export})
    result = run(owner.but(default_project="home"), tmp_path)["result"]
    assert (result["episodes"], result["duplicates"]) == (1, 1)
    assert owner.recall("bees")[0]["project"] == "home"


def test_an_uploaded_export_is_held_to_the_limit_on_text(owner, tmp_path, monkeypatch):
    said = {"uuid": "m", "sender": "human", "text": "I keep bees on the roof."}
    export = json.dumps([{"uuid": "c", "chat_messages": [said]}])
    monkeypatch.setattr(contents, "LARGEST_FILE", len(export))
    halves = documents.archive({"conversations-1.json": export, "conversations-2.json": export})
    with pytest.raises(TooLarge, match="conversations unpack to more"):
        upload(owner, "export.zip", halves)
    assert revisions(owner) == []
    with_photo = documents.archive({"conversations.json": export, "photo.png": "x" * 1000})
    assert upload(owner, "export.zip", with_photo)["result"]["episodes"] == 1
    assert run(owner, write(tmp_path, {"export.zip": halves}))["result"]["duplicates"] == 2


@pytest.mark.parametrize(("fields", "earlier"), [({}, "current"), ({"source_id": "shed"}, "past")])
def test_two_people_share_an_uploads_source_only_if_they_name_it(owner, fields, earlier):
    upload(owner, "notes.md", "The spade hangs left.", **fields)
    upload(owner, "notes.md", "The mower is broken.", **fields)
    upload(owner.but(author="b" * 32), "notes.md", "A wren nests inside.", **fields)
    found = [owner.recall(word)[0] for word in ("spade", "mower", "wren")]
    assert [item["status"] for item in found] == [earlier, earlier, "current"]
    assert {item["source_id"] for item in found} == {fields.get("source_id", "notes.md")}


def test_episodes_are_the_same_however_they_were_saved(owner, tmp_path):
    clean = '{"content": "Zoë’s café opened.", "t_ref": "2024-03-15"}\n'
    files = {
        "a.jsonl": clean,
        "b.JSONL": f"\r\n{clean}\r\n".encode("utf-16"),
        "c.jsonl": clean.replace("\n", "\r").encode("cp1252"),
        "d.jsonl": clean.replace("t_ref", "T_REF").replace("2024-03-15", "15 March 2024"),
        "e.json": f"[\n{clean}]",
        "f.txt": clean.replace("2024-03-15", "3/15/2024"),
    }
    result = run(owner, write(tmp_path, files))["result"]
    assert (result["episodes"], result["duplicates"], result["problems"]) == (1, 5, [])


def test_bad_lines_are_numbered_and_their_list_is_bounded(owner, tmp_path):
    entries = [
        {"content": "Which month?", "project": "web", "t_ref": "01/02/2024"},
        {"content": "Not ours.", "project": "other"},
        *[{"text": "Misnamed."}] * 30,
        {"content": "Fine.", "project": "web"},
    ]
    write(tmp_path, {"a.jsonl": lines(entries)})
    result = run(owner.but(projects=frozenset({"web"})), tmp_path)["result"]
    assert (result["episodes"], result["problem_count"], len(result["problems"])) == (1, 32, 20)
    first, second = (problem["error"] for problem in result["problems"][:2])
    assert first.startswith("Line 1: t_ref: 01/02/2024 could be 2024-01-02 or 2024-02-01")
    assert second.startswith("Line 2: project:")
    with pytest.raises(Forbidden):
        run(owner.but(read_only=True), tmp_path)


@pytest.mark.parametrize("batches", [1, 3])
def test_a_stopped_import_ends_as_a_clean_one(owner, outsider, tmp_path, monkeypatch, batches):
    monkeypatch.setattr(importer, "EPISODES_PER_BATCH", 2)
    write(tmp_path, {"history.jsonl": lines(HISTORY)})
    run(outsider, tmp_path)
    add, left = import_runner.Work.add, iter(range(batches - 1))

    def stop_before_processing(work, episode_ids):
        if next(left, None) is None:
            raise KeyboardInterrupt
        add(work, episode_ids)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(import_runner.Work, "add", stop_before_processing)
        run(owner, tmp_path)
    assert run(owner, tmp_path)["result"]["duplicates"] == 2 * batches
    assert revisions(owner) == revisions(outsider)
    assert len(revisions(owner)) == len(HISTORY)
    assert not jobs.waiting(owner.principal.tenant_id).exists()


def test_a_mended_file_adds_only_its_mended_line(owner, tmp_path):
    run(owner, write(tmp_path, {"a.jsonl": "{oops\n" + lines(HISTORY)}))
    write(tmp_path, {"a.jsonl": lines([{"content": "Mended."}, *HISTORY])})
    assert run(owner, tmp_path)["result"]["episodes"] == 1


def test_a_rewritten_file_can_return_to_what_it_said_before(owner, tmp_path):
    for colour in ("red", "green", "red"):
        run(owner, write(tmp_path, {"a.jsonl": lines([{"content": colour, "source_id": "gate"}])}))
    assert revisions(owner) == [(1, "red"), (2, "green"), (3, "red")]


def employers(*names):
    return lines({"content": f"Alice works at {name}."} for name in names)


@pytest.mark.parametrize("size", [1, 2, 256])
def test_an_undated_return_is_news_wherever_a_batch_ends(owner, tmp_path, monkeypatch, size):
    monkeypatch.setattr(importer, "EPISODES_PER_BATCH", size)
    write(tmp_path, {"a.jsonl": employers("Acme", "Globex", "Acme", "Acme")})
    result = run(owner, tmp_path)["result"]
    assert (result["episodes"], result["duplicates"]) == (3, 1)
    current = [item["content"] for item in owner.recall("Alice") if item["status"] == "current"]
    assert current == ["Alice works at Acme."]
    assert run(owner, tmp_path)["result"]["episodes"] == 0


def test_an_upload_reads_what_came_between_or_takes_a_repeat_for_news(owner, monkeypatch):
    owner.remember("Alice works at Acme.")
    reply = upload(owner, "a.jsonl", employers("Globex", "Acme", "Globex"))
    assert (reply["result"]["episodes"], reply.get("warnings", [])) == (3, [])
    monkeypatch.setattr(repeats, "MAX_JOBS_OF_A_REQUEST", 0)
    reply = upload(owner, "b.jsonl", employers("Initech", "Globex"))
    assert reply["warnings"] == [f"b.jsonl: {repeats.WARNING}"]
    owner.catch_up()
    current = [item["content"] for item in owner.recall("Alice") if item["status"] == "current"]
    assert current == ["Alice works at Globex."]


def test_a_return_is_not_lost_behind_a_backlog(owner, monkeypatch):
    monkeypatch.setattr(repeats, "MAX_JOBS_OF_A_REQUEST", 0)
    said = [owner.ingest(f"Alice works at {name}.") for name in ("Acme", "Globex", "Acme", "Acme")]
    assert said[0] != said[2] == said[3]
    owner.catch_up()
    current = [item["content"] for item in owner.recall("Alice") if item["status"] == "current"]
    assert current == ["Alice works at Acme."]


def test_only_what_is_read_counts_towards_a_size(owner, tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as export:
        export.writestr("conversations.json", histories.chatgpt())
        export.writestr("voice.wav", "", zipfile.ZIP_BZIP2)
        export.getinfo("voice.wav").file_size = 2**31
    output = lines([{"type": "response_item", "payload": {"output": "x" * 2000}}])
    write(tmp_path, {"rollout.jsonl": histories.codex(items=True) + output})
    monkeypatch.setattr(limits, "LARGEST_FILE", 1000)
    result = run(owner, tmp_path)["result"]
    assert (result["episodes"], result["problems"]) == (4, [])
    with owner.scope():
        files = Counter(Source.objects.values_list("file", flat=True))
    assert files == {str(tmp_path / "export.zip"): 2, str(tmp_path / "rollout.jsonl"): 2}


def test_a_compressed_rollout_is_the_same_as_a_plain_one(owner, tmp_path, monkeypatch):
    packed = zstd.compress(histories.codex(items=True).encode())
    files = {
        "a.jsonl.zst": packed,
        "b.jsonl": histories.codex(items=True),
        "c.jsonl.zst": packed[:-9],
    }
    result = run(owner, write(tmp_path, files | {"d.tar.zst": zstd.compress(b"\0\xff" * 99)}))[
        "result"
    ]
    assert (result["episodes"], result["duplicates"], result["skipped"]) == (2, 2, 1)
    assert ["cut short" in problem["error"] for problem in result["problems"]] == [True]
    monkeypatch.setattr(contents, "LARGEST_FILE", 100)
    with pytest.raises(TooLarge, match="unpacks to more"):
        upload(owner, "a.jsonl.zst", packed)


def test_each_message_of_a_mailbox_is_an_email_of_its_own(owner, tmp_path):
    def message(body, number, **headers):
        mail = documents.mail(body, Message_ID=f"<{number}@example>", **headers)
        return b"From - Tue May  5 09:00:00 2026\n" + mail + b"\n"

    ladder = message("I have the ladder.\n\n>From May it is yours.\n\nFrom me\nPS: wipe it.", 1)
    van = message("I sold the van.", 2, From="Per <per@example.org>", Date="9 Jun 2025 09:00 +0000")
    spam = message("Win a van.", 3, X_Gmail_Labels="Unread,Spam")
    locked = (
        b"From a@example.org Tue May  5 09:00:00 2026\nTo: b\nContent-Type: multipart/encrypted\n\n"
    )
    result = run(owner, write(tmp_path, {"All.mbox": ladder + spam + locked + van}))["result"]
    assert (result["episodes"], result["problems"][0]["error"][:21]) == (2, "Message 3: It is an e")
    (item,) = owner.recall("sold van", thread="2@example")
    assert (item["speaker"], item["t_valid"][:10]) == ("Per", "2025-06-09")
    with owner.scope():
        assert {"From May it is yours.", "PS: wipe it."} <= {
            fact.text for fact in Fact.objects.all()
        }
    write(tmp_path, {"All.mbox": (van + message("I hired a car.", 2)).replace(b"\n", b"\r")})
    result = run(owner, tmp_path)["result"]
    assert (result["duplicates"], result["episodes"], result["ended"]) == (1, 1, 0)
    erased = owner.call("erase", source_id=str(tmp_path / "All.mbox"), confirmed=True)
    assert (erased["result"]["episodes"], run(owner, tmp_path)["result"]["episodes"]) == (3, 0)


def test_a_note_is_dated_by_its_front_matter(owner, tmp_path):
    note = "---\ndate: {}\n---\n{} it twice a week."
    files = {
        "Garden.md": note.format("2023-06-14", "Water"),
        "Bike.md": note.format("2999-01-01", "Oil"),
    }
    run(owner.but(zone=ZoneInfo("Asia/Tokyo")), write(tmp_path, files))
    assert owner.recall("garden")[0]["t_valid"] == "2023-06-13T15:00:00Z"
    assert owner.recall("bike")[0]["status"] == "current"
    upload(owner, "Hedge.md", note.format("2023-06-14", "Trim"), t_ref="2024-01-01")
    assert owner.recall("hedge")[0]["t_valid"][:10] == "2024-01-01"


def test_what_git_ignores_is_left_out_unless_it_is_named(tmp_path):
    rules = {
        ".gitignore": "node_modules/\r\n/build\n*.log.md\n!keep.log.md\n!\n",
        ".git/info/exclude": "mine.md",
        "docs/.gitignore": "drafts\n",
        "cache/.gitignore": "*\n",
    }
    kept = ["keep.log.md", "docs/a.md", "docs/build/b.md", "drafts/c.md"]
    left = ["mine.md", "docs/x.log.md", "build/d.md", "cache/e.md", "docs/drafts/f.md"]
    write(tmp_path, rules | dict.fromkeys([*kept, *left, "docs/node_modules/pad/g.md"], ""))

    def found(folder):
        return [str(path.relative_to(tmp_path)) for path in files_under(tmp_path / folder)]

    assert found("") == kept
    assert found("docs") == kept[1:3]
    assert [found(folder) for folder in ("build", "cache")] == [left[2:3], left[3:4]]
    assert [name for name in kept + left if Ignored(tmp_path).covers(tmp_path / name)] == left
