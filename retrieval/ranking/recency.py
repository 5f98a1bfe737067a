"""Of two hits that answer alike, the later leads. Not every change is read or judged as one."""

from collections.abc import Sequence

import numpy as np

from retrieval.question import Question
from retrieval.ranking.bm25 import Scores
from retrieval.ranking.hits import Hit
from retrieval.ranking.reading import DEPTH, WITHIN
from retrieval.ranking.selection import best_first

# Fitted by benchmarks/tuning.
WEIGHTS = {"updates": 4.4, "is_updated": -1.7}


def latest_first(question: Question, hits: list[Hit]) -> list[Hit]:
    leading = contenders(hits)
    if len(leading) < 2:
        return hits
    measures = measure(question, leading)
    gains = np.sum([measures[name] * weight for name, weight in WEIGHTS.items()], axis=0)
    # Counted from the lowest, so that none falls behind the hits that follow.
    pairs = zip(leading, (gains - gains.min()).tolist(), strict=True)
    return best_first(hit.plus("recency", gain) for hit, gain in pairs) + hits[len(leading) :]


def contenders(hits: list[Hit]) -> list[Hit]:
    best = max((hit.first_score for hit in hits), default=0)
    return hits[: sum(hit.first_score >= best - WITHIN for hit in hits[:DEPTH])]


def measure(question: Question, hits: Sequence[Hit]) -> dict[str, Scores]:
    """For each hit: how good an answer it may update, and how good a one may update it."""
    scores = np.array([hit.score for hit in hits])
    standing = np.exp((scores - scores.max()) / 2)
    likeness = np.array([[_likeness(question, old, new) for new in hits] for old in hits])
    return {
        "updates": (likeness.T * standing).max(axis=1),
        "is_updated": (likeness * standing).max(axis=1),
    }


def _likeness(question: Question, old: Hit, new: Hit) -> float:
    """How near their topics are, if the one can update the other at all."""
    before, after = old.best, new.best
    if question.looks_back or question.periods or new.status == "past":
        return 0
    if after.t_ref <= before.t_ref or after.trust < before.trust:
        return 0
    if after.speaker != before.speaker and not (old.is_with_assistant or new.is_with_assistant):
        return 0
    # What has all the words of the question, but for one, is likely about a sibling: another pier.
    asked = set(question.terms)
    if len(asked) > 3 and asked <= old.terms and len(asked - new.terms) == 1:
        return 0
    return max([0, *(float(one @ other) for one in old.topics for other in new.topics)])
