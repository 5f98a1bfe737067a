"""`python -m tests.releases.record` keeps what this version offers and stores, for later ones."""

import json
from importlib.metadata import version
from pathlib import Path

from tests import conftest  # isort: skip  It sets Django up, on a throwaway store.
from memoryproject.operations.jobs import jobs
from memoryproject.server import store
from memoryproject.server.backups.taking import back_up
from tests.releases.surface import surface
from tests.support import story
from tests.support.cast import Caller

HERE = Path(__file__).parent
BELIEF = ("fact_id", "content", "status", "t_valid", "t_invalid", "superseded_by")


def talk_and_correct(owner):
    """Fills the tables that the story leaves empty."""

    def said(content, day, speaker="user"):
        turn = {"project": "shop", "thread": day, "speaker": speaker, "t_ref": day}
        return owner.remember(content, metadata={"host": "editor"}, **turn)["facts"][0]["fact_id"]

    owner.call("find_project", root="/srv/shop", remote="example.com/acme/shop")
    owner.call("pin_fact", fact_id=said("Always use pnpm in this repo, never npm.", "2026-01-05"))
    said("We're using Jest for tests.", "2026-01-12")
    said("Jest was so slow, we've moved the tests to Vitest.", "2026-06-09")
    typo = said("The shop's logo is tael.", "2026-06-10")
    owner.call("correct", fact_id=typo, content="The shop's logo is teal.")
    doubted = said("The shop ships on Fridays.", "2026-06-11")
    owner.call("invalidate", fact_id=doubted, reason="misheard")
    owner.call("reinstate", fact_id=doubted, reason="It does.")
    owner.call("erase", fact_id=said("The shop's safe is green.", "2026-06-12"), confirmed=True)
    owner.remember("I am allergic to peanuts.", user_id="ada")
    owner.catch_up()


def record(folder):
    owner = Caller.of_new_tenant()
    asked = [(each, question) for each in story.live(owner)[2::3] for question in story.QUESTIONS]
    talk_and_correct(owner)
    asked += [(owner.snapshot() | {"project": "shop"}, words) for words in ("tests", "shop")]
    beliefs = [
        {"snapshot": snapshot, "item": {name: item.get(name) for name in BELIEF}}
        for snapshot, question in asked
        for item in owner.recall(question, **snapshot)
    ]
    facts = sorted({belief["item"]["fact_id"] for belief in beliefs})
    (own,) = owner.recall("peanuts", user_id="ada")
    beliefs.append({"snapshot": {"user_id": "ada"}, "item": {key: own.get(key) for key in BELIEF}})
    told = {
        "key": owner.key(),
        "beliefs": beliefs,
        "histories": {
            one["fact_id"]: one["history"]
            for one in owner.call("explain", context_items=facts)["result"]
        },
    }
    folder.mkdir(parents=True)
    (folder / "told.json").write_text(json.dumps(told, indent=1) + "\n")
    (folder / "export.jsonl").write_bytes(story.exported(owner).read())
    back_up(folder / "backup.zip")
    (folder / "surface.txt").write_text("".join(f"{line}\n" for line in surface()))


if __name__ == "__main__":
    try:
        store.open_store()
        jobs.keep_work_here(lambda tenant_id: None)
        record(HERE / version("memory-mcp"))
    finally:
        conftest.pytest_unconfigure()
