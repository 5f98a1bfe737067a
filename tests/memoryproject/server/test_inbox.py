import pytest
from django.test import override_settings

from accounts.errors import Misconfigured
from memory.models import Episode
from memoryproject.server import inbox
from tests.support import documents, histories
from tests.support.installation import eventually


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(inbox, "SETTLE_SECONDS", 0.1)
    (tmp_path / "inbox").mkdir()
    return tmp_path.resolve() / "inbox"


def stored(caller):
    with caller.scope():
        return list(Episode.objects.order_by("pk").values_list("revision", "content"))


def test_files_are_found_revised_and_never_stopped_by_a_bad_one(owner, folder, caplog):
    outside = folder.parent / "outside"
    outside.mkdir()
    (outside / "moved.txt").write_text("Moved in.")
    (folder / "link.txt").symlink_to(outside / "moved.txt")
    (folder / "linked").symlink_to(outside)
    (folder / "a-scan.pdf").write_bytes(documents.pdf([]))
    (folder / "early.md").write_text("Here already.")
    with inbox.Inbox(folder, lambda: owner.principal):
        eventually(lambda: stored(owner))
        for name in (".hidden.md", "~$draft.txt", "note.md.swp", "note.md~", "data.json"):
            (folder / name).write_text("Not this.")
        (folder / "early.md").write_text("Changed.")
        eventually(lambda: stored(owner)[1:])
        (folder / "early.md").unlink()
        outside.rename(folder / "sub")
        eventually(lambda: stored(owner)[2:])
    assert stored(owner) == [(1, "Here already."), (2, "Changed."), (1, "Moved in.")]
    item = owner.recall("changed")[0]
    assert (item["status"], item["trust"]) == ("current", "external")
    assert "a-scan.pdf: It is a PDF with no text" in caplog.text


def test_only_documents_are_taken_whatever_a_file_is_called(owner, folder, caplog):
    (folder / "episodes.txt").write_text('{"content": "Planted.", "project": "other"}\n')
    (folder / "export.docx").write_bytes(documents.archive({"conversations.json": "[]"}))
    (folder / "session.md").write_text(histories.claude_code())
    (folder / "z.md").write_text("[Draft] A note.")
    with inbox.Inbox(folder, lambda: owner.principal):
        eventually(lambda: stored(owner) and caplog.text.count("only documents") == 3)
    assert stored(owner) == [(1, "[Draft] A note.")]


def test_a_second_watcher_takes_over_and_doubles_nothing(owner, folder):
    (folder / "one.txt").write_text("One.")
    first = inbox.Inbox(folder, lambda: owner.principal).__enter__()
    eventually(lambda: stored(owner))
    with inbox.Inbox(folder, lambda: owner.principal):
        first.__exit__()
        (folder / "two.txt").write_text("Two.")
        eventually(lambda: stored(owner)[1:])
    assert stored(owner) == [(1, "One."), (1, "Two.")]


def test_the_setting_must_name_a_real_folder(folder):
    (folder / "link").symlink_to(folder)
    for value in (".", str(folder / "missing"), str(folder / "link")):
        with override_settings(INBOX=value), pytest.raises(Misconfigured, match="_INBOX"):
            inbox.configured_folder()
