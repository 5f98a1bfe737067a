import os
import re
from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection
from django.test import override_settings

from accounts.principal import Trust
from extraction.files import vault_folder
from memory.models import Episode
from memory.tables import tables
from memoryproject.operations.lifecycle.procedures import list_procedures, promote_procedure
from memoryproject.operations.vault.watching import watching
from retrieval.upkeep import usage
from tests.support.installation import eventually

LONG_TERM = """\
# Memory

## User Preferences
- Prefers TypeScript over JavaScript
- Uses Vim keybindings

## Important Decisions
### 2025-01-27
Chose PostgreSQL for the new project.

## Key Contacts
- Alice (Tech Lead) - alice@example.com
"""
DAILY = """\
# 2025-01-28

## 10:30

Working on the authentication module. Decided to use JWT tokens
with refresh token rotation.

## 14:15

User prefers detailed explanations over brief answers.
"""
DAY = "memory/2025-01-28.md"


@pytest.fixture
def mcp(owner, vault, connect):
    (vault / "MEMORY.md").write_text(LONG_TERM)
    (vault / DAY).write_text(DAILY)
    (vault / "index.sqlite").write_bytes(b"SQLite format 3\x00")
    return connect("notes", owner.but(is_local=True))


def explained(caller, query):
    return caller.call("explain", context_items=caller.recall(query)[:1])["result"][0]


def tables_holding(caller, word):
    with caller.scope(), connection.cursor() as cursor:
        for table in tables():
            name = table._meta.db_table
            cursor.execute(f"SELECT FROM {name} own WHERE own::text ILIKE %s", [f"%{word}%"])
            yield from [name] * bool(cursor.rowcount)


def test_an_end_user_neither_reads_nor_writes_the_folder(vault, mcp):
    mcp("memory_store", content="Ann prefers Emacs.", to_long_term=True, user_id="ann")

    hers = mcp("memory_get", path="MEMORY.md", user_id="ann")["content"]
    assert "Emacs" in hers
    assert "Vim" not in hers
    assert (vault / "MEMORY.md").read_text() == LONG_TERM


def test_an_existing_folder_opens_with_its_dates(owner, vault, mcp):
    status = mcp("memory_status")
    assert status["statistics"] == {
        "totalMemories": 6,
        "totalChunks": 6,
        "files": ["MEMORY.md", DAY],
    }
    found = mcp("memory_search", query="authentication tokens")
    assert re.match(rf"\[0\.\d\d\] {DAY} \(2025-01-28\): Working on the auth", found["results"])
    assert explained(owner, "explanations")["t_ref"] == "2025-01-28T14:15:00Z"
    assert explained(owner, "PostgreSQL")["t_ref"] == "2025-01-27T00:00:00Z"
    assert mcp("memory_search", query="authentication tokens", min_score=1)["count"] == 0
    got = mcp("memory_get", path=DAY, from_line=3, lines=1)
    assert (got["content"], got["truncated"]) == ("## 10:30", True)
    assert not mcp("memory_get", path="MEMORY.md")["truncated"]
    assert (vault / DAY).read_text() == DAILY


