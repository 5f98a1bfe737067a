"""python -m benchmarks.tuning.rules: fits which standing rules a task touches, and scores that.

The tagger and the reader were trained on most histories' tasks, so this uses only the others, and
scores each history with weights that were fitted without it.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from statistics import mean

import numpy as np

from benchmarks.training import examples
from benchmarks.tuning.briefing import Tagged, tagged
from benchmarks.tuning.fitting import fit_logistic
from extraction.learned.reader import Reader
from memory.kinds import RULES
from memoryproject.operations.recall.finding import topics_of
from memoryproject.operations.recall.rules import task_of
from retrieval.briefing import rules
from retrieval.briefing.candidates import Candidate
from retrieval.briefing.choice import standing
from retrieval.briefing.entries import Entry
from retrieval.briefing.occasions import AFTER, BEFORE
from retrieval.embedders import Vectors, embedder

FOLDS, RULES_AT_PROMPT = 5, 2
QUESTIONS_APART = 4  # Every fourth question stands for the prompts that are no tasks.


@dataclass(frozen=True)
class Prompt:
    fold: int
    is_task: bool
    measured: dict[Entry, dict[str, float]]
    logits: dict[Entry, float]
    right: set[Entry]


@cache
def _vector(text: str) -> Vectors:
    return embedder.get().embed_passages([text])[0]


def _occasions(case: Tagged, task: str, given: Sequence[Candidate]) -> dict[int, float]:
    turns = case.history.messages

    def around(at: int) -> Iterator[str]:
        near = turns[max(at - BEFORE, 0) : at + AFTER + 1]
        return (turn.text for turn in near if turn.conversation == turns[at].conversation)

    return {r.pk: float(max(_vector(t) @ _vector(task) for t in around(r.position))) for r in given}


def prompts_of(case: Tagged, fold: int, reader: Reader) -> Iterator[Prompt]:
    history, said = case.history, case.history.said
    given = standing([each for each in case.candidates if each.kind in RULES], case.now).entries
    for asked in history.requests + history.questions[::QUESTIONS_APART]:
        task = task_of(asked.text, topics_of)
        measured = rules.measure(given, task, partial(_occasions, case, asked.text))
        logits = {rule: rules.logit(reader, task, rule) for rule in measured}
        right = {rule for rule in measured if case.holds({*asked.answers}, said[rule.said.pk])}
        yield Prompt(fold, asked in history.requests, measured, logits, right)


def fit(prompts: Sequence[Prompt]) -> dict[str, float]:
    rows = [
        (own | {"reader": prompt.logits[rule]}, rule in prompt.right)
        for prompt in prompts
        for rule, own in prompt.measured.items()
    ]
    table = np.array([[own[name] for name in rules.WEIGHTS] for own, _ in rows])
    # The cosines are scaled up, so that the fit shrinks them no more than the rest.
    scale = np.array([5.0 if name in ("topic", "occasion") else 1.0 for name in rules.WEIGHTS])
    truth, share = np.array([is_right for _, is_right in rows]), np.full(len(rows), 1 / len(rows))
    weights = fit_logistic(table * scale, truth, share) * scale
    return dict(zip(rules.WEIGHTS, weights.round(2).tolist(), strict=True))


def score(prompts: Sequence[Prompt]) -> dict[str, float]:
    seen = defaultdict(list)
    for fold in range(FOLDS):
        weights = fit([prompt for prompt in prompts if prompt.fold != fold])
        for prompt in (each for each in prompts if each.fold == fold):
            given = rules.touched(prompt.measured, prompt.logits.get, weights)[:RULES_AT_PROMPT]
            right = [rule in prompt.right for rule, _ in given]
            if prompt.is_task:
                seen["tasks that bring their rule"].append(any(right))
                seen["rules brought that bear on the task"] += right
            else:
                seen["other questions that bring a wrong rule"].append(not all(right))
    return {name: round(100 * mean(hits), 1) for name, hits in seen.items()}


if __name__ == "__main__":
    cases, model = map(tagged, examples.read(held_out=True).histories), Reader()
    asked = [p for at, case in enumerate(cases) for p in prompts_of(case, at % FOLDS, model)]
    print("WEIGHTS =", fit(asked))
    for name, share in score(asked).items():
        print(f"{share:5}%  {name}")
