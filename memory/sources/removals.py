"""Ending all that a source says, when it has gone from the file that it was a part of."""

from collections.abc import Collection, Sequence
from datetime import datetime

from django.db.models import Exists, OuterRef

from memory import facts
from memory.claims.fact_versions import recompute_versions
from memory.clock import Write
from memory.models import Episode, Fact, Invalidation
from memory.sources.drafts import Draft
from memory.sources.episodes import episodes_of


def remove(write: Write, episodes: Collection[Episode], *, at: datetime, reason: str) -> None:
    """`episodes` are the latest revisions of their sources. Their facts become `past`."""
    said = Fact.objects.filter(occurrences__episode__in=episodes).distinct()
    removals = [
        Invalidation(
            fact_id=pk,
            kind=Invalidation.Kind.REMOVED,
            t_invalid=at,
            reason=reason,
            trust=write.actor.trust,
            author=write.actor.author,
        )
        for pk in said.values_list("pk", flat=True)
    ]
    write.add(removals)
    recompute_versions(write, [removal.fact_id for removal in removals])


def take_back(write: Write, turns: Sequence[Draft]) -> int:
    """For turns that a rewind or an edit left behind. Returns how many facts that ends."""
    retractions = Invalidation.objects.filter(kind=Invalidation.Kind.RETRACTED, fact=OuterRef("pk"))
    said = Fact.objects.filter(~Exists(retractions), episode__in=episodes_of(write.actor, turns))
    fact_ids = list(said.values_list("pk", flat=True))
    facts.withdraw(write, fact_ids, reason="Its turn was taken back by a rewind or an edit.")
    return len(fact_ids)


def is_removed() -> Exists:
    """A condition on a source's latest revision."""
    removals = Invalidation.objects.filter(kind=Invalidation.Kind.REMOVED)
    return Exists(removals.filter(fact__occurrences__episode=OuterRef("pk")))
