"""Tells each sentence's kind, and places it near the sentences that it might replace."""

from dataclasses import dataclass
from pathlib import Path

from extraction.learned.inputs import Turn
from extraction.learned.network import WEIGHTS, Floats, Network, softmax
from memory import topics
from memory.kinds import LASTING, NEWS, Kind

KINDS = list(Kind)
PASTE_GOES_ON = 2.0  # as a logit: deep in a pasted letter, a sentence looks like anyone's own


@dataclass(frozen=True, slots=True)
class Tag:
    kind: Kind
    # Probabilities: of that kind, of any kind that lasts, and of any that is news.
    confidence: float
    lasting: float
    news: float
    topic: bytes  # see `memory.topics`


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


def _tag(output: Floats) -> Tag:
    shares = dict(zip(KINDS, softmax(output[: len(KINDS)]).tolist(), strict=True))
    kind = max(shares, key=shares.__getitem__)
    return Tag(
        kind=kind,
        confidence=shares[kind],
        lasting=sum(shares[each] for each in LASTING),
        news=sum(shares[each] for each in NEWS),
        topic=topics.packed(output[len(KINDS) :]),
    )
