"""Scores every passage and thread that shares a word with the question."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from retrieval.index.postings import Postings
from retrieval.question import Question

K1 = 1.2
B = 0.3
# A small memory is scored as if it had this many passages, so that one match stands out.
SMALLEST_POPULATION = 200
SMALLEST_THREAD_POPULATION = 10

Ids = NDArray[np.int64]
Scores = NDArray[np.float64]


@dataclass(frozen=True)
class Scored:
    """The ids with a score above zero, ascending."""

    ids: Ids
    scores: Scores

    @classmethod
    def summing(cls, parts: list["Scored"]) -> "Scored":
        if not parts:
            return cls(np.empty(0, np.int64), np.empty(0))
        ids, slots = np.unique(np.concatenate([part.ids for part in parts]), return_inverse=True)
        sums = np.bincount(slots, np.concatenate([part.scores for part in parts]))
        return cls(ids, sums.astype(np.float64))

    def best_first(self) -> Ids:
        """Of equal scores, the newer comes first."""
        return self.ids[np.argsort(self.scores, kind="stable")[::-1]]

    def of(self, ids: Ids) -> Scores:
        if not len(self.ids):
            return np.zeros(len(ids))
        slots = np.minimum(self.ids.searchsorted(ids), len(self.ids) - 1)
        return np.where(self.ids[slots] == ids, self.scores[slots], 0)


@dataclass(frozen=True)
class WordMatches:
    by_term: dict[str, Scored]
    passages: Scored
    threads: Scored
    rarity: dict[str, float]  # of each term, found or not, times the question's emphasis on it
    common: tuple[str, ...]  # the terms that older passages may hold too


def match(question: Question, postings: Postings) -> WordMatches:
    mean_length = max(postings.mean_length, 1)
    population = max(postings.passages, SMALLEST_POPULATION)
    thread_population = max(postings.threads, SMALLEST_THREAD_POPULATION)
    rarity, by_term, by_thread = {}, {}, []
    for term, rows in postings.lists.items():
        emphasis = question.emphasis(term)
        rarity[term] = emphasis * _rarity(postings.common.get(term, len(rows)), population)
        counts = rows["count"].astype(np.float64)
        damping = K1 * (1 - B + B * rows["length"] / mean_length)
        scores = rarity[term] * counts * (K1 + 1) / (counts + damping)
        by_term[term] = Scored(rows["passage"].astype(np.int64), scores)
        if len(rows) and term not in postings.common:
            said = Scored.summing([Scored(rows["thread"].astype(np.int64), counts)])
            weight = emphasis * _rarity(len(said.ids), thread_population)
            by_thread.append(Scored(said.ids, weight * said.scores * (K1 + 1) / (said.scores + K1)))
    passages, threads = Scored.summing(list(by_term.values())), Scored.summing(by_thread)
    return WordMatches(by_term, passages, threads, rarity, tuple(postings.common))


def _rarity(holders: float, population: int) -> float:
    return math.log(1 + (max(population - holders, 0) + 0.5) / (holders + 0.5))
