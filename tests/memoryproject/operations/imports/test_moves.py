"""Files that are renamed or moved between two imports."""

import os
import sys

import pytest

from memory.models import Fact, FactVersion, Mark
from tests.support.story import imported

NOTE = "The boiler is serviced in May.\n\nThe valve sticks.\n\nThe shed is locked.\n"
EDITED = NOTE.replace("May", "June")


@pytest.fixture
def note(owner, tmp_path):
    path = tmp_path / "notes" / "house.md"
    path.parent.mkdir()
    path.write_text(NOTE)
    imported(owner, path.parent)
    return path


def current(caller):
    """Each current fact, with the name of its file."""
    facts = caller.call("list_facts")["result"]
    names = ((fact["source_id"].rpartition("/")[2], fact) for fact in facts)
    return sorted((name, fact["content"]) for name, fact in names if fact["status"] == "current")


def saying(name, text):
    return sorted((name, line) for line in text.split("\n") if line)


def stored(caller, words):
    with caller.scope():
        return Fact.objects.filter(text__contains=words).count()


@pytest.mark.parametrize("text", [NOTE, EDITED], ids=["same", "edited"])
def test_a_renamed_file_takes_over_and_can_go_back(owner, note, text):
    renamed = note.rename(note.with_name("home.md"))
    if text != NOTE:
        renamed.write_text(text)
    assert imported(owner, note.parent)["result"]["ended"] == (text != NOTE)
    assert current(owner) == saying("home.md", text)
    recalled = [item for item in owner.recall("valve") if "valve" in item["content"]]
    assert [item["status"] for item in recalled] == ["current"]
    renamed.rename(note).write_text(NOTE)
    imported(owner, note.parent)
    assert current(owner) == saying("house.md", NOTE)


def test_a_moved_folders_files_are_known_by_their_names(owner, note):
    folder = note.parent.rename(note.parent.with_name("elsewhere"))
    imported(owner, folder / note.name, EDITED)
    assert current(owner) == saying("house.md", EDITED)


def test_a_copy_a_deletion_and_the_next_of_a_series_end_nothing(owner, note):
    imported(owner, note.with_name("copy.md"), NOTE)
    assert len(current(owner)) == 6
    note.with_name("copy.md").unlink()
    note.unlink()
    note.with_name("house 2.md").write_text(EDITED.replace("shed", "barn"))
    note.with_name("cake.md").write_text("The cake needs six eggs.")
    assert imported(owner, note.parent)["result"]["ended"] == 0
    assert len(current(owner)) == 10


@pytest.mark.parametrize(
    ("first", "second", "text"),
    [
        ("2024/bill.md", "2025/bill.md", EDITED),
        ("bill-may.md", "bill-june.md", EDITED),
        ("house.md", "barn.md", "The valve sticks.\n\nThe shed is locked.\n\nHay.\n\nOats.\n"),
    ],
    ids=["folders", "months", "only half"],
)
def test_a_file_like_one_that_was_thrown_away_ends_nothing(owner, tmp_path, first, second, text):
    for path, content in ((tmp_path / first, NOTE), (tmp_path / second, text)):
        path.parent.mkdir(exist_ok=True)
        path.write_text(content)
        assert imported(owner, tmp_path)["result"]["ended"] == 0
        path.unlink()


@pytest.mark.skipif(sys.platform == "darwin", reason="Its file names are always Unicode.")
def test_a_file_whose_name_is_not_unicode_has_not_gone(owner, tmp_path):
    (tmp_path / os.fsdecode(b"caf\xe9.md")).write_text(NOTE)
    for _ in range(2):
        imported(owner, tmp_path)
    imported(owner, tmp_path / "copy.md", NOTE)
    assert len(current(owner)) == 6


def test_pins_and_ends_follow_a_renamed_file(owner, note):
    ids = {
        fact["content"].split()[1]: fact["fact_id"] for fact in owner.call("list_facts")["result"]
    }
    owner.call("pin_fact", fact_id=ids["boiler"])
    owner.call("change_end", fact_id=ids["valve"], t_invalid="2090-01-01")
    owner.call("invalidate", fact_id=ids["shed"], reason="It is sold.", t_invalid="2091-01-01")
    renamed = note.rename(note.with_name("home.md"))
    imported(owner, note.parent)
    own = {"fact__episode__source__name": str(renamed)}
    with owner.scope():
        pinned = Mark.objects.get(choice=Mark.Choice.PINNED, **own).fact.text
        versions = FactVersion.objects.filter(known_to=None, **own).order_by("fact")
        ends = [version.valid_to and version.valid_to.year for version in versions]
    assert (pinned, ends) == ("The boiler is serviced in May.", [None, 2090, 2091])


def test_what_was_invalidated_or_erased_does_not_return_under_a_new_name(owner, note):
    note.write_text(text := NOTE + "\nThe gate is red.\n\nThe roof is new.\n")
    imported(owner, note)
    ids = {fact["content"]: fact["fact_id"] for fact in owner.call("list_facts")["result"]}
    owner.call("invalidate", fact_id=ids["The valve sticks."], reason="Mended.")
    owner.call("erase", fact_id=ids["The shed is locked."], confirmed=True)
    renamed = note.rename(note.with_name("home.md"))
    for more in ("\nBins go out on Monday.", "\nBins go out on Friday."):
        renamed.write_text(text + more)
        imported(owner, note.parent)
        assert {name for name, _ in current(owner)} == {"home.md"}
        assert ("valve" in str(current(owner)), stored(owner, "shed")) == (False, 0)


def test_erasing_reaches_the_earlier_names_but_not_their_later_files(owner, note):
    renamed = note
    for name in ("home.md", "flat.md"):
        renamed = renamed.rename(note.with_name(name))
        imported(owner, note.parent)
    imported(owner, note, "The cake needs six eggs.")
    ids = {fact["content"]: fact["fact_id"] for fact in owner.call("list_facts")["result"]}
    owner.call("erase", fact_id=ids["The valve sticks."], confirmed=True)
    assert (stored(owner, "valve"), stored(owner, "shed")) == (0, 3)
    owner.call("erase", source_id=str(renamed), confirmed=True)
    assert stored(owner, "shed") == 0
    imported(owner, note, "The cake needs four eggs.")
    assert current(owner) == [("house.md", "The cake needs four eggs.")]


def test_erasing_by_an_id_from_before_a_rename_reaches_the_later_names(owner, note):
    facts = {fact["content"]: fact for fact in owner.call("list_facts")["result"]}
    renamed = note
    for name in ("home.md", "flat.md"):
        renamed = renamed.rename(note.with_name(name))
        imported(owner, note.parent)
    owner.call("erase", fact_id=facts["The valve sticks."]["fact_id"], confirmed=True)
    assert (stored(owner, "valve"), stored(owner, "shed")) == (0, 3)
    imported(owner, renamed, NOTE + "\nThe gate is red.\n")
    assert stored(owner, "valve") == 0
    owner.call("erase", source_of=facts["The shed is locked."]["source_episode"], confirmed=True)
    imported(owner, renamed, NOTE + "\nThe gate is blue.\n")
    assert (stored(owner, "shed"), current(owner)) == (0, [("flat.md", "The gate is blue.")])


def test_erasing_a_new_file_under_an_old_name_spares_the_one_that_was_renamed(owner, note):
    note.rename(note.with_name("home.md"))
    imported(owner, note.parent)
    imported(owner, note, "The cake needs six eggs.")
    owner.call("erase", source_id=str(note), confirmed=True)
    assert current(owner) == saying("home.md", NOTE)
