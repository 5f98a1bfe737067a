"""`invalidate`: ends a fact, or proposes that to a person."""

from typing import Annotated

from pydantic import Field

from accounts.principal import Principal
from memory import facts
from memory.clock import writing
from memoryproject.operations.framework.arguments import Arguments, Moment, Text, id_of
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import Reply, reply


class InvalidateArguments(Arguments):
    fact_id: Annotated[str, id_of("fact")] = Field(description="The fact that has ended.")
    reason: Text = Field(max_length=2000, description="Why; kept in the fact's history.")
    t_invalid: Moment | None = Field(
        None,
        description="When it stopped being true; by default now. "
        "At or before its start, this means that it was never true.",
    )


@operation(writes=True, destructive=True)
def invalidate(actor: Principal, arguments: InvalidateArguments) -> Reply[str]:
    """Mark a fact as no longer true, or as never true.

    It leaves ordinary recall, but stays in history for `valid_at`, `known_at` and `explain`.
    """
    with writing(actor) as write:
        fact = facts.find_fact(actor, arguments.fact_id, "fact_id")
        if facts.invalidate(write, fact, reason=arguments.reason, t_invalid=arguments.t_invalid):
            return reply("invalidated")
    guidance = "The fact is more trusted than this caller, so it stands until a person agrees."
    return reply("proposed", partial=True, guidance=guidance)
