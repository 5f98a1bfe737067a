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
    "words": 1.0,
    "identifier": 2.3,
    "meaning": 0.18,
    "topic": 4.81,
    "exchange_topic": 1.93,
    "whole_topic": 1.46,
    "agreement": 2.61,
    "commonness": -4.67,
    "statement": 1.42,
    "state": 0.72,
    "no_news": -1.56,
    "exchange": 1.17,
    "context": 1.9,
    "neighbours": 0.21,
    "reply": 0.12,
    "fix": 1.12,
    "thread_words": 0.38,
    "thread_meaning": 0.22,
    "speaker": 2.53,
    "date": 3.91,
    "answer_kind": 1.13,
    "sentence_kind": 2.01,
    "event": 0.72,
    "own_event": 0.8,
    "retold": -0.73,
    "opening": 0.41,
    "asking": -0.41,
    "length": 0.33,
    "answered": 0.24,
    "echo": -1.04,
    "advice": -3.12,
    "advised": 0.56,
    "hearsay": -1.49,
    "assistant": 1.72,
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
