"""Calls a service function for a session. Its annotations say what it is to be given."""

from collections.abc import Callable, Mapping
from datetime import UTC
from typing import Any, get_type_hints
from zoneinfo import ZoneInfo

from django.http import HttpRequest

from accounts.models import Membership, User
from memoryproject.auth.signin import sessions
from memoryproject.operations.framework.errors import translate_errors
from memoryproject.operations.framework.replies import Reply

Action = Callable[..., Reply[Any]]
SUBJECTS: dict[type, Callable[[HttpRequest], object]] = {
    HttpRequest: lambda request: request,
    User: sessions.person_of,
    Membership: sessions.membership_of,
}


def perform(
    action: Action, request: HttpRequest, raw: Mapping[str, Any] | None = None
) -> Reply[Any]:
    with translate_errors():
        hints = get_type_hints(action)
        subject = SUBJECTS[next(iter(hints.values()))](request)
        if "arguments" not in hints:
            return action(subject)
        zone = ZoneInfo(subject.tenant.time_zone) if isinstance(subject, Membership) else UTC
        return action(subject, hints["arguments"].read(raw, zone))
