"""Where an open app is kept between calls."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from accounts.errors import NotFound
from accounts.plans import Limit, require_room
from accounts.principal import Principal
from accounts.scope import tenant_scope
from memoryproject.models import AppSession
from memoryproject.operations.apps.app import State
from memoryproject.operations.framework import client_sessions


def begin(caller: Principal, app: str, state: State, lifetime: timedelta) -> AppSession:
    with tenant_scope(caller.tenant_id):
        in_use = client_sessions.live(caller.tenant_id, AppSession)
        require_room(caller.root_id, Limit.APP_SESSIONS, in_use)
        return client_sessions.issue(caller, AppSession, "session", lifetime, app=app, state=state)


def find(caller: Principal, session_id: str, *, lock: bool = False) -> AppSession:
    with tenant_scope(caller.tenant_id):
        found = client_sessions.held(caller, AppSession, session_id)
        if session := (found.select_for_update() if lock else found).first():
            return session
    raise missing()


def missing() -> NotFound:
    return NotFound(
        "session_id: there is no such session. It may have expired, or been closed.",
        guidance="Open the app again with open_app.",
    )


@contextmanager
def changing(caller: Principal, session: AppSession) -> Iterator[State]:
    """The latest state, to change in place. Commands that race take turns, and none is lost."""
    with tenant_scope(caller.tenant_id):
        state = find(caller, session.public_id, lock=True).state
        yield state
        session.state = state
        session.save(update_fields=["state", "updated_at"])


def close(caller: Principal, session: AppSession) -> None:
    with tenant_scope(caller.tenant_id):
        AppSession.objects.filter(pk=session.pk).delete()
