"""The standing rules that bear on a task: "add zod" touches "always use pnpm"."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from memory.topics import unit_rows
from retrieval.briefing.candidates import Candidate, topics_of
from retrieval.briefing.entries import Entry
from retrieval.briefing.fields import fields_of, is_in, names_its_installer
from retrieval.ranking.reading import Reader

# Of the log odds that a rule bears on a task. `benchmarks.tuning.rules` fits them.
WEIGHTS = {
    "bias": -2.73,
    "topic": 5.14,
    "field": 2.03,
    "occasion": 3.36,
    "reader": 0.45,
    "rules": -0.87,
}
INSTALLER = 3.0  # set by hand, since the histories have too few such rules
# A rule that is shown in vain costs a line, and one that is missed may cost the task.
MIN_CHANCE, NEAR_THE_BEST = 0.18, 1.0
SHORTLIST = 8  # Only these are looked at closely, unless more are asked for.
HOPE = 3.5  # The reader hardly ever gives a rule a higher logit.
MANY_RULES = 16
USUAL_OCCASION = 0.2  # for a rule that has no vector

# For each rule, by its fact: how like the task is to the talk in which the rule was given.
Occasions = Callable[[Sequence[Candidate]], Mapping[int, float]]


@dataclass(frozen=True)
class Task:
    sentences: Sequence[str]
    topics: Sequence[bytes]  # one for each


def touched(
    measured: Mapping[Entry, Mapping[str, float]],
    read: Callable[[Entry], float],
    weights: Mapping[str, float] = WEIGHTS,
) -> list[tuple[Entry, float]]:
    """Each with its chance, the likeliest first. Only those that might be shown are read."""
    weights = {**weights, "installer": INSTALLER}
    unread = {rule: sum(weights[s] * own[s] for s in own) for rule, own in measured.items()}
    odds, least = {}, math.log(MIN_CHANCE / (1 - MIN_CHANCE))
    for rule in sorted(unread, key=lambda rule: -unread[rule]):
        if unread[rule] + weights["reader"] * HOPE < least:
            break
        odds[rule] = unread[rule] + weights["reader"] * read(rule)
        least = max(least, odds[rule] - NEAR_THE_BEST)
    chances = [(rule, 1 / (1 + math.exp(-own))) for rule, own in odds.items() if own >= least]
    return sorted(chances, key=lambda pair: -pair[1])


def logit(reader: Reader, task: Task, rule: Entry) -> float:
    """The reader's opinion of the rule, as an answer to the task's nearest sentence."""
    nearest = int((topics_of([rule.said]) @ unit_rows(task.topics).T).argmax())
    return reader.read(task.sentences[nearest], [(rule.said.speaker, [rule.said.text])])[0]


def measure(
    rules: Sequence[Entry], task: Task, occasions: Occasions, budget: int = 0
) -> dict[Entry, dict[str, float]]:
    """Every signal but the reader's, for those that are nearest by topic and field of work."""
    if not (rules := [rule for rule in rules if rule.said.topic]):
        return {}
    cosines = (topics_of([rule.said for rule in rules]) @ unit_rows(task.topics).T).max(axis=1)
    fields = fields_of("\n".join(task.sentences))
    in_field = np.array([is_in(rule.said.text, fields) for rule in rules])
    rough = WEIGHTS["topic"] * cosines + WEIGHTS["field"] * in_field
    nearest = np.argsort(-rough, kind="stable")[: max(SHORTLIST, budget)]
    alike = occasions([rules[at].said for at in nearest])
    measured = {}
    for at in nearest:
        said = rules[at].said
        measured[rules[at]] = {
            "bias": 1.0,
            "topic": float(cosines[at]),
            "field": float(in_field[at]),
            "installer": float(names_its_installer(said.text, fields)),
            "occasion": alike.get(said.pk, USUAL_OCCASION),
            "rules": math.log(min(len(rules), MANY_RULES)),
        }
    return measured
