"""The inspector app."""

from accounts.principal import Principal
from memory import ids
from memoryproject.models import AppSession
from memoryproject.operations.apps import sessions
from memoryproject.operations.apps.app import Action, App, Outcome, State, View
from memoryproject.operations.apps.arguments import CommandArguments, OpenArguments
from memoryproject.operations.apps.paging import SHOW_PAGE
from memoryproject.operations.browse.inspector import inspect
from memoryproject.operations.framework.replies import reply


def _start(reader: Principal, arguments: OpenArguments) -> State:
    return arguments.model_dump(include={"target_type", "target_id"})


def _view(reader: Principal, state: State) -> View:
    return inspect(reader, state)["result"]


def _open_target(reader: Principal, session: AppSession, arguments: CommandArguments) -> Outcome:
    kind = ids.kind_of(arguments.target_id or "")
    target = {
        "target_type": kind if kind in ("episode", "entity") else "fact",
        "target_id": arguments.target_id,
        "offset": 0,
    }
    inspect(reader, target | {"limit": 1})  # A wrong id leaves the session where it was.
    with sessions.changing(reader, session) as state:
        state |= target
    return reply({})


APP = App(
    about="A fact in its source, an episode with its facts, or an entity with its claims.",
    needs=["target_type", "target_id"],
    start=_start,
    view=_view,
    actions={"open_target": Action(_open_target, needs=["target_id"]), "show_page": SHOW_PAGE},
)
