"""Finding entities, by id or by a part of their name."""

from django.db.models.functions import Length
from pydantic import Field

from accounts.errors import NotFound
from accounts.principal import Principal
from accounts.scope import tenant_scope
from memory.entities.merged_entities import Family
from memory.entities.names import name_key
from memory.entities.registry import find_entity
from memory.models import Entity
from memoryproject.operations.framework.arguments import Arguments, Label
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import Reply, reply
from retrieval.filters import Filters
from retrieval.graph.entities import UNKNOWN_TYPE, Card, cards, families_seen, present

NAMES_TRIED = 100


class NameArguments(Arguments):
    name: Label = Field(description="Any part of a name, in any case.")
    limit: int = Field(12, ge=1, le=50, description="The most entities to list.")


@operation(writes=False)
def find_entities(reader: Principal, arguments: NameArguments) -> Reply[list[Card]]:
    """List the entities with a name that holds these letters, the closest first."""
    key = name_key(arguments.name)
    with tenant_scope(reader.tenant_id):
        filters = present(reader)
        named = Entity.objects.filter(tenant_id=reader.tenant_id, key__contains=key)
        pks = list(named.order_by(Length("key"), "pk").values_list("pk", flat=True)[:NAMES_TRIED])
        family_of = families_seen(filters, pks=pks)
        found = list(cards_of(filters, [family_of[pk] for pk in pks]).values())
    if reader.is_limited:  # Its other names may come from facts that the key cannot read.
        found = [card for card in found if key in name_key(card["canonical_name"])]
    return reply(found[: arguments.limit])


def family_by_id(filters: Filters, public_id: str, argument: str) -> Family:
    entity = find_entity(filters.reader, public_id, argument)
    family = families_seen(filters, pks=[entity.pk])[entity.pk]
    if not cards_of(filters, [family]):
        raise NotFound(f"{argument}: {public_id} was not known then.")
    return family


def cards_of(filters: Filters, wanted: list[Family]) -> dict[Family, Card]:
    """In the order given. A caller without limits also sees what no fact names yet."""
    mentioned = cards(filters, wanted)
    return {
        family: mentioned.get(family)
        or {
            "entity_id": family.head.public_id,
            "type": family.type or UNKNOWN_TYPE,
            "canonical_name": family.head.name,
        }
        for family in wanted
        if family in mentioned or not filters.reader.is_limited
    }
