"""`resolve`: states an entity's name, type and aliases."""

from typing import Annotated

from pydantic import Field

from accounts.principal import EVERYWHERE, Principal
from memory.clock import writing
from memory.entities import registry
from memoryproject.operations.framework import quotas
from memoryproject.operations.framework.arguments import Arguments, Label, Many
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import Reply, reply


class ResolveArguments(Arguments):
    entity_type: Label = Field(description="Such as person, company, location or product.")
    canonical_name: Label = Field(description="Its name. Case is ignored.")
    aliases: Annotated[Many[Label], Field(max_length=100)] = Field(
        [], description="Other names that it goes by."
    )
    project: Label | None = Field(None, description="Where the aliases hold; * for everywhere.")


@operation(writes=True)
def resolve(actor: Principal, arguments: ResolveArguments) -> Reply[str]:
    """Get the id of a named thing, making it if it is new, and teach the memory its aliases."""
    project = actor.project_for(arguments.project)
    with writing(actor) as write:
        entity = registry.resolve(
            write,
            type=arguments.entity_type,
            name=arguments.canonical_name,
            aliases=arguments.aliases,
            project="" if project == EVERYWHERE else project,
        )
        quotas.charge(write)
    return reply(entity.public_id)
