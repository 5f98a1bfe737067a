"""Looking after entities: seeing their names, merging them, and undoing a merge."""

from typing import Annotated, NotRequired

from django.db import transaction
from typing_extensions import TypedDict

from accounts.errors import NotFound
from accounts.principal import Principal
from accounts.scope import tenant_scope
from memory.clock import writing
from memory.entities import merges
from memory.entities.merged_entities import Family, Member, by_name, families
from memory.entities.names import name_key
from memory.entities.registry import find_entity
from memory.models import FactVersion, Merge
from memoryproject.operations.browse.lines import Line, lines_of
from memoryproject.operations.framework.arguments import Arguments, Label, id_of
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.permissions import require_whole_memory
from memoryproject.operations.framework.replies import Reply, reply
from retrieval.graph.entities import present

EntityId = Annotated[str, id_of("entity")]


class ShowArguments(Arguments):
    name: Label


class UnmergeArguments(Arguments):
    entity_id: EntityId


class MergeArguments(UnmergeArguments):
    into_id: EntityId


class Naming(TypedDict):
    entity_id: str
    name: str
    merged_into: NotRequired[str]
    reason: NotRequired[str]


class Thing(TypedDict):
    entity_id: str
    stated_type: NotRequired[str]
    names: list[Naming]


class MergePreview(TypedDict):
    names: list[Naming]
    # As they would then stand.
    ended: list[Line]
    disputed: list[Line]


@operation(writes=False)
def show_entities(reader: Principal, arguments: ShowArguments) -> Reply[list[Thing]]:
    """Show the things that go by a name, and how each of their names came to be merged."""
    require_whole_memory(reader, "Showing merges")
    key = name_key(arguments.name)
    with tenant_scope(reader.tenant_id):
        named = by_name(families(reader.tenant_id, keys=[key]).values())
    if key not in named:
        raise NotFound("name: nothing goes by it.", guidance="Give the whole name, in any case.")
    return reply([_thing(family) for family in dict.fromkeys(f for _, f in named[key])])


@operation(writes=True)
def merge_entities(actor: Principal, arguments: MergeArguments) -> Reply[Thing]:
    """Make one entity another name of a second."""
    require_whole_memory(actor, "Merging")
    with writing(actor) as write:
        entity = find_entity(actor, arguments.entity_id, "entity_id")
        into = find_entity(actor, arguments.into_id, "into_id")
        merges.merge(write, entity.pk, into.pk, Merge.Reason.REQUEST)
        return reply(_thing(families(actor.tenant_id, pks=[into.pk])[into.pk]))


@operation(writes=True)
def preview_merge(actor: Principal, arguments: MergeArguments) -> Reply[MergePreview]:
    """Show the facts that a merge would end or set against each other. It changes nothing."""
    with writing(actor) as write:
        before, named = present(actor), merge_entities.run(actor, arguments)["result"]
        # The merge is a write of its own, within this one, and so has a later stamp.
        touched = FactVersion.objects.filter(known_from__gt=write.stamp, known_to=None)
        pks = list(touched.values_list("fact", flat=True))
        old, new = lines_of(before, pks), lines_of(present(actor), pks)
        transaction.set_rollback(True)
    changed = [line for pk, line in new.items() if line["status"] != old[pk]["status"]]
    ended = [line for line in changed if line["status"] == "past"]
    disputed = [line for line in changed if line["status"] == "conflicting"]
    return reply(MergePreview(names=named["names"], ended=ended, disputed=disputed))


@operation(writes=True)
def unmerge_entity(actor: Principal, arguments: UnmergeArguments) -> Reply[Thing]:
    """Undo an entity's merge, whether it came of a request, an alias or a likeness."""
    require_whole_memory(actor, "Undoing a merge")
    with writing(actor) as write:
        entity = find_entity(actor, arguments.entity_id, "entity_id")
        merges.unmerge(write, entity.pk)
        return reply(_thing(families(actor.tenant_id, pks=[entity.pk])[entity.pk]))


def _thing(family: Family) -> Thing:
    names = [naming_of(family, member) for member in family.members]
    thing: Thing = {"entity_id": family.head.public_id, "names": names}
    if family.type:
        thing["stated_type"] = family.type
    return thing


def naming_of(family: Family, member: Member) -> Naming:
    naming: Naming = {"entity_id": member.public_id, "name": member.name}
    if member.into and member.reason:
        naming["merged_into"] = family.member(member.into).public_id
        naming["reason"] = member.reason
    return naming