@pytest.mark.parametrize("has_folder", [True, False])
def test_what_is_stored_can_be_read_and_forgotten(owner, vault, connect, has_folder):
    mcp = connect("notes", owner.but(is_local=has_folder))
    stored = mcp("memory_store", content="The wifi password: hunter2hunter2 is on the fridge.")
    mcp("memory_store", content="# Plan\n\nShip on Friday.\n\n```\n## 09:00")
    assert mcp("memory_store", content="# Plan\n\nShip on Friday.\n\n```\n## 09:00")["chunks"] == 0
    assert mcp("memory_store", content="Prefers tabs.", to_long_term=True)["path"] == "MEMORY.md"
    today = datetime.now(UTC).date()
    assert (stored["path"], stored["chunks"]) == (f"memory/{today}.md", 1)

    page = mcp("memory_get", path=stored["path"], lines=100)["content"]
    assert re.sub(r"\n## \d\d:\d\d\n\n", "\n@ ", page) == (
        f"# {today}\n\n@ The wifi password: [REDACTED] is on the fridge.\n"
        "\n@ ### Plan\n\nShip on Friday.\n\n```\n## 09:00\n```"
    )
    on_disk = [path.read_text() for path in vault.glob("memory/*")]
    assert on_disk == [page + "\n"] * has_folder
    recent = mcp("memory_list_recent")
    assert (recent["count"], recent["daysIncluded"]) == (2, 2)
    assert recent["context"].index("Prefers tabs.") < recent["context"].index("Ship on Friday.")

    assert mcp("memory_forget", query="fridge", confirm=True)["deleted"] == [stored["path"]]
    assert mcp("memory_status")["statistics"]["totalMemories"] == 2
    assert "fridge" not in mcp("memory_list_recent")["context"]


def test_an_edit_is_a_new_revision_and_a_deletion_ends_the_entry(owner, vault, mcp):
    mcp("memory_status")
    (vault / DAY).write_text(DAILY.replace("JWT tokens", "session cookies"))
    (vault / "MEMORY.md").write_text(LONG_TERM.replace("- Uses Vim keybindings\n", ""))
    assert "session cookies" in mcp("memory_search", query="cookies")["results"]
    assert explained(owner, "cookies")["source"]["revision"] == 2
    assert explained(owner, "authentication module")["status"] == "current"
    assert [explained(owner, query)["status"] for query in ("JWT", "Vim")] == ["past", "past"]

    (vault / "MEMORY.md").write_text(LONG_TERM)
    (vault / DAY).unlink()
    assert mcp("memory_status")["statistics"]["totalMemories"] == 4
    now = owner.contents("Vim cookies", valid_at=datetime.now(UTC).isoformat())
    assert now[0] == "User Preferences\nUses Vim keybindings"
    assert "cookies" not in str(now)
    with owner.scope():
        assert Episode.objects.count() == 8  # Nothing that stayed the same was stored again.


def test_a_running_server_takes_in_edits_unasked(owner, vault):
    with watching(lambda: owner.but(is_local=True).principal):
        (vault / DAY).write_text(DAILY)
        eventually(lambda: owner.recall("JWT"))


def test_a_later_note_replaces_what_an_earlier_one_said(owner, mcp):
    mcp("memory_store", content="I live in Oslo.")
    mcp("memory_store", content="I moved to Rome.")
    owner.catch_up()
    assert re.search(r", past\): I live in Oslo", mcp("memory_search", query="Oslo")["results"])


def test_forgetting_erases_only_the_matching_entries_from_every_revision(owner, vault, mcp):
    (vault / DAY).write_text(DAILY.replace("brief answers", "brief answers, says alice"))
    mcp("memory_status")
    (vault / DAY).write_text(DAILY)
    owner.catch_up()

    preview = mcp("memory_forget", query="Alice")
    assert [each["path"] for each in preview["preview"]] == ["MEMORY.md", DAY]
    assert mcp("memory_forget", query="Alice", path=DAY)["count"] == 1
    assert (vault / "MEMORY.md").read_text() == LONG_TERM
    assert "memory_episode" in tables_holding(owner, "alice")

    assert mcp("memory_forget", query="Alice", confirm=True)["count"] == 2
    assert (vault / "MEMORY.md").read_text() == LONG_TERM.partition("\n## Key Contacts")[0]
    assert (vault / DAY).read_text() == DAILY
    assert list(tables_holding(owner, "alice")) == []
    assert explained(owner, "explanations")["t_ref"] == "2025-01-28T14:15:00Z"

    other = owner.remember("Alice likes Vim.")["facts"][0]["fact_id"]
    again = mcp("memory_forget", query="Alice likes Vim", confirm=True)
    assert again["count"] == 0
    assert "Uses Vim keybindings" in again["message"]
    assert other in again["message"]


