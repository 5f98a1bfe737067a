"""How likely a pair is a change, from the judge's opinion and from all else that is known of it.

The judge reads two sentences alone. It cannot know that they are on one topic, that another
statement fits the news better, or that the next turn says the same. `weights.json` has a weight
for each such signal, which `python -m benchmarks.tuning.changes` fits.
"""

import json
import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

from extraction.changes import wording
from extraction.changes.topics import Nearness
from extraction.learned.inputs import Sentence
from extraction.learned.judge import Relation
from memory.kinds import LASTING, NEWS, Kind

WEIGHTS = Path(__file__).with_name("weights.json")
MIN_SCORE = 0.2  # Below this, the judge's word is final.
MIN_PLAIN = 0.6  # the tagger's confidence that a sentence of an explanation states a fact
MIN_NOT_MEANT = 0.95  # that the later is pasted or only for now, and so ends nothing
MAX_SITTING = timedelta(hours=12)  # A thread may go on for months.

Signals = dict[str, float]


@dataclass(frozen=True)
class Tagged:
    id: int
    sentence: Sentence
    kind: str
    confidence: float
    thread: int
    position: int
    said_at: datetime
    is_reply: bool
    is_in_explanation: bool
    is_in_chat: bool  # said in a conversation between a user and their assistant

    def turns_after(self, other: "Tagged") -> float:
        return self.position - other.position if self.thread == other.thread else math.inf

    def shares_sitting(self, other: "Tagged") -> bool:
        return self.thread == other.thread and abs(self.said_at - other.said_at) <= MAX_SITTING

    def chance_of(self, kinds: Collection[Kind]) -> float:
        return self.confidence * (self.kind in kinds)


@dataclass(frozen=True)
class Compared:
    earlier: Tagged
    later: Tagged
    nearness: Nearness
    relation: Relation
    without_context: Relation  # The news may lie in the sentence before, and not in this one.
    is_by_rule: bool = False  # The judge did not read it.

    @property
    def score(self) -> float:
        return self.relation.outdates

    @property
    def is_weighed(self) -> bool:
        is_meant = self.later.chance_of({Kind.PASTED, Kind.TEMPORARY}) < MIN_NOT_MEANT
        return self.score >= MIN_SCORE and is_meant and are_comparable(self.earlier, self.later)

    @property
    def partial(self) -> float:
        """The share of the score that is for "only some of it"."""
        return self.relation.replaces_part / max(self.score, 1e-9)


def are_comparable(earlier: Tagged, later: Tagged) -> bool:
    """An explanation is mostly general knowledge, which is nobody's news and does not go stale."""
    if earlier.is_in_explanation:
        return not later.is_in_explanation and earlier.chance_of(LASTING) >= MIN_PLAIN
    return not later.is_in_explanation or later.chance_of(NEWS) >= MIN_PLAIN


def chances(pairs: Sequence[Compared], weights: Mapping[str, float]) -> list[float]:
    """For each pair, the probability that the later outdates the earlier, or some of it."""
    logits = (sum(weights[name] * value for name, value in own.items()) for own in signals(pairs))
    return [
        1 / (1 + math.exp(-logit)) if pair.is_weighed else 0
        for pair, logit in zip(pairs, logits, strict=True)
    ]


@cache
def fitted_weights() -> Mapping[str, float]:
    weights: dict[str, float] = json.loads(WEIGHTS.read_text())
    return weights


def signals(pairs: Sequence[Compared]) -> Iterator[Signals]:
    against = defaultdict(list)
    for pair in pairs:
        against[pair.earlier.id].append(pair)
    for pair in pairs:
        others = against[pair.earlier.id]
        seconds = [other.score for other in others if abs(other.later.turns_after(pair.later)) == 1]
        yield {
            "base": 1,
            "judge": _logit(pair.score),
            "judge_without_context": _logit(pair.without_context.outdates),
            # The user's order, say, and the assistant's report of carrying it out.
            "seconded": _logit(max([0.5, *seconds])),
            "cosine": pair.nearness.cosine,
            "not_nearest": pair.nearness.behind > 0.001,
            # A reply that takes up what was just said seldom changes it.
            "answers_it": pair.later.is_reply and 0 < pair.later.turns_after(pair.earlier) <= 3,
            "earlier_is_reply": pair.earlier.is_reply,
            **_of_kinds(pair.earlier, pair.later),
            **_of_wording(pair.earlier, pair.later),
        }


def _of_kinds(earlier: Tagged, later: Tagged) -> Signals:
    return {
        "earlier_lasts": earlier.chance_of(LASTING),
        "earlier_is_open": earlier.chance_of({Kind.TASK, Kind.PLAN}),
        "later_is_done": later.chance_of({Kind.DONE}),
        "later_is_event": later.chance_of({Kind.EVENT}),
        "later_is_no_news": later.chance_of({*Kind} - NEWS - {Kind.REQUEST}),
        "same_kind": earlier.kind == later.kind,
    }


def _of_wording(earlier: Tagged, later: Tagged) -> Signals:
    first, second = earlier.sentence.text, later.sentence.text
    has_new_number = wording.differ_in_number(first, second)
    shows_change = (
        has_new_number
        or wording.marks_change(second)
        or later.kind in (Kind.DONE, Kind.DECISION)
        or earlier.kind == Kind.TASK  # Doing it needs no announcement.
    )
    return {
        # A change within one conversation is nearly always announced.
        "goes_on": later.shares_sitting(earlier) and not shows_change,
        "either_explains": earlier.is_in_explanation or later.is_in_explanation,
        "earlier_muses": wording.muses(first) and not has_new_number,
        "later_muses": wording.muses(second) and not has_new_number,
    }


def _logit(probability: float) -> float:
    bounded = min(max(probability, 0.001), 0.999)
    return math.log(bounded / (1 - bounded))
