"""An operation: a typed function, and all that an adapter needs to offer it."""

import inspect
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar, get_type_hints

from pydantic import create_model

from accounts import timeouts
from accounts.end_users import acting_for
from accounts.errors import Failure
from accounts.principal import Principal
from memoryproject.operations.framework import tracing
from memoryproject.operations.framework.arguments import Arguments, ForUser, UserId
from memoryproject.operations.framework.concurrency import admitted
from memoryproject.operations.framework.errors import translate_errors
from memoryproject.operations.framework.schemas import Schema, portable_schema

Given = TypeVar("Given", bound=Arguments)
Answer = TypeVar("Answer", bound=Mapping[str, Any])


@dataclass(frozen=True)
class Operation(Generic[Given, Answer]):
    run: Callable[[Principal, Given], Answer]
    writes: bool
    destructive: bool
    per_user: bool

    def __call__(self, caller: Principal, raw: object) -> Answer:
        """Checks the caller and the arguments, then runs. Raises nothing but a `Failure`."""

        def run() -> Answer:
            arguments = self.arguments.read(raw, caller.zone)
            return self.run(self.actor(caller, arguments), arguments)

        return perform(self.name, caller, run, writes=self.writes)

    def actor(self, caller: Principal, arguments: Given) -> Principal:
        """The caller, inside the memory of the end user whom the call or their key names."""
        adds = self.writes and not self.destructive
        return acting_for(caller, getattr(arguments, "user_id", None), create=adds)

    @property
    def name(self) -> str:
        return self.run.__name__

    @property
    def description(self) -> str:
        return " ".join((inspect.getdoc(self.run) or "").split())

    @cached_property
    def arguments(self) -> type[Given]:
        declared: type[Given] = get_type_hints(self.run)["arguments"]
        if not self.per_user or "user_id" in declared.model_fields:
            return declared
        field = ForUser.model_fields["user_id"]
        return create_model(declared.__name__, __base__=declared, user_id=(UserId | None, field))

    @cached_property
    def input_schema(self) -> Schema:
        return portable_schema(self.arguments)

    @cached_property
    def reply_schema(self) -> Schema:
        return portable_schema(get_type_hints(self.run)["return"])


def operation(
    *, writes: bool, destructive: bool = False, per_user: bool = True
) -> Callable[[Callable[[Principal, Given], Answer]], Operation[Given, Answer]]:
    """Declares a use case. Its docstring is what agents read, in the tool's description.

    Unless `per_user` is off it takes `user_id` too, and is then run as that end user.
    """
    return lambda run: Operation(run, writes, destructive, per_user)


def perform(name: str, caller: Principal, run: Callable[[], Answer], *, writes: bool) -> Answer:
    """Admits a call, runs it, and notes how it went. Raises nothing but a `Failure`."""
    began = time.perf_counter()
    try:
        with translate_errors(), admitted(caller, writes=writes):
            answer = run()
    except Failure as failure:
        tracing.note(caller.root_id, name, failure.kind, began)
        if timeouts.is_lock_wait(failure.__cause__):
            timeouts.end_stuck_transactions()
        raise
    tracing.note(caller.root_id, name, "success", began, answer.get("result"))
    return answer
