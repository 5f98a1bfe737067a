"""Entities, and the names that they go by."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from accounts.errors import Forbidden, NotFound, TooLarge
from accounts.principal import Principal
from memory import ids
from memory.claims.regrouping import regrouping
from memory.clock import Write
from memory.entities import merges
from memory.entities.merged_entities import Family, Member, by_name, families
from memory.entities.names import name_key, shape, type_key
from memory.models import Alias, Entity, Mention, Merge
from memory.redaction import redact

LONGEST_KEY = 2000  # in bytes, to fit an index entry
MAX_STATED = 2000


@dataclass(frozen=True)
class Name:
    """A name as a text spells it, with a guess at its type if there is one."""

    text: str
    type: str = ""

    @cached_property
    def key(self) -> str:
        return name_key(self.text)


def entities_named(write: Write, names: Collection[Name]) -> Mapping[Name, int]:
    """The pk of the entity that each name stands for, made if there is none."""
    named = by_name(families(write.actor.tenant_id, keys={name.key for name in names}).values())
    unknown: dict[str, Name] = {}
    for name in names:
        if name.key not in named:
            unknown.setdefault(name.key, name)
    made = {key: _entity(write, name.text) for key, name in unknown.items()}
    if made:
        write.add(list(made.values()))
        merges.merge_lookalikes(write, [(made[key], name.type) for key, name in unknown.items()])
    return {
        name: made[name.key].pk if name.key in made else _likeliest(named[name.key], name.type)
        for name in names
    }


def resolve(
    write: Write, *, type: str, name: str, aliases: Sequence[str], project: str = ""
) -> Member:
    """The thing of this type that goes by `name`, made if there is none.

    With a `project`, the aliases stand for it only there.
    """
    actor, type, name = write.actor, type_key(redact(type)), redact(name)
    if actor.is_limited and aliases:
        raise Forbidden("aliases: they apply to the whole memory, and this key is limited.")
    others = {name_key(alias): alias for alias in map(redact, aliases)}
    for argument, keys in (("canonical_name", [name_key(name)]), ("aliases", others)):
        if any(len(key.encode()) > LONGEST_KEY for key in keys):
            raise TooLarge(f"{argument}: a name is longer than the limit of {LONGEST_KEY} bytes.")
    others.pop(name_key(name), None)
    with regrouping(write, keys=[name_key(name), *others]):
        pk = _stated(write, name, type)
        _add_aliases(write, pk, type, others, project)
    if actor.is_limited and not _is_visible(actor, family := _family(actor, pk)):
        return family.member(pk)
    return _family(actor, pk).head


def stated_names(tenant_id: int) -> list[Name]:
    """The latest names and aliases that were given through `resolve`."""
    aliases = Alias.objects.filter(tenant_id=tenant_id, known_to=None).order_by("-pk")
    return [Name(name) for name in aliases.values_list("name", flat=True)[:MAX_STATED]]


def find_entity(reader: Principal, public_id: str, argument: str) -> Entity:
    entity = Entity.objects.filter(tenant_id=reader.tenant_id, public_id=public_id).first()
    if entity is None or not _is_visible(reader, _family(reader, entity.pk)):
        raise NotFound(f"{argument}: there is no {public_id}.")
    return entity


def _entity(write: Write, name: str, stated_type: str = "") -> Entity:
    id_key, key = write.actor.id_key, name_key(name)
    return Entity(
        public_id=ids.public_id(id_key, "entity", key, stated_type),
        name=name,
        key=key,
        shape=ids.number(id_key, shape(name)),
    )


def _likeliest(namesakes: list[tuple[Member, Family]], guess: str) -> int:
    """A guess never makes an entity, but it may choose between a stated person and place."""
    member, _ = min(namesakes, key=lambda pair: (pair[1].type != guess, pair[1].type != ""))
    return member.pk


def _stated(write: Write, name: str, type: str) -> int:
    """The entity with this name and type. One that was only found in text takes the type on."""
    actor, key = write.actor, name_key(name)
    found = families(actor.tenant_id, keys=[key], by_spelling=not actor.is_limited)
    namesakes = by_name(found.values()).get(key, [])
    for wanted in (type, ""):
        for member, family in namesakes:
            if family.type == wanted:
                if not family.type:
                    write.add([Alias(entity_id=member.pk, name=name, key=key, type=type)])
                return member.pk
    # An alias that is also another thing's name was not merged, and still leads to its holder.
    holders = Alias.objects.filter(tenant_id=actor.tenant_id, key=key, type=type, known_to=None)
    if len(held := list(holders[:2])) == 1 and not actor.is_limited:
        return held[0].entity_id
    # Only a namesake's id holds its type, so no id shows whether a text had named it before.
    entity = _entity(write, name, type if namesakes else "")
    write.add([entity])
    write.add([Alias(entity=entity, name=name, key=key, type=type)])
    merges.merge_lookalikes(write, [(entity, type)])
    return entity.pk


def _add_aliases(write: Write, pk: int, type: str, names: dict[str, str], project: str) -> None:
    tenant_id = write.actor.tenant_id
    given = Alias.objects.filter(tenant_id=tenant_id, known_to=None)
    known = set(given.filter(entity_id=pk, key__in=names).values_list("key", flat=True))
    aliases = [Name(name, type) for name in names.values()]
    new = [name for name in aliases if name.key not in known]
    write.add([Alias(entity_id=pk, name=name.text, key=name.key, type=type) for name in new])
    for name, other in entities_named(write, aliases).items():
        holders = given.filter(key=name.key).exclude(entity__key=name.key)
        holder_pks = list(holders.values_list("entity_id", flat=True))
        found = families(tenant_id, pks=[other, *holder_pks])
        if len({found[holder] for holder in holder_pks}) > 1:
            # Two things go by this name, so it stands for neither.
            earlier = Merge.objects.filter(entity_id=other, reason=Merge.Reason.ALIAS)
            write.close(list(earlier.filter(known_to=None).exclude(trust__gt=write.actor.trust)))
        elif not merges.objection(found[other], found[pk]):
            merges.join(write, other, pk, Merge.Reason.ALIAS, project)


def _family(reader: Principal, pk: int) -> Family:
    return families(reader.tenant_id, pks=[pk], by_spelling=not reader.is_limited)[pk]


def _is_visible(reader: Principal, family: Family) -> bool:
    """A limited key knows of an entity only through the facts that it may read."""
    mentions = Mention.objects.filter(reader.readable("source"), entity_id__in=family.pks)
    return not reader.is_limited or mentions.exists()
