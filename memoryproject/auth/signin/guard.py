"""Decorators for pages that need a signed-in person. A key or a token counts for nothing here."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.utils.cache import add_never_cache_headers
from django.utils.http import urlencode
from django_htmx.http import HttpResponseClientRedirect

from accounts.errors import Conflict, Failure, NotFound
from accounts.principal import Principal, Trust
from accounts.tenants import principal_of
from memoryproject.auth.signin import sessions
from memoryproject.operations.framework.errors import translate_errors
from memoryproject.server import store
from memoryproject.web.error_pages import failure_page
from memoryproject.web.tenant_prefix import address_in, slug_in, user_in

View = Callable[..., HttpResponseBase]
AGAIN = "/account/again/"


def person_signed_in(view: View) -> View:
    """For a page that needs no tenant. Shows a `Failure` that the view raises as a page."""

    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        try:
            with translate_errors():
                store.open_store()
                known = request.user.is_authenticated
            response = (
                view(request, *args, **kwargs) if known else detour(request, "/account/login/")
            )
        except Failure as failure:
            response = failure_page(request, failure)
        add_never_cache_headers(response)
        return response

    return guarded


def tenant_named(view: View) -> View:
    """For a page that runs only under an address that names a tenant, if the person has any."""

    @person_signed_in
    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        member, is_named = sessions.chosen_by(request), bool(slug_in(request.path))
        if is_named and not member:
            raise sessions.not_a_member()
        if is_named or not member:
            return view(request, *args, **kwargs)
        # Only an address that was typed or bookmarked may lead to whichever was chosen last.
        if request.method not in ("GET", "HEAD") or "HX-Request" in request.headers:
            raise Conflict(
                "This page does not say which memory it is of.",
                guidance="Nothing was changed. Reload the page, and try again.",
            )
        return HttpResponseRedirect(address_in(member.tenant, request.get_full_path()))

    return guarded


def signed_in(view: View) -> View:
    """Calls `view(request, caller, ...)`, for the tenant that the address names."""

    @tenant_named
    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if request.method == "GET" and not sessions.chosen_by(request):
            return go_to(request, "/account/")  # It says how to come by a memory.
        return view(request, caller_of(request), *args, **kwargs)

    return guarded


def recently_signed_in(view: View) -> View:
    """As `signed_in`, for what cannot be undone. Guard the page that holds the form too."""

    @signed_in
    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if not sessions.is_recent(request):
            return detour(request, AGAIN)
        return view(request, *args, **kwargs)

    return guarded


def caller_of(request: HttpRequest) -> Principal:
    person = principal_of(sessions.membership_of(request))
    if not user_in(request.path):
        return replace(person, trust=Trust.OPERATOR)
    if (user := sessions.end_user_of(request)) is None:
        raise NotFound("There is no such end user.", guidance="They may have been erased.")
    # With no more trust than the application's keys, which must be able to replace or erase it all.
    return Principal.of(user, author=person.member)


def go_to(request: HttpRequest, address: str) -> HttpResponse:
    """htmx would swap an ordinary redirect's page into the one that is open."""
    is_htmx = "HX-Request" in request.headers
    return HttpResponseClientRedirect(address) if is_htmx else HttpResponseRedirect(address)


def detour(request: HttpRequest, path: str) -> HttpResponse:
    """Sends the browser to `path`, and from there back to the page that it is on."""
    back = request.get_full_path()
    if request.method != "GET" or "HX-Request" in request.headers:
        back = request.headers.get("Referer", "/")  # Whoever follows `next` checks its host.
    if request.method not in ("GET", "HEAD"):
        request.session[sessions.INTERRUPTED] = True
    address = f"{path}?{urlencode({'next': back})}"
    if "HX-Request" in request.headers:
        return HttpResponse(status=401, headers={"HX-Redirect": address})
    return HttpResponseRedirect(address)
