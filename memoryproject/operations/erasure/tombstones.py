"""Lifting tombstones, so that erased text may be imported again."""

from collections.abc import Callable, Sequence

from pydantic import Field
from typing_extensions import TypedDict

from accounts import audit
from accounts.principal import Principal
from memory import erasure
from memory.clock import Write, writing
from memory.erasure import tombstones
from memory.sources.drafts import Draft
from memoryproject.operations.framework.arguments import Arguments, Label
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.permissions import require_owner
from memoryproject.operations.framework.replies import Reply, reply


class LiftArguments(Arguments):
    source_id: Label | None = Field(None, description="Only this source's; by default all.")


class Lifted(TypedDict):
    tombstones: int


@operation(writes=True)
def lift_tombstones(actor: Principal, arguments: LiftArguments) -> Reply[Lifted]:
    """Let imports and the inbox bring in erased text again. By itself it brings nothing back."""
    return reply(_lift(actor, lambda write: tombstones.lift(write, arguments.source_id)))


def lift_for(actor: Principal, drafts: Sequence[Draft]) -> None:
    _lift(actor, lambda write: tombstones.lift_for(write, drafts))


def _lift(actor: Principal, delete: Callable[[Write], int]) -> Lifted:
    require_owner(actor, "Lifting tombstones")
    with writing(actor) as write:
        erasure.begin(write)
        lifted: Lifted = {"tombstones": delete(write)}
        audit.record("erase.lift", actor=actor.member, tenant_id=actor.root_id, **lifted)
    return lifted
