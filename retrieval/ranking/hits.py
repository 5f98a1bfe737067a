"""Turns a ranked passage into what a caller reads: its best fact, with the facts around it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from memory.models import Form, Status
from retrieval.facts import FactView
from retrieval.index.terms import terms_in, terms_of
from retrieval.ranking.scoring import Ranked

LONGEST_EXCERPT = 600
MIDDLING_SCORE = 6
GOOD_WORD_MATCH = 0.5  # as a share of the best
TIERS = {
    "lexical": ("words",),
    "semantic": ("meaning",),
    "context": ("neighbours", "reply"),
    "graph": ("graph",),
    "claim": ("claim",),
    "succession": ("succession",),
}


@dataclass(frozen=True)
class Hit:
    best: FactView
    excerpt: list[FactView]  # `best`, with its neighbours of the same status
    status: Status
    score: float
    signals: dict[str, float]
    section: str = field(default="", kw_only=True)  # of a briefing
    cosine: float | None = None
    measures: Mapping[str, float] = field(default_factory=dict)  # the signals, unweighted

    @property
    def relevance(self) -> float:
        """The score, squeezed into [0, 1)."""
        return round(max(self.score, 0) / (max(self.score, 0) + MIDDLING_SCORE), 3)

    @property
    def tier(self) -> str:
        """The route by which it was found."""
        if self.measures.get("words", 0) >= GOOD_WORD_MATCH and "graph" not in self.signals:
            return "lexical"
        return max(TIERS, key=lambda tier: sum(self.signals.get(s, 0) for s in TIERS[tier]))

    @property
    def content(self) -> str:
        joint = " " if all(fact.form == Form.SENTENCE for fact in self.excerpt) else "\n"
        text = joint.join(fact.text for fact in self.excerpt)
        return f"{self.best.heading}\n{text}" if self.best.heading else text

    @cached_property
    def terms(self) -> frozenset[str]:
        texts = (fact.text for fact in self.excerpt)
        return frozenset(terms_in(self.best.speaker, self.best.heading, *texts))

    def plus(self, signal: str, gain: float) -> "Hit":
        signals = self.signals | {signal: self.signals.get(signal, 0) + gain}
        return replace(self, score=self.score + gain, signals=signals)


def hit_of(
    entry: Ranked, facts: list[FactView], rarity: Mapping[str, float], moment: datetime
) -> Hit:
    """`facts` are those of the passage that the caller may see."""
    best = best_fact(facts, rarity)
    status = best.status_at(moment)
    excerpt = excerpt_around(best, [fact for fact in facts if fact.status_at(moment) == status])
    cosine = entry.candidate.cosine
    return Hit(best, excerpt, status, entry.score, entry.signals, cosine, entry.measures)


def best_fact(facts: list[FactView], rarity: Mapping[str, float]) -> FactView:
    """The fact with the most of the question's rare words; failing that, the one that says most."""

    def weight(fact: FactView) -> tuple[float, int]:
        return sum(rarity.get(term, 0) for term in set(terms_of(fact.text))), len(fact.text)

    return max(facts, key=weight) if len(facts) > 1 else facts[0]


def excerpt_around(best: FactView, facts: list[FactView]) -> list[FactView]:
    """Grows outwards from `best`, a fact at a time on each side, while there is room."""
    first = last = facts.index(best)
    room = LONGEST_EXCERPT - len(best.heading) - len(best.text)
    while True:
        before = first, last
        if last + 1 < len(facts) and len(facts[last + 1].text) < room:
            last += 1
            room -= len(facts[last].text) + 1
        if first > 0 and len(facts[first - 1].text) < room:
            first -= 1
            room -= len(facts[first].text) + 1
        if (first, last) == before:
            return facts[first : last + 1]
