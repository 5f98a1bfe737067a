"""Fits ranking's weights: the softmax over a question's candidates should fall on its answers."""

from collections.abc import Sequence

import numpy as np

from benchmarks.tuning.cases import FOLDS, Case, summary
from benchmarks.tuning.fitting import Choice, fit_softmax, loss_of, shares
from retrieval.ranking.scoring import WEIGHTS
from retrieval.ranking.sentences import Sentences
from retrieval.ranking.signals import measure
from retrieval.ranking.threads import Threads


def choice_of(case: Case) -> Choice:
    """An outdated answer is neither right nor wrong here: later steps put it behind its update."""
    question, pool, labels = case.asked.question, case.asked.pool, case.labels
    threads = Threads(pool.candidates)
    sentences = Sentences([candidate.sentences for candidate in pool.candidates], question.topic)
    measures, _ = measure(question, pool, threads, sentences)

    def holding(facts: frozenset[int]) -> np.ndarray:
        return np.array([not facts.isdisjoint(each.fact_ids) for each in pool.candidates])

    def with_exchange(own: np.ndarray) -> np.ndarray:
        return own | (threads.across(own * 1.0) > 0)

    wanted, kept = list(map(holding, labels.answers)), np.ones(len(pool.candidates), bool)
    if not labels.by_turn:
        anywhere = with_exchange(own := np.any(wanted, axis=0))
        kept = anywhere | ~with_exchange(holding(labels.outdated))
        each = [*wanted, *map(with_exchange, wanted)]
        wanted = each if labels.needs_all else [own, anywhere, anywhere]
    table = np.array([measures[name] for name in WEIGHTS]).T[kept]
    return Choice(case.data_set, table, [mask[kept] for mask in wanted if mask.any()])


def tune(cases: Sequence[Case], *, ablate: bool) -> None:
    cases = [case for case in cases if case.labels.answers]
    choices = list(map(choice_of, cases))
    fitted = fit_softmax(choices)
    print("WEIGHTS =", named(fitted))
    folds = _folds(cases, choices, fitted)
    scored = ((c.data_set, c.figures(c.asked.hits(10, named(folds[c.fold])))) for c in cases)
    print("cross-validated, before the reader:", summary(scored))
    print(f"loss {(whole := _loss(cases, choices, folds)):.3f}")
    for column, name in enumerate(WEIGHTS if ablate else ()):
        fewer = [Choice(c.data_set, np.delete(c.table, column, 1), c.wanted) for c in choices]
        without = _folds(cases, fewer, np.delete(fitted, column))
        print(f"without {name}: {_loss(cases, fewer, without) - whole:+.3f}")


def named(weights: np.ndarray) -> dict[str, float]:
    return dict(zip(WEIGHTS, weights.round(2).tolist(), strict=True))


def _folds(cases: Sequence[Case], choices: Sequence[Choice], start: np.ndarray) -> list[np.ndarray]:
    pairs = list(zip(cases, choices, strict=True))
    return [fit_softmax([own for c, own in pairs if c.fold != n], start) for n in range(FOLDS)]


def _loss(cases: Sequence[Case], choices: Sequence[Choice], folds: list[np.ndarray]) -> float:
    pairs = [(case, own) for case, own in zip(cases, choices, strict=True) if own.wanted]
    losses = [loss_of(own, folds[case.fold]) for case, own in pairs]
    return float(shares([case.data_set for case, _ in pairs]) @ losses)
