from datetime import UTC, datetime, timedelta

import pytest

from accounts.errors import Misconfigured, Unavailable
from accounts.principal import Trust
from memory.clock import last_stamp
from memoryproject.operations.lifecycle.compaction import compact
from memoryproject.operations.lifecycle.promotion import promote
from memoryproject.operations.lifecycle.retention import retention
from memoryproject.operations.vault.pages import open_vault


@pytest.fixture
def run(owner, vault):
    local = owner.but(is_local=True).principal
    return lambda operation, **arguments: operation(local, arguments)["result"]


@pytest.fixture
def write(owner, vault):
    def write_page(days_ago, *entries):
        day = datetime.now(UTC).date() - timedelta(days=days_ago)
        timed = (f"## {9 + number:02}:00\n\n{entry}\n" for number, entry in enumerate(entries))
        (vault / f"memory/{day}.md").write_text("\n".join([f"# {day}\n", *timed]))
        open_vault(owner.but(is_local=True).principal)
        return day

    return write_page


def texts(group):
    return group["kept"]["content"], [each["content"] for each in group["folded"]]


def test_compaction_folds_repeats_and_keeps_their_sources(owner, run, write):
    write(
        3, "We deploy the shop with Ansible.", "We never deploy the shop with Ansible on Fridays."
    )
    write(2, "Deploy shop with ansible")
    owner.ingest("We deploy the shop with Ansible.", project="other")
    owner.ingest("We deploy the shop with Ansible.", policy_tags=["ops"])

    def recalled():
        return owner.but(tags=frozenset()).contents("Ansible", budget=10)

    preview = run(compact)
    assert [*map(texts, preview["groups"])] == [
        ("Deploy shop with ansible", ["We deploy the shop with Ansible."])
    ]
    assert (preview["dry_run"], len(recalled())) == (True, 4)
    assert run(compact, confirmed=True) == preview | {"dry_run": False}
    assert len(recalled()) == 3
    assert run(compact, confirmed=True)["folded"] == 0
    (kept,) = owner.call("explain", context_items=[preview["groups"][0]["kept"]["fact_id"]])[
        "result"
    ]
    folded = [s["episode_content"] for s in kept["all_sources"] if s["relationship"] == "folded"]
    assert folded == ["We deploy the shop with Ansible."]

    write(2)  # The entry that was kept is deleted, and the older page still says it.
    items = owner.but(tags=frozenset()).recall("Ansible", valid_at=datetime.now(UTC).isoformat())
    assert preview["groups"][0]["folded"][0]["fact_id"] in [item["fact_id"] for item in items]


def test_compaction_keeps_the_most_trusted_and_leaves_conversations(owner, run):
    owner.but(trust=Trust.OPERATOR).ingest("The backups run nightly.", t_ref="2026-01-01")
    owner.ingest("Backups run nightly", t_ref="2026-02-01")
    owner.ingest("the backups run nightly!", speaker="user", thread="chat")
    assert [*map(texts, run(compact)["groups"])] == [
        ("The backups run nightly.", ["Backups run nightly"])
    ]


def test_deep_compaction_asks_the_chat_model_and_checks_its_figures(owner, run, write, chat):
    write(2, "Chose Stripe for payments.", "Stripe payments cost 3 percent.", "The cat is grey.")
    run(compact, confirmed=True)
    assert chat.asked == []

    chat.answer = lambda notes: (200, {"sentence": "Chose Stripe, which costs 2 percent."})
    assert run(compact, deep=True, confirmed=True)["folded"] == 0
    related = ["Chose Stripe for payments.", "Stripe payments cost 3 percent."]
    assert chat.asked == [("/v1/chat/completions", "Bearer key", "stand-in", related)]
    for answer in [(500, {}), (200, {"other": 1})]:
        chat.answer = lambda notes, answer=answer: answer
        with pytest.raises(Unavailable, match="The chat model"):
            run(compact, deep=True, confirmed=True)

    merged = "Chose Stripe for payments, at 3 percent."
    chat.answer = lambda notes: (200, {"sentence": merged})
    assert run(compact, deep=True)["folded"] == 2
    assert merged not in owner.contents("Stripe")
    run(compact, deep=True, confirmed=True)
    (item,) = [item for item in owner.recall("Stripe") if "Stripe" in item["content"]]
    assert item["content"] == merged
    sources = owner.call("explain", context_items=[item])["result"][0]["all_sources"]
    assert sorted(s["episode_content"] for s in sources if s["relationship"] == "folded") == related


