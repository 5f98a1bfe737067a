"""Fits `evidence` on questions that a memory can answer, and on some that it cannot."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from benchmarks.tuning.cases import FOLDS, Case, summary
from benchmarks.tuning.data_sets import Corpus
from benchmarks.tuning.fitting import fit_logistic, shares
from retrieval.ranking import evidence
from retrieval.ranking.hits import Hit

Reply = tuple[Case, list[Hit]]


def with_borrowed_questions(corpora: Sequence[Corpus]) -> list[Corpus]:
    """A conversation between people is also asked some of another's, with its own names put in."""
    grown = []
    for corpus, other in zip(corpora, [*corpora[-1:], *corpora], strict=False):
        borrowed = []
        for labels in other.questions[::4] if "assistant" not in _speakers(corpus) else ():
            query = labels.query
            for theirs, ours in zip(_speakers(other), _speakers(corpus), strict=False):
                query = query.replace(theirs, ours)
            borrowed.append(replace(labels, query=query, answers=[]))
        grown.append(replace(corpus, questions=corpus.questions + borrowed))
    return grown


def tune(replies: Sequence[Reply]) -> None:
    cases = [case for case, _ in replies]
    seen = [
        evidence.clues(case.asked.question, hits, case.asked.pool.words.rarity)
        for case, hits in replies
    ]
    right = np.array([case.is_answered(hits[: evidence.LEADING]) for case, hits in replies])
    # The public benchmarks label only some of the turns that answer, so no miss there is sure.
    truth = right | [case.labels.by_turn and bool(case.labels.answers) for case in cases]
    folds = np.array([case.fold for case in cases])
    thresholds = {"WITH_READER": evidence.THRESHOLD, "WITHOUT_READER": evidence.UNREAD_THRESHOLD}
    for label, threshold in thresholds.items():
        names = list(getattr(evidence, label))
        usable = np.array([clues.keys() >= {*names} for clues in seen])
        table = np.array([[clues.get(name, 0) for name in names] for clues in seen])
        *others, whole = (
            _fit(cases, table, truth, usable & (folds != n)) for n in range(FOLDS + 1)
        )
        print(label, "=", dict(zip(names, whole.round(2).tolist(), strict=True)))
        found = usable & ((table * np.array(others)[folds]).sum(axis=1) > threshold)
        print("cross-validated:", summary(map(_figures, cases, found, right)))


def _fit(
    cases: Sequence[Case], table: np.ndarray, right: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    share = shares([cases[row].data_set for row in np.flatnonzero(rows)])
    return fit_logistic(table[rows], right[rows], share)


def _figures(case: Case, is_found: bool, is_right: bool) -> tuple[str, dict[str, bool]]:
    figures = {"found": is_found} if case.labels.answers else {"declined": not is_found}
    if is_found:
        figures["right when found"] = is_right
    if is_right:
        figures["found when right"] = is_found
    return case.data_set, figures


def _speakers(corpus: Corpus) -> list[str]:
    return sorted({passage.first.speaker for passage in corpus.passages})
