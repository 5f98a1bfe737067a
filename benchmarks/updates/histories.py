"""Imports the held-out histories, and checks which of their sentences the memory ends.

    python -m benchmarks.updates.histories

No model was trained on these. It also times the judge, in processor seconds.
"""

import time
from collections import Counter
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

import psutil

from benchmarks.training import examples
from benchmarks.training.examples import KEEPS, PART, REPLACES, History
from benchmarks.updates.tenants import new_owner, throwaway_store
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
    truth: dict[examples.Said, int] = {}
    for (earlier, _), how in examples.relations_in(history).items():
        if how in (PART, REPLACES):
            truth[earlier] = max(truth.get(earlier, KEEPS), how)
    return Counter(
        (TRUTHS[truth.get(said, KEEPS)], told[at, said.sentence.text])
        for at, turn in enumerate(history.messages)
        for said in turn.said
        if said.kind in LASTING and (at, said.sentence.text) in told
    )


def megabytes_of_models() -> float:
    import onnxruntime  # noqa: F401 (The embedder has loaded it already.)

    from extraction.learned.inputs import Sentence, Turn
    from memoryproject.operations.jobs.runner import judge, tagger

    process, long = psutil.Process(), "It is rather long. " * 20
    before = process.memory_info().rss
    tagger.get().tag(Turn([long] * 3))
    judge.get().compare(Sentence(long, long), Sentence(long, long))
    return (process.memory_info().rss - before) / 2**20


def main() -> None:
    from memoryproject.models import Job
    from memoryproject.operations.jobs import jobs, runner

    print(f"The tagger and the judge add {megabytes_of_models():.0f} MiB.")
    histories = examples.read(held_out=True).histories
    seen: Counter[tuple[str, str]] = Counter()
    seconds: Counter[str] = Counter()
    pairs, compare = [], runner.judge.get().compare
    runner.judge.get().compare = lambda *pair: pairs.append(pair) or compare(*pair)
    for history in histories:
        owner = store(history)
        for kind in Job.Kind:
            began = time.process_time()
            if errors := runner.run_now(
                owner.tenant_id, jobs.waiting(owner.tenant_id).filter(kind=kind)
            ):
                raise SystemExit(errors[0])
            seconds[kind] += time.process_time() - began
        seen += outcomes(history, owner)
    for truth in TRUTHS.values():
        total = sum(count for (own, _), count in seen.items() if own == truth)
        shares = (f"{100 * seen[truth, told] / total:.1f}% {told}" for told in ("past", "maybe"))
        print(f"Of {total} sentences that are {truth}: {', '.join(shares)}.")
    turns, judging = sum(len(history.messages) for history in histories), seconds[Job.Kind.JUDGE]
    print(
        f"{len(pairs) / turns:.2f} pairs a turn, at {1000 * judging / len(pairs):.1f} ms each. "
        f"Judging takes {judging / seconds[Job.Kind.EMBED]:.1f} times as long as embedding."
    )


if __name__ == "__main__":
    with throwaway_store():
        main()
