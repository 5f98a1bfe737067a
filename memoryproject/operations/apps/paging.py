"""The action that moves through an app's long list."""

from accounts.principal import Principal
from memoryproject.models import AppSession
from memoryproject.operations.apps import sessions
from memoryproject.operations.apps.app import Action, Outcome
from memoryproject.operations.apps.arguments import CommandArguments
from memoryproject.operations.framework.replies import reply


def _show_page(reader: Principal, session: AppSession, arguments: CommandArguments) -> Outcome:
    with sessions.changing(reader, session) as state:
        state["offset"] = arguments.offset
    return reply({})


SHOW_PAGE = Action(_show_page, takes=["offset"])
