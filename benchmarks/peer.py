"""Runs Mem0, in its own environment, on the same turns and questions."""

import json
import os
import tempfile
import time
from pathlib import Path

from benchmarks.harness import processes
from benchmarks.harness.corpora import Corpus
from benchmarks.harness.scores import Answer, judged


def measure(python: Path, corpora: list[Corpus], *, rerank: bool) -> tuple[str, dict[str, float]]:
    """Its name, with the version and what its searches really used, and its figures."""
    # Once with nothing to do, to fetch the model and warm the disk's cache, as ours was.
    _run(python, [], offline=False, rerank=rerank)
    result = _run(python, corpora, offline=True, rerank=rerank)
    questions = [question for corpus in corpora for question in corpus.questions]
    turns = sum(len(corpus.turns) for corpus in corpora)
    name = f"Mem0 {result['version']}: " + ", ".join(result["searches_by"] + ["reranked"] * rerank)
    return name, judged(questions, [Answer(*answer) for answer in result["answers"]]) | {
        "turns_per_second": turns / result["storing_seconds"],
        "start_seconds": result["start_seconds"],
        "largest_process_mb": result["peak_mb"],
    }


def _run(python: Path, corpora: list[Corpus], *, offline: bool, rerank: bool) -> dict:
    given = [
        {"turns": corpus.turns, "queries": [q.arguments["query"] for q in corpus.questions]}
        for corpus in corpora
    ]
    with tempfile.TemporaryDirectory(prefix="mem0-benchmark-") as folder:
        Path(folder, "corpora.json").write_text(json.dumps(given))
        env = os.environ | {"MEM0_TELEMETRY": "False", "MEM0_DIR": folder}
        if offline:  # Or its start-up would include asking the hub for updates.
            env["HF_HUB_OFFLINE"] = "1"
        script = Path(__file__).with_name("mem0_side.py")
        started = time.time()
        arguments = [f"{folder}/corpora.json", folder, *["rerank"] * rerank]
        finished = processes.run([python, "-P", script, *arguments], env)
        result = json.loads(Path(folder, "result.json").read_text())
    return result | {"start_seconds": result["ready_at"] - started, "peak_mb": finished.peak_mb}
