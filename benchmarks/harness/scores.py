"""The figures that every system is judged by."""

from dataclasses import dataclass
from statistics import fmean, median

from benchmarks.harness.corpora import Question


@dataclass(frozen=True)
class Answer:
    sources: list[str]  # best first
    seconds: float


def latency(seconds: list[float]) -> dict[str, float]:
    slow = sorted(seconds)[int(0.95 * len(seconds))]
    return {"median_ms": 1000 * median(seconds), "p95_ms": 1000 * slow}


def judged(questions: list[Question], answers: list[Answer]) -> dict[str, float]:
    """Recall at k is the share of a question's evidence turns among the first k items."""
    pairs = list(zip(questions, answers, strict=True))

    def recall_at(k: int) -> float:
        return 100 * fmean(len(q.evidence & {*a.sources[:k]}) / len(q.evidence) for q, a in pairs)

    updates = [q.puts_update_first(a.sources) for q, a in pairs if q.update]
    return {
        "questions": len(pairs),
        "recall_at_10": recall_at(10),
        "recall_at_5": recall_at(5),
        **({"update_first": 100 * fmean(updates)} if updates else {}),
        **latency([answer.seconds for answer in answers]),
    }
