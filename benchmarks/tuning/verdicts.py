"""Fits `evidence` on questions that a memory can answer, and on some that it cannot."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from benchmarks.corpora import Corpus
from benchmarks.tuning.embeddings import Embeddings
from benchmarks.tuning.memory import Asked, Memory, Passage
from benchmarks.tuning.weights import FOLDS
from retrieval.ranking.evidence import LEADING, clues

SHRINKAGE = 0.0005
# Memories of a few turns are made from the large ones, and count for less.
SMALL_SIZES, SMALL_WEIGHT = (1, 2, 4, 10, 30), 0.3


@dataclass(frozen=True)
class Example:
    group: str
    conversation: int
    is_answerable: bool
    clues: dict[str, float] | None  # None if nothing was found
    weight: float = 1.0


def examples(
    name: str, loaded: Sequence[tuple[Corpus, list[Passage]]], embeddings: Embeddings | None
) -> Iterator[Example]:
    """Each memory is asked its own questions, and two others' as if about its own speakers."""
    chance = random.Random(0)
    for number, (corpus, passages) in enumerate(loaded):
        memory = Memory(passages, embeddings)
        for question in corpus.questions:
            yield Example(name, number, True, _clues(memory.ask(question.arguments)))
            answers = [p for p in passages if p.first.source_id in question.evidence]
            threads = {passage.first.thread for passage in answers}
            elsewhere = [p for p in passages if p.first.thread not in threads] or passages
            rest = chance.sample(elsewhere, min(chance.choice(SMALL_SIZES), len(elsewhere)))
            for few, is_answerable in ((answers + rest[1:], True), (rest, False)):
                small = Memory(sorted(few, key=lambda p: p.first.source_pk), embeddings)
                seen = _clues(small.ask(question.arguments))
                yield Example(f"{name}, small", number, is_answerable, seen, SMALL_WEIGHT)
        for step in (1, 2):
            other = loaded[(number + step) % len(loaded)][0]
            for question in other.questions:
                query = question.arguments["query"]
                for theirs, ours in zip(_speakers(other), _speakers(corpus), strict=False):
                    query = query.replace(theirs, ours)
                yield Example(name, number, False, _clues(memory.ask({"query": query})), 0.5)


def fit(cases: Sequence[Example], names: Sequence[str]) -> dict[str, float]:
    """Logistic regression, with the bias then set so that both mistakes are equally common."""
    seen = [case for case in cases if case.clues]
    table = np.array([[case.clues[name] for name in names] for case in seen])
    truth = np.array([case.is_answerable for case in seen])
    share = np.array([case.weight for case in seen]) / sum(case.weight for case in seen)
    shrink = np.diag([SHRINKAGE * (name != "bias") for name in names])
    weights = np.zeros(len(names))
    for _ in range(10):
        chance = 1 / (1 + np.exp(-table @ weights))
        slope = table.T @ (share * (chance - truth)) + shrink @ weights
        weights -= np.linalg.solve(
            (table.T * (share * chance * (1 - chance))) @ table + shrink, slope
        )
    logits, large = table @ weights, np.array([case.weight != SMALL_WEIGHT for case in seen])
    yes, no = logits[truth & large], logits[~truth & large]
    cuts = np.linspace(-1, 1, 101)
    weights[names.index("bias")] -= min(
        cuts, key=lambda t: abs((yes > t).mean() - (no <= t).mean())
    )
    return dict(zip(names, weights.round(2).tolist(), strict=True))


def cross_validate(cases: Sequence[Example], names: Sequence[str]) -> str:
    """For each group: how many answerable questions are `found`, and how many others are not."""
    folds = [fit([c for c in cases if c.conversation % FOLDS != n], names) for n in range(FOLDS)]
    right = {case.group: {True: [], False: []} for case in cases}
    for case in cases:
        weights = folds[case.conversation % FOLDS]
        found = bool(case.clues) and sum(case.clues[n] * weights[n] for n in names) > 0
        right[case.group][case.is_answerable].append(found == case.is_answerable)
    return "  ".join(
        f"{group} {100 * np.mean(own[True]):.1f}/{100 * np.mean(own[False]):.1f}"
        for group, own in right.items()
    )


def _clues(asked: Asked) -> dict[str, float] | None:
    hits = asked.hits(LEADING)
    return clues(asked.question, hits, asked.pool.words.rarity) if hits else None


def _speakers(corpus: Corpus) -> list[str]:
    return sorted({turn["speaker"] for turn in corpus.turns})
