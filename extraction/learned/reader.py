"""Reads a question and a stretch of talk together, and says which sentences answer it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from extraction.learned.inputs import Spoken
from extraction.learned.network import WEIGHTS, Network


class Reader:
    def __init__(self, folder: Path = WEIGHTS) -> None:
        self._network = Network("reader", folder)

    def read(self, question: str, turns: Sequence[Spoken]) -> list[float]:
        """For each sentence, the logit that it answers. It knows stretches of up to 120 tokens."""
        window, begins = self._network.inputs.asked(question, turns)
        second = (np.arange(len(window.ids)) >= begins).astype(np.float32)
        logits = self._network.run(window.ids, second=second)
        return [float(logits[start:end].mean()) for start, end in window.spans]
