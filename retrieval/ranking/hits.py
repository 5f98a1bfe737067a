"""Turns a ranked passage into what a caller reads: its best fact, with the facts around it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from memory.models import Form, Status
from memory.speakers import is_assistant
from retrieval.embedders import Vectors
from retrieval.facts import FactView
from retrieval.index.terms import terms_in, terms_of_file
from retrieval.ranking.candidates import Candidate
from retrieval.ranking.excerpts import excerpt_of, says_something
from retrieval.ranking.scoring import Ranked
from retrieval.ranking.sentences import Sentences

# In characters.
LONGEST_EXCERPT, LONGEST_SECTION, LONGEST_REPLY, LONGEST_ASK = 600, 1100, 450, 250
MIDDLING_SCORE = 6
GOOD_WORD_MATCH = 0.5  # as a share of the best
TIERS = {
    "lexical": ("words",),
    "semantic": ("meaning", "topic", "statement"),
    "context": ("neighbours", "reply", "fix", "answered"),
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
    exchange: "Hit | None" = None  # the reply to it, or the question that it answers
    # What those two are cut from, and how well each of their facts matches.
    turns: tuple[Sequence[FactView], Sequence[FactView]] = ((), ())
    merits: Mapping[int, float] = field(default_factory=dict)
    sentences: Sentences | None = None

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
        fact = self.best
        around = terms_in(fact.speaker, fact.heading) + terms_of_file(fact.source_id)
        return frozenset(around).union(*(each.terms for each in self.excerpt))

    @property
    def shown(self) -> list[FactView]:
        return self.excerpt + (self.exchange.excerpt if self.exchange else [])

    @property
    def is_with_assistant(self) -> bool:
        return any(is_assistant(turn[0].speaker) for turn in self.turns if turn)

    @property
    def first_score(self) -> float:
        """Without what only the leading hits can gain, so that it compares with any other's."""
        return self.score - self.signals.get("reader", 0) - self.signals.get("recency", 0)

    @cached_property
    def topics(self) -> list[Vectors]:
        """Of the best fact of each half, if the tagger gave it one."""
        if self.sentences is None:
            return []
        found = (self.sentences.topic_of(half.best.pk) for half in (self, self.exchange) if half)
        return [topic for topic in found if topic is not None]

    def cut(self, moment: datetime) -> "Hit":
        """With the best of each half of its exchange."""
        own, other = self.turns
        # A document's sentences have no topics by which to choose among them.
        room = LONGEST_SECTION if own[0].heading and not own[0].kind else LONGEST_EXCERPT
        best, excerpt = excerpt_of(own, self.merits, moment, room)
        exchange = None
        if other:
            is_reply = other[0].pk > best.pk
            half = excerpt_of(
                other, self.merits, moment, LONGEST_REPLY if is_reply else LONGEST_ASK
            )
            if says_something(half[1], best):
                exchange = Hit(*half, half[0].status_at(moment), self.score, {})
        status = best.status_at(moment)
        return replace(self, best=best, excerpt=excerpt, status=status, exchange=exchange)

    def plus(self, signal: str, gain: float) -> "Hit":
        signals = self.signals | {signal: self.signals.get(signal, 0) + gain}
        return replace(self, score=self.score + gain, signals=signals)


def hit_of(entry: Ranked, facts: Mapping[int, FactView], moment: datetime) -> Hit | None:
    """`facts` are those that the caller may see. A passage may be erased after it is ranked."""

    def visible(candidate: Candidate | None) -> list[FactView]:
        return [facts[pk] for pk in candidate.fact_ids if pk in facts] if candidate else []

    own, other = visible(entry.candidate), visible(entry.other_half)
    if not own:
        return None
    merits = {fact.pk: entry.merit(fact) for fact in own + other}
    cosine = entry.candidate.cosine
    blank = Hit(own[0], [], "current", entry.score, entry.signals, cosine, entry.measures)
    return replace(blank, turns=(own, other), merits=merits, sentences=entry.merit.sentences).cut(
        moment
    )
