"""Which sentences of a passage are worth showing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from memory.kinds import LASTING, Kind
from retrieval.facts import FactView
from retrieval.question import Question
from retrieval.ranking.sentences import USUAL_NEARNESS, Sentences

IDLE = 0.2  # what a sentence loses for stating nothing
LONGEST_FILLER = 80


@dataclass(frozen=True)
class Merit:
    """How well one fact matches: its share of the question's rare words, and its topic."""

    question: Question
    rarity: Mapping[str, float]
    sentences: Sentences

    def __call__(self, fact: FactView) -> float:
        held = sum(rarity for term, rarity in self.rarity.items() if term in fact.terms)
        share = held / (sum(self.rarity.values()) or 1)
        is_idle = fact.kind in (Kind.CHATTER, Kind.REQUEST)
        return share + (self.sentences.nearness_of(fact.pk) or USUAL_NEARNESS) - IDLE * is_idle


def excerpt_of(
    facts: Sequence[FactView], merits: Mapping[int, float], moment: datetime, room: int
) -> tuple[FactView, list[FactView]]:
    """The best fact, and the facts of its status around it, while there is room on either side."""
    best = max(facts, key=lambda fact: (merits[fact.pk], len(fact.text)))
    facts = [fact for fact in facts if fact.status_at(moment) == best.status_at(moment)]
    first = last = [fact.pk for fact in facts].index(best.pk)
    room -= len(best.heading) + len(best.text)
    while True:
        before = first, last
        if last + 1 < len(facts) and len(facts[last + 1].text) < room:
            last += 1
            room -= len(facts[last].text) + 1
        if first > 0 and len(facts[first - 1].text) < room:
            first -= 1
            room -= len(facts[first].text) + 1
        if (first, last) == before:
            return best, facts[first : last + 1]


def says_something(half: Sequence[FactView], beside: FactView) -> bool:
    """Not "Got it.", nor the advice that an assistant gives unasked on hearing a fact."""
    kinds = {fact.kind for fact in half}
    if kinds == {Kind.CHATTER}:
        return sum(len(fact.text) for fact in half) > LONGEST_FILLER
    is_advice = Kind.ADVICE in kinds and kinds <= {Kind.ADVICE, Kind.CHATTER, Kind.REQUEST}
    return not (is_advice and beside.kind in LASTING)
