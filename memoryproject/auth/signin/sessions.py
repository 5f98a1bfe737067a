"""A browser's session: how long it lasts, when its person last proved who they are, and where."""

import time
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from allauth.account.signals import authentication_step_completed
from django.conf import settings
from django.contrib import auth
from django.contrib.sessions.backends.base import SessionBase
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponseBase

from accounts.errors import Forbidden, Unauthenticated
from accounts.models import Membership, Tenant, User
from accounts.plans import require_active
from memoryproject.operations.accounts.profile import places_of

TENANT, STARTED_AT, SEEN_AT, PROVED_AT = "tenant", "started_at", "seen_at", "proved_at"
INVITATION = "invitation"
RECENT_SECONDS = 600
Handler = Callable[[HttpRequest], HttpResponseBase]


def person_of(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise Unauthenticated("You are not signed in.", guidance="Sign in at /account/login/.")
    return request.user


def chosen_by(request: HttpRequest) -> Membership | None:
    """The person's place in the tenant that they chose, or else in their first active one."""
    chosen = request.session.get(TENANT)
    return min(
        places_of(person_of(request)),
        key=lambda one: (one.tenant_id != chosen, one.tenant.state != Tenant.State.ACTIVE),
        default=None,
    )


def membership_of(request: HttpRequest) -> Membership:
    if (membership := chosen_by(request)) is None:
        raise Forbidden("You belong to no memory.", guidance="Ask an owner to invite you.")
    require_active(membership.tenant.state)
    return membership


def choose(request: HttpRequest, membership: Membership) -> None:
    request.session[TENANT] = membership.tenant_id


def is_recent(request: HttpRequest) -> bool:
    proved_at: float = request.session.get(PROVED_AT, 0)
    return time.time() - proved_at < RECENT_SECONDS


def require_recent(request: HttpRequest) -> None:
    if not is_recent(request):
        raise Forbidden(
            "This needs a sign-in within the last ten minutes.",
            guidance="Sign in again at /account/again/.",
        )


def keep_alive(handler: Handler) -> Handler:
    """Middleware. Use puts off a session's end, at the cost of one write a minute."""

    def handle(request: HttpRequest) -> HttpResponseBase:
        response, session = handler(request), request.session
        used = session.accessed and response.status_code < 500 and auth.SESSION_KEY in session
        if used and time.time() - session.get(SEEN_AT, 0) > 60:
            _extend(session)
        return response

    return handle


def _extend(session: SessionBase) -> None:
    now = session[SEEN_AT] = time.time()
    latest = session.setdefault(STARTED_AT, now) + settings.SESSION_MAX_SECONDS
    end = min(now + settings.SESSION_IDLE_SECONDS, latest)
    session.set_expiry(datetime.fromtimestamp(end, UTC))


@receiver(auth.user_logged_in)
def _begin(request: HttpRequest, **_: Any) -> None:
    request.session[STARTED_AT] = request.session[PROVED_AT] = time.time()
    request.session.pop(SEEN_AT, None)  # allauth sets an expiry of its own after this.


@receiver(authentication_step_completed)
def _proved_again(request: HttpRequest, reauthenticated: bool = False, **_: Any) -> None:
    if reauthenticated:
        request.session[PROVED_AT] = time.time()
