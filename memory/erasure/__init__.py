"""Taking text out of memory for good, and leaving the rest as if it had never been there."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Exists, OuterRef

from memory import lifecycle, tables
from memory.claims.fact_versions import recompute_versions
from memory.claims.regrouping import regrouping
from memory.clock import Write
from memory.erasure import names, timelines, tombstones, wording
from memory.erasure.extent import Extent
from memory.models import Episode, Fact, Fold, Ledger, Source


def begin(write: Write) -> None:
    """Lets this write, and no other, delete and edit history."""
    actor = write.actor
    Ledger.objects.create(tenant_id=actor.tenant_id, kind=Ledger.Kind.ERASURE, author=actor.author)


def leave_tombstones(write: Write, extent: Extent, *, whole_sources: bool) -> None:
    episodes = Episode.objects.filter(pk__in=extent.episodes | extent.cut)
    tombstones.mark_episodes(write, episodes.select_related("source").iterator(100))
    facts = Fact.objects.filter(pk__in=extent.facts, episode__is_file=True)
    if whole_sources:
        tombstones.mark_sources(write, Source.objects.filter(pk__in=extent.sources))
        # Once it is edited, an entry of a page is another source.
        facts = facts.filter(episode__source__type=tombstones.VAULT)
    facts = facts.select_related("episode__source").defer("episode__content")
    tombstones.mark_sentences(write, facts)


def carry_out(write: Write, extent: Extent) -> None:
    """Call after `begin`, once the search index has let go of the facts."""
    entities = names.named_by(extent.facts) | names.named_in(extent.cut)
    unsettled = timelines.unlink(write, extent.facts)
    unsettled |= wording.cut(write, extent)
    _move_facts(write, extent)
    # Compaction archived these only because a fact that now goes said the same.
    folded = set(Fold.objects.filter(into__in=extent.facts).values_list("fact_id", flat=True))
    tables.delete(Fact.objects.filter(pk__in=extent.facts))
    tables.delete(Episode.objects.filter(pk__in=extent.episodes))
    has_episodes = Exists(Episode.objects.filter(source=OuterRef("pk")))
    tables.delete(Source.objects.filter(~has_episodes, pk__in=extent.sources))
    unsettled |= timelines.undo_removals(extent.sources)
    lifecycle.restore(write, folded)
    recompute_versions(write, (unsettled | extent.moved.keys()) - extent.facts)
    with regrouping(write, pks=entities):
        names.forget_unnamed(write, entities)


def keep_given_claims(write: Write, episode: Episode, claims: list[dict[str, Any]]) -> None:
    """Drops the other claims that were given with the episode."""
    Episode.objects.filter(pk=episode.pk).update(claims=claims)


def empty(write: Write, chosen: Sequence[tables.Table]) -> None:
    """Deletes all of the tenant's rows in these tables, which come in the order of their links."""
    for table in reversed(chosen):
        tables.delete(tables.own(table, write.actor.tenant_id))


def _move_facts(write: Write, extent: Extent) -> None:
    moved = Fact.objects.filter(pk__in=extent.moved)
    tombstones.reserve(write, set(moved.values_list("episode__public_id", flat=True)))
    for heir in set(extent.moved.values()):
        own = [fact for fact, episode in extent.moved.items() if episode == heir]
        Fact.objects.filter(pk__in=own).update(episode_id=heir)
