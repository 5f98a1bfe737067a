"""The account's actions that concern the session or the request, or that only wrap a result."""

from django.contrib import auth
from django.http import HttpRequest, HttpResponseBase
from typing_extensions import TypedDict

from accounts.models import Membership
from memoryproject.api.exports import download
from memoryproject.auth.signin import sessions
from memoryproject.auth.signin.guard import caller_of
from memoryproject.client.hosts import REMOTE_PLACES, remote_snippet
from memoryproject.operations.accounts import browsers, deletion, profile
from memoryproject.operations.framework import quotas
from memoryproject.operations.framework.arguments import Arguments, Label
from memoryproject.operations.framework.replies import Reply, reply
from memoryproject.web.http import base_url


class Choice(Arguments):
    slug: Label


class OneSession(Arguments):
    id: Label


class Snippet(TypedDict):
    target: str
    place: str
    snippet: str


def choose_tenant(request: HttpRequest, arguments: Choice) -> Reply[profile.TenantEntry]:
    """Chooses the tenant for this session's addresses that name none."""
    member = profile.place_in(sessions.person_of(request), arguments.slug)
    sessions.choose(request, member)
    return profile.get_tenant(member)


def list_sessions(request: HttpRequest) -> Reply[list[browsers.SessionEntry]]:
    """The browsers in which the person is signed in."""
    return reply(browsers.sessions_of(sessions.person_of(request), request.session.session_key))


def end_session(request: HttpRequest, arguments: OneSession) -> Reply[str]:
    """Signs one browser out."""
    browsers.end_session(sessions.person_of(request), arguments.id)
    if not request.session.exists(request.session.session_key or ""):
        auth.logout(request)
    return reply("ended")


def sign_out_everywhere(request: HttpRequest) -> Reply[int]:
    """Signs every browser out, this one too, and says how many. Keys and clients stay."""
    person = sessions.person_of(request)
    ended = browsers.end_all(person, by=person)
    auth.logout(request)
    return reply(ended)


def get_usage(member: Membership) -> Reply[list[quotas.Usage]]:
    """What the tenant uses, beside its plan's limits."""
    return reply(quotas.usage(member.tenant_id))


def get_setup(request: HttpRequest) -> Reply[list[Snippet]]:
    """What to paste into each host's settings to connect it to this server."""
    url = base_url(request)
    return reply(
        [
            {"target": target, "place": place, "snippet": remote_snippet(target, url)}
            for target, place in REMOTE_PLACES.items()
        ]
    )


def delete_account(
    request: HttpRequest, arguments: deletion.Confirmation
) -> Reply[deletion.Deletion]:
    """Deletes the account for good. It needs a sign-in within the last ten minutes."""
    sessions.require_recent(request)
    deleted = deletion.delete_account(sessions.person_of(request), arguments)
    auth.logout(request)
    return deleted


def export(request: HttpRequest) -> HttpResponseBase:
    return download(request, caller_of(request))
