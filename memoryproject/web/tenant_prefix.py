"""A page's address names its tenant: `/m/SLUG/memory/…` and `/m/SLUG/account/…`.

Tabs share one session, so only the address can say which tenant a tab shows. The prefix becomes
Django's script prefix: routes do not mention it, and `reverse`, `{% url %}` and relative links all
keep it. The memory of one of its end users is at `/m/SLUG/u/TAG/memory/…`.
"""

import re
from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase
from django.urls import get_script_prefix, set_script_prefix

from accounts.models import Tenant
from accounts.tenants import SLUG

PREFIX = re.compile(
    rf"/m/(?P<slug>{SLUG.pattern})"
    r"(?:/u/(?P<user>[0-9a-f]+)(?=/memory/)|(?=/(?:memory|account|api/v1/account)/))"
)
Handler = Callable[[HttpRequest], HttpResponseBase]


def address_in(tenant: Tenant, path: str = "/memory/", *, user: str = "") -> str:
    """`user` is an end user's tag. Their id may be an email address, and addresses are logged."""
    return f"/m/{tenant.slug}/u/{user}{path}" if user else f"/m/{tenant.slug}{path}"


def slug_in(path: str) -> str:
    return found["slug"] if (found := PREFIX.match(path)) else ""


def user_in(path: str) -> str:
    return (found["user"] or "") if (found := PREFIX.match(path)) else ""


def without_prefix(path: str) -> str:
    return path[found.end() :] if (found := PREFIX.match(path)) else path


def route_past_prefix(handler: Handler) -> Handler:
    """Middleware. `request.path` keeps the prefix, and `request.path_info` loses it."""

    def handle(request: HttpRequest) -> HttpResponseBase:
        if not (found := PREFIX.match(request.path_info)):
            return handler(request)
        request.path_info = without_prefix(request.path_info)
        outer = get_script_prefix()
        set_script_prefix(found[0])
        try:
            return handler(request)
        finally:
            set_script_prefix(outer)

    return handle
