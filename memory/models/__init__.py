"""A memory's tables. `base.py` has the two kinds of row that most of them are."""

from memory.models.agents import Agent, Observation, Thread
from memory.models.base import Clock, Ledger, Tombstone, believed_at
from memory.models.claims import Claim, ClaimVersion, Misreading, Proposal, Verdict
from memory.models.corrections import (
    EndDate,
    Reinstatement,
    end_dates,
    reinstated_since,
    standing_invalidations,
)
from memory.models.entities import Alias, Entity, Merge
from memory.models.episodes import Episode, Move, Source
from memory.models.facts import (
    Fact,
    FactType,
    FactVersion,
    Form,
    Invalidation,
    Occurrence,
    Status,
    status_at,
)
from memory.models.folds import Fold
from memory.models.graph import Clustering, Mention, Triple
from memory.models.judgements import Classification, Judgement
from memory.models.lifecycle import Decay, Mark, Ruling
from memory.models.receipts import Receipt
from memory.models.repositories import KnownCheckout, Repository

__all__ = [
    "Agent",
    "Alias",
    "Claim",
    "ClaimVersion",
    "Classification",
    "Clock",
    "Clustering",
    "Decay",
    "EndDate",
    "Entity",
    "Episode",
    "Fact",
    "FactType",
    "FactVersion",
    "Fold",
    "Form",
    "Invalidation",
    "Judgement",
    "KnownCheckout",
    "Ledger",
    "Mark",
    "Mention",
    "Merge",
    "Misreading",
    "Move",
    "Observation",
    "Occurrence",
    "Proposal",
    "Receipt",
    "Reinstatement",
    "Repository",
    "Ruling",
    "Source",
    "Status",
    "Thread",
    "Tombstone",
    "Triple",
    "Verdict",
    "believed_at",
    "end_dates",
    "reinstated_since",
    "standing_invalidations",
    "status_at",
]
