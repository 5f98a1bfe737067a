"""One tenant grows, with a small one beside it that must not notice."""

import random
from datetime import UTC, datetime, timedelta

from benchmarks.harness.corpora import Question
from benchmarks.harness.report import Table, note
from benchmarks.harness.scores import judged, latency
from benchmarks.harness.server import Tenant, running

SMALL = 200
SENTENCES_PER_THREAD = 20
FIRST_DAY = datetime(2024, 1, 1, tzinfo=UTC)


def scale(sentences: list[str], sizes: list[int], queries: int) -> Table:
    """Each size is reached by an import as large as the first, so that their rates compare."""
    turns = [turn(number, text) for number, text in enumerate(sentences[: sizes[-1]])]
    window, table, stored = sizes[0], {}, 0
    questions, own = (
        questions_about(turns[:window], queries),
        questions_about(turns[-SMALL:], queries),
    )
    # The floor has queries of its own, or it would find its pages already read into memory.
    bare = [q.arguments["query"] for q in questions_about(turns[:window], queries, seed=1)]
    with running() as server:
        small, large = Tenant(server, "small"), Tenant(server, "large")
        small.load(turns[-SMALL:])
        table["Small tenant alone"] = _of_small(small, own)
        for size in sizes:
            note(f"Growing to {size:,}")
            start = max(size - window, stored)
            filler_mb = large.load(turns[stored:start]).peak_mb if start > stored else 0
            last, stored = large.load(turns[start:size]), size
            table[f"{size:,}"] = {
                **judged(questions, [large.ask(**question.arguments) for question in questions]),
                "floor_ms": latency(large.floor(bare))["median_ms"],
                "turns_per_second": (size - start) / last.seconds,
                "import_mb": max(last.peak_mb, filler_mb),
                "web_mb": server.memory_mb()["web_mb"],
                **_of_small(small, own),
            }
    first, final = table[f"{window:,}"], table[f"{sizes[-1]:,}"]
    ratios = {name: final[name] / first[name] for name in first if first[name]}
    return table | {"Last ÷ first": ratios}


def _of_small(tenant: Tenant, questions: list[Question]) -> dict[str, float]:
    answers = [tenant.ask(**question.arguments) for question in questions]
    figures = judged(questions, answers)
    return {
        "small_recall_at_10": figures["recall_at_10"],
        # A crowded vector index shows here first, since words alone may still find the evidence.
        "small_items": sum(len(answer.sources) for answer in answers) / len(answers),
        "small_median_ms": figures["median_ms"],
    }


def turn(number: int, text: str) -> dict[str, str]:
    return {
        "content": text,
        "source_id": str(number),
        "thread": f"t{number // SENTENCES_PER_THREAD}",
        "t_ref": (FIRST_DAY + timedelta(minutes=number)).isoformat(),
    }


def questions_about(turns: list[dict[str, str]], count: int, seed: int = 0) -> list[Question]:
    """Every other word of a stored sentence, which should then be found."""
    return [
        Question({"query": " ".join(said["content"].split()[::2])}, {said["source_id"]})
        for said in random.Random(seed).sample(turns, min(count, len(turns)))
    ]
