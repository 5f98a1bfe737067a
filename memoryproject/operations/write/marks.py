"""`pin_fact` and `dismiss_fact`: what a briefing always holds, and what it never does."""

from typing import Annotated

from pydantic import Field

from accounts.principal import Principal
from memory import facts, lifecycle
from memory.clock import writing
from memory.models import Mark
from memoryproject.operations.framework.arguments import Arguments, id_of
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import Reply, reply


class MarkArguments(Arguments):
    fact_id: Annotated[str, id_of("fact")] = Field(description="The fact.")
    undo: bool = Field(False, description="Leave it to the briefing's own choice again.")


@operation(writes=True)
def pin_fact(actor: Principal, arguments: MarkArguments) -> Reply[str]:
    """Keep a fact in every briefing of its project, for as long as it holds.

    The result is the mark that it now has: pinned, dismissed or cleared.
    """
    return _mark(actor, arguments, Mark.Choice.PINNED)


@operation(writes=True)
def dismiss_fact(actor: Principal, arguments: MarkArguments) -> Reply[str]:
    """Leave a fact out of briefings. It stays true, and a recall still finds it.

    The result is the mark that it now has: pinned, dismissed or cleared.
    """
    return _mark(actor, arguments, Mark.Choice.DISMISSED)


def _mark(actor: Principal, arguments: MarkArguments, choice: Mark.Choice) -> Reply[str]:
    with writing(actor) as write:
        fact = facts.find_fact(actor, arguments.fact_id, "fact_id")
        return reply(str(lifecycle.mark(write, fact, choice, undo=arguments.undo)))
