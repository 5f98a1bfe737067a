"""Removes the entities and aliases that only erased facts had named."""

from collections.abc import Collection

from django.db.models import Exists, OuterRef

from memory import tables
from memory.clock import Write
from memory.entities.merged_entities import Family, families
from memory.models import Alias, Clustering, Entity, Mention, Merge


def named_by(fact_ids: Collection[int]) -> set[int]:
    return set(Mention.objects.filter(fact__in=fact_ids).values_list("entity_id", flat=True))


def named_in(episode_ids: Collection[int]) -> set[int]:
    mentions = Mention.objects.filter(fact__episode__in=episode_ids)
    return set(mentions.values_list("entity_id", flat=True))


def count_named_only_by(fact_ids: Collection[int]) -> int:
    others = Mention.objects.filter(entity=OuterRef("pk")).exclude(fact__in=fact_ids)
    return Entity.objects.filter(~Exists(others), pk__in=named_by(fact_ids)).count()


def forget_unnamed(write: Write, entity_ids: Collection[int]) -> None:
    """A thing that no fact names any more goes with all of its aliases.

    One that is still named keeps the names that facts use and those that someone stated. A limited
    key removes no stated name, since those belong to the whole memory.
    """
    actor = write.actor
    found = families(actor.tenant_id, pks=entity_ids)
    mentioned = Exists(Mention.objects.filter(entity=OuterRef("pk")))
    named = set(Entity.objects.filter(mentioned, pk__in=found).values_list("pk", flat=True))
    aliases = Alias.objects.filter(entity__in=found, known_to=None)
    stated = set(aliases.values_list("key", flat=True))
    gone: set[int] = set()
    for family in set(found.values()):
        keeps_stated = actor.is_limited or not named.isdisjoint(family.pks)
        lost = {
            member.pk
            for member in family.members
            if member.pk not in named and not (keeps_stated and member.key in stated)
        }
        _reattach(family, lost)
        gone |= lost
    tables.delete(Entity.objects.filter(pk__in=gone))
    if entity_ids:
        Clustering.objects.filter(tenant_id=actor.tenant_id).delete()


def _reattach(family: Family, lost: set[int]) -> None:
    """Names that were merged into an erased one are merged into the first that is left."""
    left = [member for member in family.members if member.pk not in lost]
    for member in left[1:]:
        if member.into in lost:
            Merge.objects.filter(entity_id=member.pk, known_to=None).update(into_id=left[0].pk)
