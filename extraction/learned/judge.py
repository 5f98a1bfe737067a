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


class Judge:
    def __init__(self, folder: Path = WEIGHTS) -> None:
        self._network = Network("judge", folder)

    def compare(self, earlier: Sentence, later: Sentence) -> Relation:
        logits = self._network.run(self._network.inputs.pair(earlier, later))
        return Relation(*softmax(logits).tolist())
