"""The standing rules that bear on a task: "add zod" touches "always use pnpm"."""

from collections import Counter
from collections.abc import Sequence
from math import inf

import numpy as np

from retrieval.briefing.candidates import topics_of, unit_rows
from retrieval.briefing.choice import Entry
from retrieval.index.terms import terms_of

# Nearness is the cosine of two topics, with a little more for a word that few rules share.
MIN_NEARNESS, NEAR_THE_BEST, SHARED_WORD = 0.3, 0.2, 0.15


def touched(
    rules: Sequence[Entry], task: str, topics: Sequence[bytes]
) -> list[tuple[Entry, float]]:
    """Each with its nearness, the nearest first. `topics` are those of the task's sentences."""
    rules = [rule for rule in rules if rule.said.topic]
    if not rules or not topics:
        return []
    cosines = (topics_of([rule.said for rule in rules]) @ unit_rows(topics).T).max(axis=1)
    asked = set(terms_of(task))
    shared = [asked.intersection(terms_of(rule.said.text)) for rule in rules]
    counts = Counter(term for terms in shared for term in terms)
    nearness = cosines + [
        SHARED_WORD / min(map(counts.__getitem__, own), default=inf) for own in shared
    ]
    least = max(MIN_NEARNESS, nearness.max() - NEAR_THE_BEST)
    nearest_first = np.argsort(-nearness, kind="stable")
    return [(rules[at], float(nearness[at])) for at in nearest_first if nearness[at] >= least]
