"""Of two hits that answer alike, the later leads, or the earlier if that is asked for.

Not every change is read or judged as one.
"""

from collections.abc import Sequence

import numpy as np

from retrieval.question import Question
from retrieval.ranking.bm25 import Scores
from retrieval.ranking.hits import Hit
from retrieval.ranking.reading import WITHIN
from retrieval.ranking.selection import best_first

DEPTH = 6
# Fitted by benchmarks/tuning.
WEIGHTS = {"updates": 4.0, "is_updated": -2.1, "precedes": 3.7}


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
    newer, older = (likeness.T * standing).max(axis=1), (likeness * standing).max(axis=1)
    # "What did I pay?" may mean the last time, or the one time that is remembered best.
    wants_later = 0 if question.wants_earlier else 0.5 if question.about_the_past else 1
    return {
        "updates": newer * wants_later,
        "is_updated": older * wants_later,
        "precedes": older * question.wants_earlier,
    }


def _likeness(question: Question, old: Hit, new: Hit) -> float:
    """How near their topics are, if the one can update the other at all."""
    before, after = old.best, new.best
    if question.periods:
        return 0
    if not question.wants_earlier and (question.looks_back or new.status == "past"):
        return 0
    if after.t_ref <= before.t_ref or after.trust < before.trust:
        return 0
    if after.speaker != before.speaker and not (old.is_with_assistant or new.is_with_assistant):
        return 0
    # What has all the words of the question, but for one, is likely about a sibling: another pier.
    asked = set(question.terms)
    if len(asked) > 3 and asked <= old.terms and len(asked - new.terms) == 1:
        return 0
    cosines = (float(one @ other) for one in old.topics for other in new.topics)
    return max(max(cosines, default=0), 0)
