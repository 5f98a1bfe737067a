"""Folds a duplicate fact into another: it is archived, and listed as a source of the other."""

from collections.abc import Mapping

from django.db.models import QuerySet

from memory import lifecycle
from memory.clock import Write
from memory.models import Episode, Fold, Invalidation

SUMMARY = "summary"  # the type of a source that deep compaction wrote, to fold several facts into


def fold(write: Write, into: Mapping[int, int]) -> None:
    """`into` maps each fact that is folded to the one that is kept."""
    write.add([Fold(fact_id=fact, into_id=kept) for fact, kept in into.items()])
    lifecycle.archive(write, list(into))


def unfold_from_removed(write: Write, episodes: QuerySet[Episode]) -> None:
    """Restores the duplicates of kept facts that their file has now dropped."""
    orphans = Fold.objects.filter(
        into__episode__in=episodes,
        into__invalidations__kind=Invalidation.Kind.REMOVED,
        fact__versions__known_to=None,
        fact__versions__archived=True,
    )
    if pks := list(orphans.values_list("fact_id", flat=True)):
        lifecycle.restore(write, pks)
