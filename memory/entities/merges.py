"""Making two entities one thing, and two again."""

from collections import defaultdict
from collections.abc import Sequence

from django.db import connection

from accounts.errors import Conflict
from memory.claims.regrouping import regrouping
from memory.clock import Write
from memory.entities.merged_entities import Family, Member, families
from memory.entities.names import alike, differ_in_a_digit
from memory.models import Alias, Entity, Merge

# How many names of its own shape a new one is compared with, however many entities there are.
MAX_LOOKALIKES = 20


def objection(one: Family, other: Family) -> str:
    """Why the two cannot be one thing; blank if they can."""
    if one is other:
        return ""
    if one.type and other.type and one.type != other.type:
        return f"one was stated to be a {one.type} and the other a {other.type}"
    if any(differ_in_a_digit(a.name, b.name) for a in one.members for b in other.members):
        return "their names differ in a digit"
    return ""


def merge(write: Write, entity: int, into: int, reason: Merge.Reason) -> None:
    with regrouping(write, pks=[entity, into]):
        join(write, entity, into, reason)


def join(write: Write, entity: int, into: int, reason: Merge.Reason, project: str = "") -> None:
    """Merges on someone's word, in place of any guess from spelling. Claims are left alone.

    With a `project`, the two are one thing only there.
    """
    found = families(write.actor.tenant_id, pks=[entity, into])
    if cause := objection(found[entity], found[into]):
        raise Conflict(f"The entities cannot be merged: {cause}.")
    paths = [_vouched_path(found[pk], pk) for pk in (entity, into)]
    source, target = (path[-1] for path in paths)
    _widen(write, {member.pk for member in paths[0]} ^ {member.pk for member in paths[1]}, project)
    if source == target:
        return
    # Within one family, the target's guess may lead back to the source, and would close a ring.
    guessed = [source.pk, target.pk] if found[entity] is found[into] else [source.pk]
    write.close(list(Merge.objects.filter(entity_id__in=guessed, known_to=None)))
    projects = [project] if project else []
    write.add([Merge(entity_id=source.pk, into_id=target.pk, reason=reason, projects=projects)])


def unmerge(write: Write, entity: int) -> None:
    """Takes the entity out of its family, with all that were merged into it."""
    family = families(write.actor.tenant_id, pks=[entity])[entity]
    member = family.member(entity)
    if member.into is None:
        raise Conflict(
            f"{member.public_id} is not merged into another entity.",
            guidance="Name the entity that was merged, not the one that it was merged into.",
        )
    aliases = Alias.objects.filter(entity_id__in=family.pks, key=member.key, known_to=None)
    with regrouping(write, pks=[entity]):
        write.close(list(Merge.objects.filter(entity_id=entity, known_to=None)))
        write.close(list(aliases.exclude(entity__key=member.key)))


def merge_lookalikes(write: Write, new: Sequence[tuple[Entity, str]]) -> None:
    """Merges each new entity, given with its type, into an older one that is spelt alike.

    This happens only when an entity is made, so a merge that was undone stays undone.
    """
    older = _of_same_shape(write, [entity for entity, _ in new])
    merges = []
    for entity, type in new:
        peers = older[entity.shape]
        matches = [peer for peer in peers[-MAX_LOOKALIKES:] if alike(entity.name, peer[1])]
        types = {type, *(peer_type for _, _, peer_type in matches)} - {""}
        if matches and len(types) <= 1:
            merges.append(Merge(entity=entity, into_id=matches[0][0], reason=Merge.Reason.SPELLING))
        peers.append((entity.pk, entity.name, type))
    write.add(merges)


def _vouched_path(family: Family, pk: int) -> list[Member]:
    """From the entity to the head of its family, were there no merges by spelling."""
    path = [family.member(pk)]
    while path[-1].into and path[-1].reason != Merge.Reason.SPELLING:
        path.append(family.member(path[-1].into))
    return path


def _widen(write: Write, entity_ids: set[int], project: str) -> None:
    """Makes the merges of these entities hold in the project too, or else everywhere."""
    merges = Merge.objects.filter(entity_id__in=entity_ids, known_to=None).exclude(projects=[])
    narrow = [merge for merge in merges if project not in merge.projects]
    write.close(narrow)
    for merge in narrow:
        merge.pk, merge.projects = None, [*merge.projects, project] if project else []
    write.add(narrow)


def _of_same_shape(write: Write, new: list[Entity]) -> dict[int, list[tuple[int, str, str]]]:
    """By shape, oldest first: each entity's pk, name and type, stated or else first guessed."""
    older = defaultdict(list)
    with connection.cursor() as cursor:
        cursor.execute(
            """
            SELECT wanted, peer.id, peer.name,
                   (SELECT type FROM memory_mention WHERE entity_id = peer.id
                    ORDER BY fact_id LIMIT 1)
            FROM unnest(%s::bigint[]) AS wanted, LATERAL (
                SELECT id, name FROM memory_entity
                WHERE tenant_id = %s AND shape = wanted AND id < %s
                ORDER BY id DESC LIMIT %s
            ) peer ORDER BY peer.id
            """,
            [
                list({entity.shape for entity in new}),
                write.actor.tenant_id,
                min(entity.pk for entity in new),
                MAX_LOOKALIKES,
            ],
        )
        rows = cursor.fetchall()
    found = families(write.actor.tenant_id, pks=[row[1] for row in rows])
    for shape, pk, name, guess in rows:
        older[shape].append((pk, name, found[pk].type or guess or ""))
    return older