def test_what_erase_removed_is_not_read_in_again(owner, vault, mcp):
    mcp("memory_status")
    owner.call("erase", episode_id=explained(owner, "Vim")["episode_id"], confirmed=True)
    (vault / "MEMORY.md").write_text(LONG_TERM + "- Bob (Support)\n")
    mcp("memory_store", content="The office is closed on Friday.", to_long_term=True)
    assert "Bob" in mcp("memory_search", query="Bob")["results"]
    assert list(tables_holding(owner, "keybindings")) == []
    assert mcp("memory_forget", query="Vim", confirm=True)["count"] == 1
    assert "Vim" not in (vault / "MEMORY.md").read_text()


def test_every_word_counts_in_forgetting(vault, mcp):
    others = "- Bob's phone number is 555 0101\n- bob@example.org\n"
    (vault / "people.md").write_text(
        f"- Will's phone number is 555 0100\n- will@example.org\n{others}"
    )
    for query in ("Will's phone number", "will@example.org"):
        assert mcp("memory_forget", query=query, confirm=True)["count"] == 1
    assert (vault / "people.md").read_text() == others


def test_a_refused_forgetting_changes_nothing(owner, vault, mcp):
    lesson = "Always run the migrations before restarting the worker."
    page = f"{LONG_TERM}\n{lesson}\n"
    (vault / "MEMORY.md").write_text(page)
    (vault / "old.md").write_bytes(b"Vim in the caf\xe9\n")
    assert mcp.refusal("memory_forget", query="Vim", confirm=True)["kind"] == "Conflict"
    assert explained(owner, "keybindings")["status"] == "current"

    owner.remember("We had to run migrations before the worker restart.")
    owner.catch_up()
    (found,) = list_procedures(owner.principal, {})["result"]
    chosen = {"procedure_id": found["procedure_id"], "lesson": lesson}
    promote_procedure(owner.but(trust=Trust.OPERATOR).principal, chosen)
    assert mcp.refusal("memory_forget", query="migrations", confirm=True)["kind"] == "Forbidden"
    assert (vault / "MEMORY.md").read_text() == page


@override_settings(QUERY_LOGGING_ENABLED=True)
def test_forgetting_logs_no_words_and_names_every_copy(owner, vault, mcp):
    for count in (1, 0):
        assert mcp("memory_forget", query="keybindings", confirm=True)["count"] == count
    usage.flush()
    assert list(tables_holding(owner, "keybindings")) == []

    copies = []
    for number in range(7):
        said = owner.remember(f"Lunch was late. Shop {number} runs on PostgreSQL.")
        copies.append(said["facts"][1]["fact_id"])
    with override_settings(VAULT=str(vault.rename(vault.with_name("moved")))):
        message = mcp("memory_forget", query="PostgreSQL", confirm=True)["message"]
    assert message.endswith(f"left alone: {', '.join(copies)}.")


def test_erasing_a_sentence_leaves_the_rest_of_its_entry(owner, vault, mcp):
    secret = "The spare key lies under the third flowerpot from the left, behind the shed."
    page = vault / "house.md"
    page.write_text(f"{secret} Bins go out Monday.\n")
    mcp("memory_status")
    owner.call("erase", fact_id=explained(owner, "flowerpot")["fact_id"], confirmed=True)
    for more, revision in [("\n\nThe roof is new.", 1), (" Glass too.", 2)]:
        page.write_text(f"{secret} Bins go out Monday.{more}\n")
        mcp("memory_status")
        assert explained(owner, "bins")["status"] == "current"
        assert list(tables_holding(owner, "flowerpot")) == []
        with owner.scope():
            assert Episode.objects.filter(content__contains="Bins").count() == revision


