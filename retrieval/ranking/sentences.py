"""What the tagger made of the candidates' sentences: kinds, and nearness to the question."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memory import topics
from memory.kinds import Kind
from retrieval.embedders import Vectors, unit

KINDS = list(Kind)
SHARPNESS = 8
AGREEMENT_SHARPNESS = 16
USUAL_NEARNESS = 0.25  # It stands in for a sentence that has no topic.
SENTENCE = np.dtype([("fact", ">i8"), ("kind", ">i2"), ("topic", "i1", topics.WIDTH)])


class Sentences:
    """Documents, other languages, and what no job has read yet are not among them."""

    def __init__(self, packed: Sequence[bytes], asked: bytes) -> None:
        """`packed` has each candidate's sentences, and `asked` is the question's topic, if any."""
        packed = packed if asked else [b""] * len(packed)
        rows = np.frombuffer(b"".join(packed), SENTENCE)
        self._counts = np.array([len(each) // SENTENCE.itemsize for each in packed])
        self._owners = np.repeat(np.arange(len(packed)), self._counts)
        self.kinds = rows["kind"]
        self._topics = topics.from_levels(rows["topic"])
        self.have_topics = self._topics.any(axis=1)
        known = np.flatnonzero(self.have_topics)
        self._rows = dict(zip(rows["fact"][known].tolist(), known.tolist(), strict=True))
        self._asked = topics.unit_rows([asked])[0]
        self.nearness = (self._topics @ self._asked).astype(np.float64)
        self._emphasis = np.exp(
            SHARPNESS * np.where(self.have_topics, self.nearness, USUAL_NEARNESS)
        )

    @property
    def are_read(self) -> NDArray[np.bool_]:
        """For each candidate, whether it has any."""
        return self._counts > 0

    def topic_of(self, fact_id: int) -> Vectors | None:
        row = self._rows.get(fact_id)
        return None if row is None else self._topics[row]

    def nearness_of(self, fact_id: int) -> float | None:
        row = self._rows.get(fact_id)
        return None if row is None else float(self.nearness[row])

    def are(self, kinds: Collection[Kind]) -> NDArray[np.bool_]:
        wanted: NDArray[np.bool_] = np.array([kind in kinds for kind in KINDS])[self.kinds]
        return wanted

    def best(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """For each candidate, the highest of its sentences' values, and at least zero."""
        highest = np.zeros(len(self._counts))
        np.maximum.at(highest, self._owners, values)
        return highest

    def share(self, kinds: Collection[Kind]) -> NDArray[np.float64]:
        """For each candidate, how much of it is of these kinds. What is nearer counts for more."""
        return self._mean(self.are(kinds), self._emphasis)

    def sums(self) -> Vectors:
        """For each candidate, its sentences' topics added up."""
        return self._summed(self._topics)

    def nearness_of_sums(self, sums: Vectors) -> NDArray[np.float64]:
        cosines: NDArray[np.float64] = (unit(sums) @ self._asked).astype(np.float64)
        return cosines

    def commonness(self) -> NDArray[np.float64]:
        """How like all the other candidates each is. Some sentences are near every question."""
        return self._likeness_to_others(np.where(self.have_topics, 1.0, 0.0))

    def agreement(self) -> NDArray[np.float64]:
        """How like the best of the other candidates each is. An answer often has its echoes."""
        weights = np.where(self.have_topics, np.exp(AGREEMENT_SHARPNESS * self.nearness), 0)
        return self._likeness_to_others(weights)

    def _likeness_to_others(self, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        """Counted from the candidates' mean, which also stands in for those without topics."""
        own = self._summed(self._topics * weights[:, None].astype(np.float32))
        own_weight = np.bincount(self._owners, weights, len(own))
        others = (own.sum(axis=0) - own) / np.maximum(weights.sum() - own_weight, 1)[:, None]
        products = np.einsum("ij,ij->i", self._topics, others[self._owners])
        likeness, known = self._mean(products, self._emphasis * self.have_topics), own_weight > 0
        return np.where(known, likeness - likeness.sum() / max(known.sum(), 1), 0)

    def _mean(self, values: NDArray[Any], weights: NDArray[np.float64]) -> NDArray[np.float64]:
        size = len(self._counts)
        total = np.bincount(self._owners, weights, size)
        return np.bincount(self._owners, weights * values, size) / np.maximum(total, 1e-9)

    def _summed(self, rows: Vectors) -> Vectors:
        sums = np.zeros((len(self._counts), topics.WIDTH), np.float32)
        starts = self._counts.cumsum() - self._counts
        sums[self.are_read] = np.add.reduceat(rows, starts[self.are_read])
        return sums
