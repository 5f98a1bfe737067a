"""What each release stored opens in this one, and says what it said then."""

import json
from pathlib import Path

import pytest

from accounts.tenants import principal_of
from memory.export.file_format import verified_header
from memoryproject.operations.erasure.restore_export import restore_export
from tests.support.cast import Caller

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/told.json"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def check(release, call):
    told = json.loads((release / "told.json").read_text())
    for belief in told["beliefs"]:
        then = belief["item"]
        items = call("assemble_context", query=then["content"], budget=20, **belief["snapshot"])
        assert then in [{name: item.get(name) for name in then} for item in items["result"]]
    for now in call("explain", context_items=list(told["histories"]))["result"]:
        for then, entry in zip(told["histories"][now["fact_id"]], now["history"], strict=True):
            assert then.items() <= entry.items()
    news = call("extract", content="Ida moved to Turin.", project="home", policy_tags=["family"])
    assert news["result"]["changes"]


def test_there_is_a_release_to_check():
    assert RELEASES


@each_release
@pytest.mark.slow
def test_its_store_is_migrated_and_its_key_still_works(release, installation):
    """A backup is restored into the schema that it was taken from, and is then migrated."""
    installation.reply("restore", release / "backup.zip")
    installation.up()
    key = json.loads((release / "told.json").read_text())["key"]
    check(release, lambda tool, **arguments: installation.call(key, tool, **arguments))


@each_release
def test_its_export_is_restored(release, owner):
    with (release / "export.jsonl").open("rb") as file:
        restore_export(owner.membership, file, verified_header(file))
    owner.membership.tenant.refresh_from_db()
    owner.membership.user.refresh_from_db()
    check(release, Caller(owner.membership, principal_of(owner.membership)).call)
