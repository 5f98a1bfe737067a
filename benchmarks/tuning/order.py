"""Fits what the reader and recency add to the leading hits' scores."""

from collections.abc import Sequence

import numpy as np

from benchmarks.tuning.cases import Case, summary
from benchmarks.tuning.data_sets import LATER
from benchmarks.tuning.fitting import Choice, fit_softmax
from benchmarks.tuning.models import Models
from retrieval.ranking import reading, recency
from retrieval.ranking.hits import Hit


def tune(cases: Sequence[Case], models: Models) -> None:
    ranked = [case.asked.hits(10) for case in cases]
    questions = [case.asked.question for case in cases]
    read = [reading.reread(*pair, models, LATER) for pair in zip(questions, ranked, strict=True)]
    choices = [_choice(case, hits) for case, hits in zip(cases, read, strict=True) if hits]
    first, *others = fit_softmax(choices)
    weights = (np.array(others) / first).round(2).tolist()
    print(dict(zip(["reader", *recency.WEIGHTS], weights, strict=True)))
    for label, replies in (
        ("ranked", ranked),
        ("read", read),
        ("latest first, unread", map(recency.latest_first, questions, ranked)),
        ("read, and latest first", map(recency.latest_first, questions, read)),
    ):
        pairs = zip(cases, replies, strict=True)
        print(label, summary((case.data_set, case.figures(hits)) for case, hits in pairs))


def _choice(case: Case, hits: list[Hit]) -> Choice:
    hits, labels = recency.contenders(hits), case.labels
    logits = [max(hit.measures.get("reader", reading.LOWEST), reading.LOWEST) for hit in hits]
    later = recency.measure(case.asked.question, hits).values()
    table = np.array([[hit.first_score for hit in hits], logits, *later]).T
    right = np.array([case.is_answered([hit]) for hit in hits])
    if labels.by_turn:
        right &= [not case.holds(hit, labels.outdated) for hit in hits]
    return Choice(case.data_set, table, [right] if right.any() else [])
