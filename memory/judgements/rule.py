"""What judgements do to a fact: a pure function of them, whatever order they came in."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from memory.models import Judgement

Authority, Outcome = Judgement.Authority, Judgement.Outcome


@dataclass(frozen=True, slots=True, kw_only=True)
class Rival:
    """A later fact, with the judgement that stands on it."""

    fact: int
    name: str  # Breaks ties the same way in any order of arrival.
    said_at: datetime
    outcome: str
    authority: int
    score: float
    is_trusted: bool  # at least as much as the earlier fact
    shares_a_slot: bool = False
    was_ever_true: bool = True
    is_retracted: bool = False

    @property
    def counts(self) -> bool:
        """Where two facts share a slot, its timeline knows better than a model."""
        return self.was_ever_true and (self.authority >= Authority.AGENT or not self.shares_a_slot)


class Effect(NamedTuple):
    successor: Rival | None
    possible_successor: Rival | None


def effect_of(rivals: Iterable[Rival]) -> Effect:
    """The first sure rival ends the fact. Of the others, the likeliest may have replaced it."""
    opposed = [rival for rival in rivals if rival.counts and rival.outcome != Outcome.KEEPS]
    sure = [r for r in opposed if r.outcome == Outcome.REPLACES and r.is_trusted]
    possible = [rival for rival in opposed if not rival.is_retracted]
    return Effect(
        min(sure, key=lambda r: (r.said_at, -r.authority, -r.score, r.name), default=None),
        max(possible, key=lambda r: (r.score, r.said_at, r.name), default=None),
    )
