"""Compares weights for the reranker, which needs the `models` extra."""

from collections.abc import Sequence
from itertools import product

from benchmarks.tuning.cases import Case, summary
from benchmarks.tuning.models import Models
from retrieval.ranking import reranking
from retrieval.ranking.hits import Hit

OWN, THREAD = (0, 0.08, 0.17, 0.3), (0, 0.1, 0.2, 0.28)
APART = 2  # The model is slow, so only every other question is asked.


def tune(replies: Sequence[tuple[Case, list[Hit]]], models: Models) -> None:
    answerable = [(case, hits) for case, hits in replies if case.labels.answers]
    asked = [
        (case, hits, reranking.opinions(models, case.asked.question, hits))
        for case, hits in answerable[::APART]
    ]
    for weights in product(OWN, THREAD):
        scored = (
            (case.data_set, case.figures(reranking.blended(hits, logits, weights)))
            for case, hits, logits in asked
        )
        print(weights, summary(scored))
