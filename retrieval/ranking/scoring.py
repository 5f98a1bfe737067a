"""Orders candidates. A pure function: each score is the sum of its named signals."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from retrieval.question import Question
from retrieval.ranking.candidates import Candidate, Pool
from retrieval.ranking.excerpts import Merit
from retrieval.ranking.sentences import Sentences
from retrieval.ranking.signals import measure
from retrieval.ranking.threads import Threads

# Fitted by benchmarks/tuning. A point of score multiplies the odds of being the answer by e.
WEIGHTS = {
    "words": 1.19,
    "identifier": 2.0,
    "meaning": 0.16,
    "topic": 8.69,
    "statement": 1.73,
    "no_news": -1.2,
    "exchange": 1.17,
    "context": 1.46,
    "neighbours": 0.14,
    "reply": 0.2,
    "fix": 1.09,
    "thread_words": 0.5,
    "thread_meaning": 0.3,
    "speaker": 2.21,
    "date": 4.13,
    "answer_kind": 1.18,
    "sentence_kind": 1.9,
    "event": 0.45,
    "opening": 0.61,
    "asking": -0.48,
    "length": 0.18,
    "answered": 0.26,
    "echo": -0.9,
    "advice": -3.14,
    "advised": 0.63,
    "hearsay": -1.6,
    "assistant": 1.91,
}


@dataclass(frozen=True, slots=True)
class Ranked:
    candidate: Candidate
    other_half: Candidate | None  # of its exchange
    measures: dict[str, float]
    signals: dict[str, float]  # each measure, times its weight
    score: float
    merit: Merit


def rank(
    question: Question, pool: Pool, weights: Mapping[str, float] = WEIGHTS
) -> Iterator[Ranked]:
    """Best first, and the later of equals. Leaves out what has nothing to do with the question."""
    if not (candidates := pool.candidates):
        return
    threads = Threads(candidates)
    sentences = Sentences([candidate.sentences for candidate in candidates], question.topic)
    measures, related = measure(question, pool, threads, sentences)
    table = np.array([measures[name] for name in weights]).T
    weighted = table * np.array([*weights.values()])
    scores = weighted.sum(axis=1).tolist()
    merit = Merit(question, pool.words.rarity, sentences)

    def order(row: int) -> tuple[object, ...]:
        return scores[row], candidates[row].t_ref, candidates[row].passage_id

    for row in sorted(np.flatnonzero(related).tolist(), key=order, reverse=True):
        other = max(threads.other_half[row], key=order, default=None)
        yield Ranked(
            candidates[row],
            None if other is None else candidates[other],
            dict(zip(weights, table[row].tolist(), strict=True)),
            dict(zip(weights, weighted[row].tolist(), strict=True)),
            scores[row],
            merit,
        )