def test_deep_work_needs_a_chat_model(run):
    for operation in (compact, promote):
        with pytest.raises(Misconfigured, match="LIFECYCLE_CHAT_BASE_URL"):
            run(operation, deep=True)


def test_promotion_lifts_lasting_facts_once(vault, run, write):
    long_term = vault / "MEMORY.md"
    long_term.write_text("# Memory\n\n## User Preferences\n- Uses Vim\n\n## Contacts\n- Bob\n")
    write(40, "Decided to use Mercurial for the wiki.")
    write(3, "Alice works at Acme.", "Lunch was late. Decided to use JWT for sessions.")
    day = write(2, "User prefers short answers.", "Alice works at Acme.", "I will call the bank.")
    before = long_term.read_text()
    assert {each["content"]: each["score"] for each in run(promote)["promoted"]} == {
        "Alice works at Acme.": 0.8,
        "Decided to use JWT for sessions.": 0.8,
        "User prefers short answers.": 0.8,
    }
    assert long_term.read_text() == before

    run(promote, confirmed=True)
    assert long_term.read_text() == (
        f"# Memory\n\n## User Preferences\n- Uses Vim\n\n"
        f"### {day} 09:00\n\n- User prefers short answers.\n\n## Contacts\n- Bob\n\n"
        f"## Facts\n\n### {day} 10:00\n\n- Alice works at Acme.\n\n## Important Decisions\n\n"
        f"### {day - timedelta(days=1)} 10:00\n\n- Decided to use JWT for sessions.\n"
    )
    long_term.write_text(before)  # What a person takes out again stays out.
    assert run(promote, confirmed=True)["promoted"] == []
    assert len(run(promote, lookback_days=60)["promoted"]) == 1


def test_a_promoted_fact_that_was_erased_is_not_promoted_again(owner, vault, run, write):
    write(2, "Decided to use JWT for sessions.")
    run(promote, confirmed=True)
    long_term = vault / "MEMORY.md"
    owner.call("erase", thread=str(long_term), confirmed=True)
    write(1, "We decided to use JWT for sessions.")
    assert run(promote, confirmed=True)["promoted"] == []
    assert long_term.read_text().count("JWT") == 1
    write(1)
    long_term.unlink()
    assert run(promote, confirmed=True)["promoted"] == []


def test_a_dry_run_takes_in_no_new_folder_and_leaves_the_clock(owner, vault, run):
    (vault / "MEMORY.md").write_text("The heron is grey.\n")
    local = owner.but(is_local=True).principal
    with owner.scope():
        before = last_stamp(local)
    for operation in (compact, promote, retention):
        assert "never been read" in operation(local, {})["warnings"][0]
    with owner.scope():
        assert last_stamp(local) == before
    open_vault(owner.but(is_local=True, default_project="birds").principal)
    assert [item["project"] for item in owner.recall("heron")] == ["birds"]
    assert not retention(local, {}).get("warnings")


def test_the_chat_model_may_give_the_scores(run, write, chat):
    write(1, "Decided to order pizza.", "The fuse box is behind the mirror.")
    chat.answer = lambda notes: (200, {"scores": [int("fuse" in note) for note in notes]})
    (lifted,) = run(promote, deep=True)["promoted"]
    assert lifted["content"] == "The fuse box is behind the mirror."
    chat.answer = lambda notes: (200, {"scores": [1]})
    with pytest.raises(Unavailable, match="each note a score"):
        run(promote, deep=True)


def test_retention_archives_old_pages_and_deletes_nothing(owner, vault, run, write):
    (vault / "MEMORY.md").write_text("## 2020-01-01\n\nThe heron is grey.\n")
    old = write(9, "The heron ate an eel.")
    write(1, "The heron ate a frog.")
    assert run(retention)["facts"] == 0
    assert run(retention, keep=1) == {"dry_run": True, "pages": [f"memory/{old}.md"], "facts": 1}
    assert len(owner.recall("heron")) == 3
    run(retention, keep=1, confirmed=True)
    assert sorted(owner.contents("heron")) == ["The heron ate a frog.", "The heron is grey."]
    assert "eel" in (vault / f"memory/{old}.md").read_text()
