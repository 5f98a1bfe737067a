"""`open_app` and `app_command`."""

from collections.abc import Collection, Sequence
from datetime import timedelta
from typing import Any

from typing_extensions import TypedDict

from accounts.errors import Invalid
from accounts.principal import Principal
from memoryproject.models import AppSession
from memoryproject.operations.apps import diff, graph, inspector, lifecycle, sessions
from memoryproject.operations.apps.app import CLOSE, Action, App, View
from memoryproject.operations.apps.arguments import CommandArguments, OpenArguments
from memoryproject.operations.apps.review import decisions
from memoryproject.operations.framework.arguments import Arguments
from memoryproject.operations.framework.client_sessions import holder_of
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import Reply, iso, reply

APPS = {
    "inspector": inspector.APP,
    "diff": diff.APP,
    "ingestion_review": decisions.APP,
    "lifecycle": lifecycle.APP,
    "graph": graph.APP,
}


class SessionArguments(Arguments):
    app: str
    session_id: str


class Opened(TypedDict):
    app: str
    session_id: str
    resource_uri: str
    expires_at: str
    actions: list[str]
    fallback: dict[str, Any]


class Commanded(Opened):
    """A session that has been closed has no actions, and an empty view."""

    action: str
    outcome: dict[str, Any]
    closed: bool


@operation(writes=False)
def open_app(caller: Principal, arguments: OpenArguments) -> Reply[Opened]:
    """Open a view of the memory, which the host may show; `fallback` is the whole view as JSON.

    inspector: one fact, episode or entity. diff: what changed between two moments.
    ingestion_review: approve, edit or reject sentences. lifecycle: upkeep. graph: connections.
    """
    app = APPS[arguments.app]
    unused = _unused(arguments, arguments.app, app.needs, [*app.takes, "app", "ttl_seconds"])
    state = app.start(caller, arguments)
    view = app.view(caller, state)  # First, so that a refusal leaves no session behind.
    session = sessions.begin(caller, arguments.app, state, timedelta(seconds=arguments.ttl_seconds))
    guidance = "Act on it with app_command, and end with close_session."
    return reply(_opened(session, view), guidance=guidance, warnings=unused)


# Each action that writes asks for the right itself, so that a read-only key can use the others.
@operation(writes=False, destructive=True)
def app_command(caller: Principal, arguments: CommandArguments) -> Reply[Commanded]:
    """Act on an open app, and get the outcome with the view as it then is.

    A lifecycle action needs `dry_run` or `confirmed`. Only those and commit_review change memory.
    """
    caller = holder_of(caller, arguments.session_id)
    session = sessions.find(caller, arguments.session_id)
    app, name = APPS[session.app], arguments.action
    if (action := _actions(app).get(name)) is None:
        raise Invalid(f"action: {session.app} takes {', '.join(_actions(app))}; not {name}.")
    if arguments.dry_run and "dry_run" not in action.takes:
        raise Invalid(f"dry_run: {name} has no dry run, so nothing was done.")
    unused = _unused(arguments, name, action.needs, [*action.takes, "session_id", "action"])
    done = action.run(caller, session, arguments)
    if action.closes:
        sessions.close(caller, session)
        opened: Opened = {**_opened(session, {}), "actions": []}
    else:
        opened = _opened(session, app.view(caller, session.state))
    outcome = done["result"]
    commanded: Commanded = {**opened, "action": name, "outcome": outcome, "closed": action.closes}
    return reply(
        commanded,
        partial=done["status"] == "partial",
        guidance=done.get("guidance", ""),
        warnings=[*done.get("warnings", ()), *unused],
    )


@operation(writes=False)
def show_session(reader: Principal, arguments: SessionArguments) -> Reply[Opened]:
    """Show an open app as it is now."""
    reader = holder_of(reader, arguments.session_id)
    session = sessions.find(reader, arguments.session_id)
    if session.app != arguments.app:
        raise sessions.missing()
    return reply(_opened(session, APPS[session.app].view(reader, session.state)))


def catalogue() -> dict[str, Any]:
    def arguments(declared: App | Action) -> dict[str, Sequence[str]]:
        return {"required": declared.needs, "optional": declared.takes}

    apps = [
        {
            "app": name,
            "description": app.about,
            "opens_with": arguments(app),
            "actions": {name: arguments(action) for name, action in _actions(app).items()},
        }
        for name, app in APPS.items()
    ]
    return {"apps": apps}


def _actions(app: App) -> dict[str, Action]:
    return {**app.actions, "close_session": CLOSE}


def _unused(
    arguments: Arguments, user: str, needs: Collection[str], takes: Collection[str]
) -> list[str]:
    """Refuses what is missing. What is spare is only warned of, as some clients fill in all."""
    given = arguments.model_dump(exclude_defaults=True)
    if missing := [name for name in needs if name not in given]:
        raise Invalid(f"{', '.join(missing)}: must be given for {user}.")
    spare = [name for name in given if name not in (*needs, *takes)]
    return [f"{', '.join(spare)}: ignored, since {user} has no use for it."] if spare else []


def _opened(session: AppSession, view: View) -> Opened:
    return {
        "app": session.app,
        "session_id": session.public_id,
        "resource_uri": f"ui://memory/app/{session.app}/{session.public_id}",
        "expires_at": iso(session.expires_at),
        "actions": list(_actions(APPS[session.app])),
        "fallback": dict(view),
    }
