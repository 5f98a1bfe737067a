"""A file that was renamed or moved is a new source, which takes over from the old one."""

from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from memory import facts
from memory.claims.fact_versions import recompute_versions
from memory.clock import Write
from memory.models import (
    EndDate,
    Episode,
    Fact,
    FactVersion,
    Invalidation,
    Mark,
    Move,
    standing_invalidations,
)


def in_place(revisions: QuerySet[Episode]) -> QuerySet[Episode]:
    """Each file's latest revision, unless another source has taken over from it."""
    later = Episode.objects.filter(source=OuterRef("source"), revision__gt=OuterRef("revision"))
    moved = Move.objects.filter(earlier=OuterRef("pk"))
    return revisions.filter(~Exists(later), ~Exists(moved), is_file=True)


def hand_over(write: Write, earlier: Episode, later: Episode) -> int:
    """Ends what `earlier` says. Returns the number of its facts that `later` does not say.

    Those become `past`, and the others give way to their copies. What had already ended stays so.
    """
    copies = dict(Fact.objects.filter(occurrences__episode=later).values_list("text", "pk"))
    versions = FactVersion.objects.filter(
        fact__in=earlier.occurrences.values("fact"), known_to=None
    )
    ended_by = Q(superseded_by__isnull=False) | Q(fact__invalidations__isnull=False)
    ended = dict(
        versions.filter(ended_by, valid_to__lte=write.stamp).values_list("fact", "fact__text")
    )
    standing = dict(versions.exclude(fact__in=ended).values_list("fact", "fact__text"))
    going_on = {pk: copies[text] for pk, text in standing.items() if text in copies}
    marked = _pass_on(write, going_on)
    ending = {
        "t_invalid": later.t_ref,
        "reason": "Its file was renamed or moved.",
        "trust": earlier.source.trust,
        "author": write.actor.author,
    }
    write.add([Move(earlier=earlier, later=later.source)])
    write.add(
        [Invalidation(fact_id=pk, kind=Invalidation.Kind.REMOVED, **ending) for pk in standing]
        + [Invalidation(fact_id=pk, kind=Invalidation.Kind.RETRACTED, **ending) for pk in going_on]
    )
    recompute_versions(write, standing.keys() | marked)
    revived = [
        copies[text] for text in set(ended.values()) - {*standing.values()} if text in copies
    ]
    facts.withdraw(write, revived, reason="It had ended before its file was renamed or moved.")
    return len(standing) - len(going_on)


def _pass_on(write: Write, heirs: dict[int, int]) -> set[int]:
    """Copies facts' pins, end dates and ends to come. Returns the heirs that got any."""
    marked = set()
    for table in (Mark.objects.all(), EndDate.objects.all(), standing_invalidations()):
        rows: list[Any] = list(table.filter(fact__in=heirs).order_by("pk"))
        for row in rows:
            row.pk, row.fact_id = None, heirs[row.fact_id]
            marked.add(row.fact_id)
        write.add(rows)
    return marked
