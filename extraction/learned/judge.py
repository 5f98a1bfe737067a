"""Reads an earlier and a later sentence together, and says whether the later replaces it."""

from pathlib import Path
from typing import NamedTuple

from extraction.learned.inputs import Sentence
from extraction.learned.network import WEIGHTS, Network, softmax


class Relation(NamedTuple):
    """Probabilities, in the order of the model's outputs."""

    keeps: float
    same: float
    replaces_part: float
    replaces: float

    @property
    def outdates(self) -> float:
        """That some or all of the earlier is out of date."""
        return self.replaces + self.replaces_part


class Judge:
    def __init__(self, folder: Path = WEIGHTS) -> None:
        self._network = Network("judge", folder)

    def compare(self, earlier: Sentence, later: Sentence) -> Relation:
        logits = self._network.run(self._network.inputs.pair(earlier, later))
        return Relation(*softmax(logits).tolist())

    def reads_context(self, *sentences: Sentence) -> bool:
        return any(map(self._network.inputs.needs_context, sentences))
