"""Imports the held-out histories, and checks which of their sentences the memory ends.

    python -m benchmarks.updates.histories

No network was trained on these, but the weights in `extraction/changes` were fitted on them.
"""

from collections import Counter
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from benchmarks.training import examples
from benchmarks.training.examples import KEEPS, PART, REPLACES, History
from benchmarks.updates.tenants import finish_jobs, new_owner, throwaway_store
from memory.kinds import LASTING

if TYPE_CHECKING:
    from accounts.principal import Principal

TRUTHS = {REPLACES: "outdated", PART: "partly outdated", KEEPS: "still true"}


def store(history: History) -> "Principal":
    from memory.sources.drafts import Draft
    from memoryproject.operations.write.storing import store_drafts

    owner = new_owner()
    drafts = [
        Draft(
            content=turn.text,
            source_id=str(at),
            speaker="" if turn.role == "note" else turn.role,
            thread="" if turn.role == "note" else str(turn.conversation),
            t_ref=datetime(*turn.day.timetuple()[:3], tzinfo=UTC) + timedelta(minutes=at),
        )
        for at, turn in enumerate(history.messages)
    ]
    store_drafts(owner, drafts)
    return owner


def outcomes(history: History, owner: "Principal") -> Counter[tuple[str, str]]:
    """Lasting sentences, by what is true of them and by what the memory says."""
    from accounts.scope import tenant_scope
    from memory.models import FactVersion

    with tenant_scope(owner.tenant_id):
        versions = FactVersion.objects.filter(known_to=None).values_list(
            "fact__episode__source__name", "fact__text", "superseded_by", "maybe_superseded_by"
        )
        told = {
            (int(turn), text): "past" if ended else "maybe" if doubted else "current"
            for turn, text, ended, doubted in versions
        }
    truth = examples.changed_in(history)
    return Counter(
        (TRUTHS[truth.get(said, KEEPS)], told[at, said.sentence.text])
        for at, turn in enumerate(history.messages)
        for said in turn.said
        if said.kind in LASTING and (at, said.sentence.text) in told
    )


def main() -> None:
    from memoryproject.models import Job

    seen: Counter[tuple[str, str]] = Counter()
    for history in examples.read(held_out=True).histories:
        owner = store(history)
        finish_jobs(owner, Job.Kind.EXTRACT)
        finish_jobs(owner, Job.Kind.JUDGE)
        seen += outcomes(history, owner)
    for truth in TRUTHS.values():
        total = sum(count for (own, _), count in seen.items() if own == truth)
        shares = (f"{100 * seen[truth, told] / total:.1f}% {told}" for told in ("past", "maybe"))
        print(f"Of {total} sentences that are {truth}: {', '.join(shares)}.")


if __name__ == "__main__":
    with throwaway_store():
        main()
