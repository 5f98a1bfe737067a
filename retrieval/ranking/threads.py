"""Who stands next to whom among the candidates. A turn that the filters hide is not there."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from memory.speakers import is_assistant
from memory.topics import Topics
from retrieval.index.traits import Trait
from retrieval.ranking.bm25 import Scores
from retrieval.ranking.candidates import Candidate

Flags = NDArray[np.bool_]

ANSWERED_WITHIN = timedelta(days=1)


class Threads:
    def __init__(self, candidates: Sequence[Candidate]) -> None:
        self.keys = np.array([candidate.thread_key for candidate in candidates], np.int64)
        self._threads = np.unique(self.keys, return_inverse=True)[1]
        places = (self._threads << 32) + np.array([candidate.place for candidate in candidates])
        order = places.argsort()
        self._rows = {}
        for step in (-2, -1, 0, 1):
            rows = order[
                np.minimum(places.searchsorted(places + step, sorter=order), len(places) - 1)
            ]
            self._rows[step] = np.where(places[rows] == places + step, rows, -1)
        # For each candidate, the rows of the other half of its exchange.
        self.other_half = _other_halves(candidates, order.tolist())
        pairs = [(row, other) for row, rows in enumerate(self.other_half) for other in rows]
        self._own, self._other = np.array(pairs, np.int64).reshape(-1, 2).T
        self._places = places
        self._speakers = np.unique([each.speaker for each in candidates], return_inverse=True)[1]

    def at(self, step: int, values: Scores | Flags) -> Scores:
        """For each candidate, the value of the turn `step` places after it, or zero."""
        rows = self._rows[step]
        shifted = values[rows].astype(np.float64)
        shifted[rows < 0] = 0
        return shifted

    def across(self, values: Scores) -> Scores:
        """For each candidate, the highest value in the other half of its exchange, or zero."""
        highest = np.zeros(len(values))
        np.maximum.at(highest, self._own, values[self._other])
        return highest

    def joined(self, vectors: Topics) -> Topics:
        """For each candidate, the sum of its vector and those of its exchange's other half."""
        sums = vectors.copy()
        np.add.at(sums, self._own, vectors[self._other])
        return sums

    def before(self, values: Scores) -> Scores:
        """For each candidate, the highest value of its speaker's earlier turns in its thread."""
        threads, speakers, places = self._threads, self._speakers, self._places
        is_alike = (threads == threads[:, None]) & (speakers == speakers[:, None])
        highest: Scores = ((is_alike & (places < places[:, None])) * values).max(axis=1)
        return highest

    def best(self, values: Scores) -> Scores:
        """For each candidate, the highest value in its thread."""
        highest = np.zeros(len(values))
        np.maximum.at(highest, self._threads, values)
        return highest[self._threads]


def _other_halves(candidates: Sequence[Candidate], order: list[int]) -> list[list[int]]:
    """An assistant answers whatever it is told. People answer each other's questions."""
    turns: list[list[int]] = []
    for row in order:
        last, own = candidates[turns[-1][-1]] if turns else None, candidates[row]
        if last and _follows(last, own) and last.speaker == own.speaker:
            turns[-1].append(row)
        else:
            turns.append([row])
    halves: list[list[int]] = [[] for _ in candidates]
    for first, second in pairwise(turns):
        asker, replier = candidates[first[-1]], candidates[second[0]]
        if not (_follows(asker, replier) and asker.speaker and replier.speaker):
            continue
        if is_assistant(replier.speaker):
            for own_rows, others in ((first, second), (second, first)):
                for row in own_rows:
                    halves[row] = others
        elif asker.traits & Trait.ASKS.value:
            halves[second[0]] = first[-1:]
            if not halves[first[-1]] and asker.traits & Trait.ENDS_ASKING.value:
                halves[first[-1]] = second[:1]
    return halves


def _follows(one: Candidate, other: Candidate) -> bool:
    is_next = one.thread_key == other.thread_key and one.place + 1 == other.place
    return is_next and timedelta(0) <= other.t_ref - one.t_ref <= ANSWERED_WITHIN
