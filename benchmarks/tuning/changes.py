"""Fits the weights that turn the judge's opinion of a pair into the chance of a change.

    python -m benchmarks.tuning.changes [--write]

It uses the files that the networks were not trained on, since they are too sure of the others.
The figures are cross-validated: each part of the data is scored by weights fitted on the rest.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np

from benchmarks.training import examples
from benchmarks.training.examples import KEEPS, PART, REPLACES, SAME, Group, History, Said
from benchmarks.tuning.fitting import fit_logistic
from extraction.changes import judging, weighing
from extraction.changes.classifying import MIN_LASTING, MIN_NEWS, tags_of
from extraction.changes.pairing import MAX_PAIRS
from extraction.changes.topics import Scope, Topic
from extraction.changes.weighing import Compared, Tagged, are_comparable
from extraction.learned.inputs import Turn
from memory.kinds import LASTING
from memory.models import Judgement
from retrieval import explanations

FOLDS = 5
TRUTHS = {REPLACES: "outdated", PART: "partly outdated", KEEPS: "still true"}


@dataclass
class Case:
    """A history, or one statement with one later sentence."""

    source: str
    fold: int
    pairs: list[Compared]
    labels: list[int | None]  # of the pairs
    truth: dict[int, int]  # by lasting sentence


def compared(turns: Sequence[Turn], said: Sequence[Said], threads: Sequence[int]) -> list[Compared]:
    """As the jobs would tag, pair and judge these turns. A sentence's id is its place in `said`.

    A note has a thread of its own, with a number below zero.
    """
    tagged, topics = [], []
    for position, (turn, thread) in enumerate(zip(turns, threads, strict=True)):
        said_at = datetime.fromtimestamp(position, UTC)
        text = "\n".join(turn.sentences)
        explains = turn.is_assistant and explanations.explains(text)
        for tag in tags_of(turn):
            at = len(tagged)
            in_explanation = explains and not explanations.greets(said[at].sentence.text, text)
            place = thread, position, said_at, turn.is_assistant, in_explanation, thread >= 0
            tagged.append(Tagged(at, said[at].sentence, tag.kind, tag.confidence, *place))
            if tag.news >= MIN_NEWS:
                topics.append(Topic(at, tag.topic, tag.lasting >= MIN_LASTING, said_at))
    near, pairs, made = Scope(topics).near(range(len(said))), [], Counter[int]()
    for (first, second), nearness in sorted(near.items(), key=lambda each: -each[1].cosine):
        earlier, later = tagged[first], tagged[second]
        is_in_order = earlier.position < later.position
        if is_in_order and are_comparable(earlier, later) and made[second] < MAX_PAIRS:
            made[second] += 1
            pairs.append(judging.compare(earlier, later, nearness))
    return pairs


def of_history(source: str, history: History, fold: int) -> Case:
    said, relations = history.said, examples.relations_in(history)
    threads = [~at if m.role == "note" else m.conversation for at, m in enumerate(history.messages)]
    pairs = compared([message.turn for message in history.messages], said, threads)
    changed = examples.changed_in(history)
    labels = []
    for pair in pairs:
        earlier = said[pair.earlier.id]
        # Not every later sign of a change is labelled, so such a pair may well be one.
        unlabelled = None if earlier in changed and pair.score > 0.5 else KEEPS
        labels.append(relations.get((earlier, said[pair.later.id]), unlabelled))
    truth = {at: changed.get(each, KEEPS) for at, each in enumerate(said) if each.kind in LASTING}
    return Case(source, fold, pairs, labels, truth)


def of_group(group: Group, fold: int) -> Iterator[Case]:
    for later in group.later:
        both, how = [group.earlier, later], later.relations[group.earlier]
        turns = [Turn([each.sentence.text], before=each.sentence.before) for each in both]
        pairs = compared(turns, both, [-1, -2])
        yield Case("pairs", fold, pairs, [how] * len(pairs), {0: KEEPS if how == SAME else how})


def fit(cases: Sequence[Case]) -> dict[str, float]:
    rows = [
        (signals, label in (PART, REPLACES))
        for case in cases
        for pair, signals, label in zip(
            case.pairs, weighing.signals(case.pairs), case.labels, strict=True
        )
        if label is not None and pair.is_weighed
    ]
    table = np.array([[*signals.values()] for signals, _ in rows], float)
    truth = np.array([is_change for _, is_change in rows])
    weights = fit_logistic(table, truth, np.full(len(rows), 1 / len(rows)))
    return dict(zip(rows[0][0], weights.round(2).tolist(), strict=True))


def outcomes(case: Case, weights: dict[str, float]) -> Iterator[tuple[str, int, str]]:
    """For each lasting sentence: its source, what is true of it, and what the memory would say."""
    told = {
        (pair.earlier.id, judging.outcome_of(pair, chance))
        for pair, chance in zip(case.pairs, weighing.chances(case.pairs, weights), strict=True)
    }
    for at, truth in case.truth.items():
        yield case.source, truth, next((o for o in Judgement.Outcome if (at, o) in told), "")


def report(cases: Sequence[Case]) -> None:
    seen = Counter[tuple[str, int, str]]()
    for fold in range(FOLDS):
        weights = fit([case for case in cases if case.fold != fold])
        seen.update(o for case in cases if case.fold == fold for o in outcomes(case, weights))
    for source in ("histories", "discussions", "pairs"):
        for truth, name in TRUTHS.items():
            total = sum(count for own, count in seen.items() if own[:2] == (source, truth))
            if not total:
                continue
            past, maybe = (100 * seen[source, truth, o] / total for o in ("replaces", "maybe"))
            print(f"In {source}, of {total} that are {name}: {past:.1f}% past, {maybe:.1f}% maybe.")


def held_out_cases() -> list[Case]:
    """Neighbours share a fold, as they share a file and so a style."""
    held_out = examples.read(held_out=True)
    talk = {"histories": held_out.histories, "discussions": examples.discussions()}
    cases = [
        of_history(source, history, at * FOLDS // len(histories))
        for source, histories in talk.items()
        for at, history in enumerate(histories)
    ]
    for at, group in enumerate(held_out.groups):
        cases += of_group(group, at * FOLDS // len(held_out.groups))
    return cases


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--write", action="store_true", help="Replace the weights in the package.")
    options, cases = parser.parse_args(), held_out_cases()
    report(cases)
    weights = json.dumps(fit(cases), indent=2)
    print(weights)
    if options.write:
        weighing.WEIGHTS.write_text(f"{weights}\n")


if __name__ == "__main__":
    main()
