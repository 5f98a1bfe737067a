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


def record(folder):
    owner = Caller.of_new_tenant()
    beliefs = [
        {"snapshot": snapshot, "item": {name: item.get(name) for name in BELIEF}}
        for snapshot in story.live(owner)[2::3]
        for question in story.QUESTIONS
        for item in owner.recall(question, **snapshot)
    ]
    facts = sorted({belief["item"]["fact_id"] for belief in beliefs})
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
