"""What an app is made of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from accounts.principal import Principal
from memoryproject.models import AppSession
from memoryproject.operations.apps.arguments import CommandArguments, OpenArguments
from memoryproject.operations.framework.replies import Reply, reply

State = dict[str, Any]
View = Mapping[str, Any]
Outcome = Reply[Any]


@dataclass(frozen=True)
class Action:
    run: Callable[[Principal, AppSession, CommandArguments], Outcome]
    takes: Sequence[str] = ()
    needs: Sequence[str] = ()
    closes: bool = False


CLOSE = Action(lambda caller, session, arguments: reply({}), closes=True)


@dataclass(frozen=True, kw_only=True)
class App:
    """`view` reads the memory anew each time, as whoever is calling then."""

    about: str
    needs: Sequence[str] = ()
    takes: Sequence[str] = ()
    start: Callable[[Principal, OpenArguments], State]
    view: Callable[[Principal, State], View]
    actions: Mapping[str, Action]
