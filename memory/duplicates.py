"""Folding a fact into another that says the same: it is archived, and stays a source of that."""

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
    """When a file stops saying what was kept, its repeats elsewhere are needed again."""
    orphans = Fold.objects.filter(
        into__episode__in=episodes,
        into__invalidations__kind=Invalidation.Kind.REMOVED,
        fact__versions__known_to=None,
        fact__versions__archived=True,
    )
    if pks := list(orphans.values_list("fact_id", flat=True)):
        lifecycle.restore(write, pks)
