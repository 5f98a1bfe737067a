"""Ending all that a source says, when it has gone from the file that it was a part of."""

from collections.abc import Collection
from datetime import datetime

from django.db.models import Exists, OuterRef

from memory.claims.fact_versions import recompute_versions
from memory.clock import Write
from memory.models import Episode, Fact, Invalidation


def remove(write: Write, episodes: Collection[Episode], *, at: datetime, reason: str) -> None:
    """`episodes` are the latest revisions of their sources. Their facts become `past`."""
    facts = Fact.objects.filter(occurrences__episode__in=episodes).distinct()
    removals = [
        Invalidation(
            fact_id=pk,
            kind=Invalidation.Kind.REMOVED,
            t_invalid=at,
            reason=reason,
            trust=write.actor.trust,
            author=write.actor.author,
        )
        for pk in facts.values_list("pk", flat=True)
    ]
    write.add(removals)
    recompute_versions(write, [removal.fact_id for removal in removals])


def is_removed() -> Exists:
    """A condition on a source's latest revision."""
    removals = Invalidation.objects.filter(kind=Invalidation.Kind.REMOVED)
    return Exists(removals.filter(fact__occurrences__episode=OuterRef("pk")))
