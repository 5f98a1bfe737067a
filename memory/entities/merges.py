"""Merges entities, and undoes merges."""

from collections import defaultdict
from collections.abc import Sequence

from django.db import connection

from accounts.errors import Conflict, Forbidden
from accounts.principal import Trust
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
    """Records a requested merge, in place of any by spelling. The caller regroups the claims.

    With a `project`, the two are one thing only there.
    """
    found = families(write.actor.tenant_id, pks=[entity, into])
    if cause := objection(found[entity], found[into]):
        raise Conflict(f"The entities cannot be merged: {cause}.")
    paths = [_stated_path(found[pk], pk) for pk in (entity, into)]
    source, target = (path[-1] for path in paths)
    _renew(write, {member.pk for member in paths[0]} ^ {member.pk for member in paths[1]}, project)
    if source == target:
        return
    # Within one family, the target's guess may lead back to the source, and would close a ring.
    guessed = [source.pk, target.pk] if found[entity] is found[into] else [source.pk]
    write.close(list(Merge.objects.filter(entity_id__in=guessed, known_to=None)))
    terms = {"reason": reason, "projects": [project] if project else [], "trust": write.actor.trust}
    write.add([Merge(entity_id=source.pk, into_id=target.pk, **terms)])


def unmerge(write: Write, entity: int) -> None:
    """Takes the entity out of its family, with all that were merged into it."""
    family = families(write.actor.tenant_id, pks=[entity])[entity]
    member = family.member(entity)
    if member.into is None:
        raise Conflict(
            f"{member.public_id} is not merged into another entity.",
            guidance="Name the entity that was merged, not the one that it was merged into.",
        )
    if member.is_confirmed and write.actor.trust < Trust.OPERATOR:
        raise Forbidden(
            f"{member.public_id} was merged by someone more trusted than this caller.",
            guidance="A signed-in person can split it, on its page.",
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


def _stated_path(family: Family, pk: int) -> list[Member]:
    """From the entity to the head of its family, were there no merges by spelling."""
    path = [family.member(pk)]
    while path[-1].into and path[-1].reason != Merge.Reason.SPELLING:
        path.append(family.member(path[-1].into))
    return path


def _renew(write: Write, entity_ids: set[int], project: str) -> None:
    """These entities' merges now hold in the project too, or everywhere, on the caller's word.

    That of someone more trusted stays as it is.
    """
    trust = write.actor.trust
    merges = Merge.objects.filter(entity_id__in=entity_ids, known_to=None)
    renewed = [
        merge
        for merge in merges.exclude(reason=Merge.Reason.SPELLING).exclude(trust__gt=trust)
        if (merge.projects and project not in merge.projects)
        or (merge.trust or Trust.AGENT) < trust
    ]
    write.close(renewed)
    for merge in renewed:
        merge.projects = sorted({*merge.projects, project}) if project and merge.projects else []
        merge.pk, merge.trust = None, trust
    write.add(renewed)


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
