"""Orders candidates. A pure function: each score is the sum of its named signals."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from retrieval.question import Question
from retrieval.ranking.candidates import Candidate, Pool
from retrieval.ranking.signals import measure

# Fitted by benchmarks/tuning. A point of score multiplies the odds of being the answer by e.
WEIGHTS = {
    "words": 0.86,
    "meaning": 0.3,
    "exchange": 0.88,
    "context": 2.62,
    "neighbours": 0.19,
    "reply": 0.27,
    "thread_words": 1.38,
    "thread_meaning": 0.34,
    "speaker": 2.26,
    "date": 4.54,
    "answer_kind": 1.52,
    "personal": 0.72,
    "event": 0.89,
    "opening": 1.09,
    "asking": -0.5,
    "assistant": -5.78,
}


@dataclass(frozen=True, slots=True)
class Ranked:
    candidate: Candidate
    measures: dict[str, float]
    signals: dict[str, float]  # each measure, times its weight
    score: float


def rank(
    question: Question, pool: Pool, weights: Mapping[str, float] = WEIGHTS
) -> Iterator[Ranked]:
    """Best first, and the later of equals. Leaves out what has nothing to do with the question."""
    if not pool.candidates:
        return
    measures, related = measure(question, pool)
    table = np.array([measures[name] for name in weights]).T
    weighted = table * np.array([*weights.values()])
    scores = weighted.sum(axis=1).tolist()

    def merit(row: int) -> tuple[object, ...]:
        return scores[row], pool.candidates[row].t_ref, pool.candidates[row].passage_id

    for row in sorted(np.flatnonzero(related).tolist(), key=merit, reverse=True):
        yield Ranked(
            pool.candidates[row],
            dict(zip(weights, table[row].tolist(), strict=True)),
            dict(zip(weights, weighted[row].tolist(), strict=True)),
            scores[row],
        )
