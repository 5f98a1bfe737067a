"""What following change costs, in processor time, on LoCoMo's conversations.

    python -m benchmarks.updates.cost [--first N] FILE

It stores each conversation, and does all its jobs in this process. PostgreSQL's share is counted.
"""

import argparse
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import psutil

from benchmarks.harness.corpora import Corpus, read_corpora
from benchmarks.updates.tenants import finish_jobs, new_owner, throwaway_store


def megabytes_of_models() -> float:
    import onnxruntime  # noqa: F401 (The embedder would have loaded it.)

    from extraction.changes.classifying import tagger
    from extraction.changes.judging import judge
    from extraction.learned.inputs import Sentence, Turn

    process, long = psutil.Process(), "It is rather long. " * 20
    before = process.memory_info().rss
    tagger.get().tag(Turn([long] * 3))
    judge.get().compare(Sentence(long, long), Sentence(long, long))
    return (process.memory_info().rss - before) / 2**20


@contextmanager
def timed(seconds: Counter[str], step: str) -> Iterator[None]:
    from django.db import connection

    connection.ensure_connection()
    database = psutil.Process(connection.connection.info.backend_pid)
    began = time.process_time() + sum(database.cpu_times()[:2])
    yield
    seconds[step] += time.process_time() + sum(database.cpu_times()[:2]) - began


def import_seconds(turns: list[dict[str, str]]) -> Counter[str]:
    from memory.sources.drafts import Draft
    from memoryproject.models import Job
    from memoryproject.operations.write.storing import store_drafts

    owner, seconds = new_owner(), Counter[str]()
    with timed(seconds, "store"):
        dated = [turn | {"t_ref": datetime.fromisoformat(turn["t_ref"])} for turn in turns]
        store_drafts(owner, [Draft(**turn) for turn in dated])
    for kind in Job.Kind:
        with timed(seconds, kind.value):
            finish_jobs(owner, kind)
    return seconds


def report(corpora: list[Corpus]) -> None:
    from extraction.changes.judging import judge

    print(f"The tagger and the judge add {megabytes_of_models():.0f} MiB.")
    import_seconds(corpora[0].turns[:20])  # This loads the other models.
    runs, compare = [], judge.get().compare
    judge.get().compare = lambda *pair: runs.append(pair) or compare(*pair)
    seconds = sum((import_seconds(corpus.turns) for corpus in corpora), Counter[str]())
    turns = sum(len(corpus.turns) for corpus in corpora)
    print(
        f"The judge runs {len(runs) / turns:.2f} times a turn, "
        f"at {1000 * seconds['judge'] / len(runs):.1f} ms each with finding and storing its pairs."
    )
    steps = ", ".join(f"{step} {spent:.1f}" for step, spent in seconds.items())
    print(f"{turns} turns take {seconds.total():.1f} s, fully judged: {steps}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("file", type=Path, help="LoCoMo's JSON; may be .gz.")
    parser.add_argument("--first", type=int, metavar="N", help="Only the first N conversations.")
    options = parser.parse_args()
    with throwaway_store():
        report(read_corpora(options.file)[: options.first])
