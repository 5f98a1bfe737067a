"""Taking text out of memory for good. The rest stands as it did: what had ended stays ended."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Exists, OuterRef, Q

from memory import lifecycle, tables
from memory.claims.fact_versions import recompute_versions
from memory.claims.regrouping import regrouping
from memory.clock import Write
from memory.erasure import lock, names, rewording, timelines, tombstones, wording
from memory.erasure.extent import Extent
from memory.models import (
    Claim,
    Classification,
    Episode,
    Fact,
    FactVersion,
    Fold,
    Ledger,
    Mention,
    Occurrence,
    Source,
    Triple,
)


def begin(write: Write) -> None:
    """Lets this write, and no other, delete and edit history."""
    actor = write.actor
    lock.take_to_erase(actor.tenant_id)
    Ledger.objects.create(tenant_id=actor.tenant_id, kind=Ledger.Kind.ERASURE, author=actor.author)


def leave_tombstones(write: Write, extent: Extent, *, whole_sources: bool) -> None:
    episodes = Episode.objects.filter(pk__in=extent.episodes | extent.cut)
    tombstones.mark_episodes(write, episodes.select_related("source").iterator(100))
    facts = Fact.objects.filter(pk__in=extent.facts, episode__is_file=True)
    if whole_sources:
        staying = Episode.objects.filter(source=OuterRef("source")).exclude(pk__in=extent.episodes)
        tombstones.mark_sources(write, episodes.filter(~Exists(staying)))
        # Once it is edited, an entry of a page is another source.
        cut_out = Occurrence.objects.filter(episode__in=extent.cut).values("fact")
        facts = facts.filter(Q(episode__source__type=tombstones.VAULT) | Q(pk__in=cut_out))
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
    lifecycle.restore(write, folded)
    recompute_versions(write, (unsettled | extent.moved.keys()) - extent.facts)
    with regrouping(write, pks=entities):
        names.forget_unnamed(write, entities)


def reword(write: Write, change: rewording.Rewording) -> None:
    """Call as `carry_out`. The reworded facts lose their claims and names, to be read again."""
    reworded = list(change.reworded)
    entities = names.named_by(reworded) | names.named_in([change.episode.pk])
    claims = Claim.objects.filter(fact__in=reworded)
    unsettled = timelines.unlink_claims(write, claims)
    tables.delete(claims)
    for table in (Triple, Mention, Classification):
        tables.delete(table.objects.filter(fact__in=reworded))
    unsettled |= rewording.rewrite(write, change)
    carry_out(write, Extent(sources=set(), episodes=set(), facts=change.emptied))
    recompute_versions(write, unsettled - change.emptied)
    with regrouping(write, pks=entities):
        names.forget_unnamed(write, entities)


def keep_given_claims(write: Write, episode: Episode, claims: list[dict[str, Any]]) -> None:
    """Drops the other claims that were given with the episode."""
    Episode.objects.filter(pk=episode.pk).update(claims=claims)


def empty(write: Write, chosen: Sequence[tables.Table]) -> None:
    """Deletes all of the tenant's rows in these tables, which come in the order of their links."""
    # These go with their facts. No index of theirs leads with the tenant, so asking by it would
    # read every other tenant's rows.
    with_facts = (Classification, FactVersion, Occurrence) if Fact in chosen else ()
    for table in reversed(chosen):
        if table not in with_facts:
            tables.delete(tables.own(table, write.actor.tenant_id))


def _move_facts(write: Write, extent: Extent) -> None:
    moved = Fact.objects.filter(pk__in=extent.moved)
    tombstones.reserve(write, set(moved.values_list("episode__public_id", flat=True)))
    for heir in set(extent.moved.values()):
        own = [fact for fact, episode in extent.moved.items() if episode == heir]
        Fact.objects.filter(pk__in=own).update(episode_id=heir)