@pytest.mark.parametrize("target", ["fact_id", "source_of"])
def test_an_erased_entry_stays_out_when_it_is_edited(owner, vault, mcp, target):
    mcp("memory_status")
    found = explained(owner, "Vim")["fact_id" if target == "fact_id" else "episode_id"]
    owner.call("erase", confirmed=True, **{target: found})
    for edit in [("User Preferences", "Habits"), ("keybindings", "keybindings. Likes tmux.")]:
        (vault / "MEMORY.md").write_text(LONG_TERM.replace(*edit))
        mcp("memory_status")
        assert list(tables_holding(owner, "keybindings")) == []
    assert explained(owner, "tmux")["status"] == "current"
    assert mcp("memory_store", content="Uses Vim keybindings", to_long_term=True)["chunks"] == 1


def test_a_repeat_is_a_retry_only_at_once(vault, mcp):
    earlier = datetime.now(UTC) - timedelta(minutes=2)
    (vault / "MEMORY.md").write_text(f"## {earlier:%Y-%m-%d %H:%M}\n\nTook the pill.\n")
    for chunks in (1, 0):
        assert mcp("memory_store", content="Took the pill.", to_long_term=True)["chunks"] == chunks
    assert (vault / "MEMORY.md").read_text().count("Took the pill.") == 2


def test_an_editors_save_is_not_overwritten(owner, vault, mcp, monkeypatch):
    saved = LONG_TERM + "- Bob (Support)\n"
    with monkeypatch.context() as patch:  # It comes while our own draft goes to the disk.
        patch.setattr(os, "fsync", lambda _: (vault / "MEMORY.md").write_text(saved))
        assert mcp.refusal("memory_store", content="Tea.", to_long_term=True)["kind"] == "Conflict"
    assert (vault / "MEMORY.md").read_text() == saved
    assert not [*vault.glob(".*"), *tables_holding(owner, "Tea.")]
    assert mcp("memory_store", content="Tea.", to_long_term=True)["chunks"] == 1
    assert (vault / "MEMORY.md").read_text().startswith(saved)


@pytest.mark.parametrize("in_place", [True, False])
def test_a_save_in_the_last_instant_is_not_overwritten(vault, mcp, monkeypatch, in_place):
    page, saved, swap = vault / "MEMORY.md", LONG_TERM + "- Bob (Support)\n", vault_folder.swap

    def save_first(*names):
        monkeypatch.setattr(vault_folder, "swap", swap)
        draft = page if in_place else vault / "draft"
        draft.write_text(saved)
        draft.replace(page)
        return swap(*names)

    monkeypatch.setattr(vault_folder, "swap", save_first)
    assert mcp.refusal("memory_store", content="Tea.", to_long_term=True)["kind"] == "Conflict"
    assert (page.read_text(), list(vault.glob(".*"))) == (saved, [])


def test_a_moved_folder_takes_over_from_its_old_place(owner, vault, mcp):
    mcp("memory_status")
    moved = vault.rename(vault.with_name("moved"))
    (moved / "MEMORY.md").write_text(LONG_TERM.replace("- Uses Vim keybindings\n", ""))
    with override_settings(VAULT=str(moved)):
        mcp("memory_status")
    assert explained(owner, "keybindings")["status"] == "past"
    (item,) = (item for item in owner.recall("PostgreSQL") if "PostgreSQL" in item["content"])
    assert (item["status"], item["source_id"].startswith(str(moved))) == ("current", True)


def test_a_page_is_not_rewritten_from_a_guess(vault, mcp):
    page, mixed = vault / "MEMORY.md", "- Café\n".encode() + b"- Bob\x92s desk\n"
    page.write_bytes(mixed)
    assert "UTF-8" in mcp.refusal("memory_store", content="Tea.", to_long_term=True)["error"]
    assert page.read_bytes() == mixed
    page.write_bytes(b"One.\r\rTwo.\r")
    mcp("memory_store", content="Tea.", to_long_term=True)
    assert page.read_bytes().startswith(b"One.\r\rTwo.\r\r## ")


