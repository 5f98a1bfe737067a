"""Fits ranking's weights: the softmax over a question's candidates should fall on its evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import mean

import numpy as np

from benchmarks.corpora import Question
from benchmarks.tuning.memory import Asked
from retrieval.ranking import reranking
from retrieval.ranking.hits import Hit
from retrieval.ranking.scoring import WEIGHTS
from retrieval.ranking.selection import latest_first
from retrieval.ranking.signals import measure

FOLDS = 5
SHRINKAGE = 0.002
# A conversation that is asked one question would otherwise count for next to nothing.
LONE_QUESTION = 3


@dataclass
class Case:
    data_set: str
    conversation: int
    asked: Asked
    question: Question
    weight: float

    @cached_property
    def measures(self) -> dict[str, np.ndarray]:
        return measure(self.asked.question, self.asked.pool)[0]

    @cached_property
    def is_evidence(self) -> np.ndarray:
        passages = (self.asked.passages[c.passage_id] for c in self.asked.pool.candidates)
        return np.array([passage.first.source_id in self.question.evidence for passage in passages])

    def sources(self, hits: list[Hit], *, by_recency: bool = True) -> list[str]:
        if by_recency:
            hits = latest_first(self.asked.question, hits[:10], self.asked.pool.words.rarity)
        return [hit.best.source_id for hit in hits]

    def recall(self, hits: list[Hit]) -> tuple[float, float]:
        """The share of the evidence in the first five, and in the first ten."""
        sources, evidence = self.sources(hits), self.question.evidence
        return tuple(len(evidence & {*sources[:n]}) / len(evidence) for n in (5, 10))


def fit(cases: Sequence[Case], names: Sequence[str]) -> dict[str, float]:
    """Newton's method, damped; the loss is convex."""
    cases = [case for case in cases if case.is_evidence.any()]
    table = np.concatenate([np.array([case.measures[n] for n in names]).T for case in cases])
    target = np.concatenate([case.is_evidence / case.is_evidence.sum() for case in cases])
    sizes = [len(case.is_evidence) for case in cases]
    starts, owner = np.cumsum([0, *sizes[:-1]]), np.repeat(range(len(cases)), sizes)
    share = np.array([case.weight for case in cases])[owner] / sum(c.weight for c in cases)
    shrink = np.diag(2 * SHRINKAGE * np.maximum(table.std(axis=0), 0.25) ** 2)
    weights = np.array([WEIGHTS[name] for name in names])
    for _ in range(12):
        odds = np.exp(table @ weights)
        chance = odds / np.add.reduceat(odds, starts)[owner]
        centred = table - np.add.reduceat(table * chance[:, None], starts)[owner]
        slope = table.T @ (share * (chance - target)) + shrink @ weights
        step = np.linalg.solve((centred.T * (share * chance)) @ centred + shrink, slope)
        weights -= step / max(np.abs(step).max(), 1)
        if np.abs(step).max() < 0.01:
            break
    return dict(zip(names, weights.round(2).tolist(), strict=True))


def cross_validate(cases: Sequence[Case], names: Sequence[str]) -> str:
    """Each conversation is scored with weights that were fitted without it."""
    folds = [
        fit([case for case in cases if case.conversation % FOLDS != fold], names)
        for fold in range(FOLDS)
    ]
    weights = [folds[case.conversation % FOLDS] for case in cases]
    recalls = [c.recall(c.asked.hits(10, own)) for c, own in zip(cases, weights, strict=True)]
    losses = [_loss(c, own) for c, own in zip(cases, weights, strict=True) if c.is_evidence.any()]
    return f"{summary(cases, recalls)}  loss {mean(losses):.3f}"


def try_recency(cases: Sequence[Case]) -> None:
    updates = [case for case in cases if case.question.update]
    for is_on in (False, True) if updates else ():
        wins = [
            case.question.puts_update_first(case.sources(case.asked.hits(10), by_recency=is_on))
            for case in updates
        ]
        print(f"recency {is_on}: the update leads for {sum(wins)} of {len(wins)} questions")


def try_reranking(cases: Sequence[Case], blends: Sequence[tuple[float, float]]) -> None:
    model, recalls = reranking.reranker.get(), {blend: [] for blend in blends}
    for case in cases:
        hits = case.asked.hits(reranking.DEPTH)
        logits = reranking.opinions(model, case.asked.question, hits)
        for blend in blends:
            recalls[blend].append(case.recall(reranking.blended(hits, logits, blend)))
    for blend in blends:
        print(f"{len(cases)} questions, reranked at {blend}", summary(cases, recalls[blend]))


def summary(cases: Sequence[Case], recalls: Sequence[tuple[float, float]]) -> str:
    by_set = {case.data_set: [] for case in cases}
    for case, recall in zip(cases, recalls, strict=True):
        by_set[case.data_set].append(recall)
    means = {name: 100 * np.mean(own, axis=0) for name, own in by_set.items()}
    return "  ".join(f"{name} @5 {five:.1f} @10 {ten:.1f}" for name, (five, ten) in means.items())


def _loss(case: Case, weights: Mapping[str, float]) -> float:
    scores = sum(case.measures[name] * weight for name, weight in weights.items())
    return float(np.log(np.exp(scores).sum()) - scores[case.is_evidence].mean())
