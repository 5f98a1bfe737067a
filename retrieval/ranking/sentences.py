"""What the tagger made of the candidates' sentences: kinds, and nearness to the question."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from memory import topics
from memory.kinds import Kind
from retrieval.embedders import Vectors

KINDS = list(Kind)
SHARPNESS = 8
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
        self.nearness = (self._topics @ topics.unit_rows([asked])[0]).astype(np.float64)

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
        weights = np.exp(SHARPNESS * np.where(self.have_topics, self.nearness, USUAL_NEARNESS))
        size = len(self._counts)
        total = np.bincount(self._owners, weights, size)
        own = np.bincount(self._owners, weights * self.are(kinds), size)
        return own / np.maximum(total, 1e-9)
