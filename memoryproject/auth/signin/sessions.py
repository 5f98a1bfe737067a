"""A browser's session: how long it lasts, when its person last proved who they are, and where."""

import time
from datetime import UTC, datetime
from typing import Any

from allauth.account.signals import authentication_step_completed
from django.conf import settings
from django.contrib import auth, messages
from django.contrib.sessions.backends.base import SessionBase
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponseBase
from django.utils.functional import SimpleLazyObject

from accounts import end_users
from accounts.errors import Forbidden, Unauthenticated
from accounts.models import Membership, Tenant, User
from accounts.plans import require_active
from accounts.sessions import ADDRESS, SEEN_AT, STARTED_AT, USER_AGENT
from accounts.tenants import principal_of
from memoryproject.operations.accounts.profile import places_of
from memoryproject.web.tenant_prefix import Handler, slug_in, user_in

TENANT, PROVED_AT, INVITATION = "tenant", "proved_at", "invitation"
UNCONFIRMED = "unconfirmed"  # The address that this browser's confirmation mail was for.
INTERRUPTED = "interrupted"  # A form was sent, and was turned away to sign in.
MEMBERSHIP, END_USER = "membership", "end_user"  # Where a request keeps what it has looked up.
RECENT_SECONDS = 600


def person_of(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise Unauthenticated("You are not signed in.", guidance="Sign in at /account/login/.")
    return request.user


def chosen_by(request: HttpRequest) -> Membership | None:
    """The membership of the tenant that the address names.

    Where it names none, that is the tenant that the person last chose, or their first active one.
    """
    found: dict[str, Membership | None] = vars(request)
    if MEMBERSHIP not in found:
        found[MEMBERSHIP] = _find_membership(request)
    return found[MEMBERSHIP]


def forget_membership(request: HttpRequest) -> None:
    """Call after changing the request's own membership."""
    vars(request).pop(MEMBERSHIP, None)


def _find_membership(request: HttpRequest) -> Membership | None:
    if slug := slug_in(request.path):
        return places_of(person_of(request)).filter(tenant__slug=slug).first()
    chosen = request.session.get(TENANT)
    return min(
        places_of(person_of(request)),
        key=lambda one: (one.tenant_id != chosen, one.tenant.state != Tenant.State.ACTIVE),
        default=None,
    )


def membership_of(request: HttpRequest) -> Membership:
    if (membership := chosen_by(request)) is None:
        if slug_in(request.path):
            raise not_a_member()
        raise Forbidden("You belong to no memory.", guidance="See how to get one under Account.")
    require_active(membership.tenant.state)
    return membership


def end_user_of(request: HttpRequest) -> Tenant | None:
    """The end user whom the address names, if the person's tenant has them."""
    found: dict[str, Tenant | None] = vars(request)
    if END_USER not in found and (tag := user_in(request.path)) and (member := chosen_by(request)):
        users = end_users.tagged(principal_of(member), tag)
        found[END_USER] = users.select_related("parent").first()
    return found.get(END_USER)


def not_a_member() -> Forbidden:
    return Forbidden(
        "This address is of a memory that you do not belong to.",
        guidance="Nothing was changed. Your own memories are under Account.",
    )


def choose(request: HttpRequest, membership: Membership) -> None:
    """Sets where the addresses that name no tenant lead. Open pages stay where they are."""
    request.session[TENANT] = membership.tenant_id
    forget_membership(request)


def template_context(request: HttpRequest) -> dict[str, object]:
    """Gives templates `member` and `end_user`, so that every page can say which memory it is of."""

    def member() -> Membership | None:
        is_known = isinstance(getattr(request, "user", None), User)
        return chosen_by(request) if is_known else None

    end_user = SimpleLazyObject(lambda: member() and end_user_of(request))
    return {"member": SimpleLazyObject(member), "end_user": end_user}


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
    request.session[USER_AGENT] = request.headers.get("User-Agent", "")[:300]
    request.session[ADDRESS] = request.META.get("REMOTE_ADDR", "")
    request.session.pop(SEEN_AT, None)  # allauth sets an expiry of its own after this.
    _report_interruption(request)


@receiver(authentication_step_completed)
def _proved_again(request: HttpRequest, reauthenticated: bool = False, **_: Any) -> None:
    if reauthenticated:
        request.session[PROVED_AT] = time.time()
        _report_interruption(request)


def _report_interruption(request: HttpRequest) -> None:
    if request.session.pop(INTERRUPTED, False):
        messages.warning(
            request, "Your last action was not carried out, since you had to sign in. Do it again."
        )
