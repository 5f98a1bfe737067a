"""Tells each sentence's kind, and places it near the sentences that it might replace."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from extraction.learned.inputs import Turn
from extraction.learned.network import WEIGHTS, Floats, Network, softmax
from memory.kinds import LASTING, NEWS, Kind

KINDS = list(Kind)
TOPIC_WIDTH = 128
TOPIC_SCALE = 300  # No part of a unit vector this wide comes near 127 / 300.
PASTE_GOES_ON = 2.0  # as a logit: deep in a pasted letter, a sentence looks like anyone's own


@dataclass(frozen=True, slots=True)
class Tag:
    kind: Kind
    # Probabilities: of that kind, of any kind that lasts, and of any that is news.
    confidence: float
    lasting: float
    news: float
    topic: bytes  # a unit vector in int8; `topics` reads it


class Tagger:
    def __init__(self, folder: Path = WEIGHTS) -> None:
        self._network = Network("tagger", folder)

    def tag(self, turn: Turn) -> list[Tag]:
        tags: list[Tag] = []
        for window in self._network.inputs.windows(turn):
            tokens = self._network.run(window.ids)
            for start, end in window.spans:
                output = tokens[start:end].mean(axis=0)
                if tags and tags[-1].kind == Kind.PASTED:
                    output[KINDS.index(Kind.PASTED)] += PASTE_GOES_ON
                tags.append(_tag(output))
        return tags


def topics(stored: list[bytes]) -> Floats:
    """A row for each, so that a product of two is their cosine."""
    rows = np.frombuffer(b"".join(stored), np.int8).reshape(-1, TOPIC_WIDTH)
    return rows.astype(np.float32) / np.float32(TOPIC_SCALE)


def _tag(output: Floats) -> Tag:
    shares = dict(zip(KINDS, softmax(output[: len(KINDS)]).tolist(), strict=True))
    topic = output[len(KINDS) :]
    levels = np.rint(topic / np.linalg.norm(topic) * TOPIC_SCALE).clip(-127, 127)
    kind = max(shares, key=shares.__getitem__)
    return Tag(
        kind=kind,
        confidence=shares[kind],
        lasting=sum(shares[each] for each in LASTING),
        news=sum(shares[each] for each in NEWS),
        topic=levels.astype(np.int8).tobytes(),
    )