def test_no_path_or_link_leads_out_of_the_vault(owner, vault, mcp):
    outside = vault.parent / "outside"
    outside.mkdir()
    (outside / "diary.md").write_text("Private words.")
    (vault / "link.md").symlink_to(outside / "diary.md")
    (vault / "team").symlink_to(outside)
    os.mkfifo(vault / "pipe.md")
    for path in [
        "../outside/diary.md",
        "memory/../../outside/diary.md",
        "..\\outside\\diary.md",
        str(outside / "diary.md"),
        "link.md",
        "team/diary.md",
        "pipe.md",
        "index.sqlite",
    ]:
        refusal = mcp.refusal("memory_get", path=path)
        assert (refusal["success"], refusal["kind"]) == (False, "Validation"), path
    assert mcp.refusal("memory_get", path="memory/2020-01-01.md")["kind"] == "NotFound"
    assert mcp("memory_status")["statistics"]["files"] == ["MEMORY.md", DAY]
    assert list(tables_holding(owner, "Private words")) == []

    (vault / "MEMORY.md").unlink()
    (vault / "MEMORY.md").symlink_to(outside / "diary.md")
    assert mcp.refusal("memory_store", content="Hi.", to_long_term=True)["kind"] == "Validation"
    assert (outside / "diary.md").read_text() == "Private words."


def test_a_page_keeps_its_line_ends_and_a_broken_one_stops_no_other(vault, mcp):
    (vault / "MEMORY.md").write_bytes("# Memory\r\n\r\n- Café at nine\r\n".encode("utf-16"))
    (vault / "scan.md").write_bytes(bytes(range(32)) * 9)
    mcp("memory_store", content="Tea at four.", to_long_term=True)
    saved = (vault / "MEMORY.md").read_bytes().decode()
    assert saved.startswith("# Memory\r\n\r\n- Café at nine\r\n\r\n## ")
    assert mcp("memory_status")["statistics"]["totalMemories"] == 4
    assert mcp.refusal("memory_get", path="scan.md")["error"] == "path: scan.md is not text."
    assert "Tea at four." in mcp("memory_list_recent", days=9999)["context"]


def test_a_keys_limits_hold(owner, outsider, vault, mcp, connect):
    owner.ingest("The JWT signing rota is kept by legal.", project="web", policy_tags=["legal"])
    mcp("memory_status")
    narrow = owner.but(is_local=True, projects=frozenset({"web"}), tags=frozenset())
    for session in (connect("notes", narrow), connect("notes", outsider)):
        assert session.refusal("memory_get", path="MEMORY.md")["kind"] == "NotFound"
        assert session("memory_search", query="JWT")["count"] == 0
        assert session("memory_forget", query="JWT", confirm=True)["count"] == 0
        session("memory_store", content="Saw a stork.", to_long_term=True)
        assert session("memory_status")["statistics"]["files"] == ["MEMORY.md"]
    assert [item["project"] for item in owner.recall("stork") if "stork" in item["content"]] == [
        "web"
    ]
    reader = connect("notes", owner.but(is_local=True, read_only=True))
    assert "JWT" in reader("memory_get", path=DAY)["content"]
    assert reader.refusal("memory_forget", query="JWT", confirm=True)["kind"] == "Forbidden"
    assert (vault / "MEMORY.md").read_text() == LONG_TERM


def test_an_edited_heading_ends_nothing_and_striking_out_does(owner, vault, mcp):
    page = "---\ndate: 2024-05-01\n---\n\n## {}\n\n- Oars\n- {}\n"
    for heading, item in (("Kit", "Buy rope"), ("What the boathouse holds", "~~Buy rope~~")):
        (vault / "boat.md").write_text(page.format(heading, item))
        mcp("memory_status")
    (oars,) = (item for item in owner.recall("oars") if "Oars" in item["content"])
    assert oars["content"] == "What the boathouse holds\nOars"
    assert (oars["status"], oars["t_valid"][:10]) == ("current", "2024-05-01")
    assert owner.recall("rope")[0]["status"] == "past"
