"""Runs Mem0, in its own environment, on the same turns and questions."""

import json
import os
import tempfile
import time
from pathlib import Path

from benchmarks.harness import processes
from benchmarks.harness.corpora import Corpus
from benchmarks.harness.report import Table
from benchmarks.harness.scores import Answer, judged


def measure(python: Path, corpora: list[Corpus], reranked: list[Corpus]) -> Table:
    """Its columns, the plain one first. A heading names what its searches really used."""
    given = [
        {"turns": corpus.turns, "queries": corpus.queries, "reranked": sample.queries}
        for corpus, sample in zip(corpora, reranked, strict=True)
    ]
    # Once with next to nothing to do, to fetch the models and warm the disk's cache, as ours was.
    _run(python, [{name: items[:1] for name, items in given[0].items()}], offline=False)
    result = _run(python, given, offline=True)
    name = f"Mem0 {result['version']}: " + ", ".join(result["searches_by"])
    turns = sum(len(corpus.turns) for corpus in corpora)
    columns = {
        name: {
            **_judged(corpora, result["answers"]),
            "turns_per_second": turns / result["storing_seconds"],
            "start_seconds": result["start_seconds"],
            "largest_process_mb": result["resident_mb"],
        }
    }
    if result["reranked"]:
        columns[f"{name}, reranked"] = _judged(reranked, result["reranked"])
    return columns


def _judged(corpora: list[Corpus], answers: list[list]) -> dict[str, float]:
    questions = [question for corpus in corpora for question in corpus.questions]
    return judged(questions, [Answer(*answer) for answer in answers])


def _run(python: Path, given: list[dict], *, offline: bool) -> dict:
    with tempfile.TemporaryDirectory(prefix="mem0-benchmark-") as folder:
        Path(folder, "corpora.json").write_text(json.dumps(given))
        env = os.environ | {"MEM0_TELEMETRY": "False", "MEM0_DIR": folder}
        if offline:  # Or its start-up would include asking the hub for updates.
            env["HF_HUB_OFFLINE"] = "1"
        script = Path(__file__).with_name("mem0_side.py")
        started = time.time()
        processes.run([python, "-P", script, f"{folder}/corpora.json", folder], env)
        result = json.loads(Path(folder, "result.json").read_text())
    return result | {"start_seconds": result["ready_at"] - started}
