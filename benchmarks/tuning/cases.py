"""A labelled question, put to its memory, and how a reply to it is scored."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from benchmarks.tuning.data_sets import Corpus, Labelled
from benchmarks.tuning.memory import Asked, Memory
from benchmarks.tuning.models import Models
from retrieval.ranking.hits import Hit

FOLDS = 5


@dataclass(frozen=True)
class Case:
    data_set: str
    fold: int  # the same for all of a history's questions
    labels: Labelled
    asked: Asked

    def holds(self, hit: Hit, facts: Iterable[int]) -> bool:
        shown = hit.excerpt if self.labels.by_turn else hit.shown
        return not {fact.pk for fact in shown}.isdisjoint(facts)

    def is_answered(self, hits: Sequence[Hit]) -> bool:
        return any(self.holds(hit, answer) for hit in hits for answer in self.labels.answers)

    def figures(self, hits: Sequence[Hit]) -> dict[str, float]:
        labels = self.labels
        figures = {"first": self.is_answered(hits[:1]), "in 3": self.is_answered(hits[:3])}
        if labels.needs_all:
            found = [any(self.holds(hit, each) for hit in hits[:10]) for each in labels.answers]
            figures["recall@10"] = np.mean(found)
        if labels.outdated and labels.by_turn:
            old = (self.holds(hit, labels.outdated) for hit in hits if self.is_answered([hit]))
            figures["update leads"] = not next(old, True)
        elif labels.outdated:
            is_old = any(self.holds(hit, labels.outdated) for hit in hits[:1])
            figures["outdated first"] = is_old and not figures["first"]
        return figures


def cases_of(corpora: Sequence[Corpus], models: Models) -> Iterator[Case]:
    for number, corpus in enumerate(corpora):
        memory = Memory(corpus.passages, models, is_lazy=len(corpus.questions) == 1)
        for place, labels in enumerate(corpus.questions):
            asked = memory.ask(labels.query, labels.asked_at)
            yield Case(
                corpus.data_set,
                (place if corpus.data_set == "manual" else number) % FOLDS,
                labels,
                asked,
            )


def summary(scored: Iterable[tuple[str, Mapping[str, float]]]) -> str:
    """For each data set, the mean of each figure, out of 100."""
    seen = defaultdict(lambda: defaultdict(list))
    for data_set, figures in scored:
        for name, value in figures.items():
            seen[data_set][name].append(value)
    return "".join(
        f"\n  {data_set}: "
        + ", ".join(f"{name} {100 * np.mean(own):.1f} of {len(own)}" for name, own in each.items())
        for data_set, each in seen.items()
    )
