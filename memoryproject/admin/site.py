"""The admin's door, and what its pages share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, URLResolver

from memoryproject.auth.signin import guard, sessions
from memoryproject.operations.operator.permissions import require_operator

View = Callable[..., Any]


class Site(admin.AdminSite):
    site_header = site_title = "Memory MCP operators"
    index_title = "Operators"
    index_template = "admin/operators_index.html"
    site_url = "/account/"
    enable_nav_sidebar = False  # The tables need its room.
    final_catch_all_view = False

    def has_permission(self, request: HttpRequest) -> bool:
        return bool(getattr(request.user, "is_operator", False))

    def admin_view(self, view: View, cacheable: bool = False) -> View:  # type: ignore[override]
        """There is no login form here: operators come through the same door as everyone."""
        protected = super().admin_view(view, cacheable)

        @guard.person_signed_in
        @wraps(protected)
        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
            require_operator(sessions.person_of(request))
            if request.method not in ("GET", "HEAD") and (again := stale(request)):
                return again
            return protected(request, *args, **kwargs)

        return guarded

    def get_urls(self) -> list[URLResolver | URLPattern]:
        kept = ("index", "app_list", "jsi18n")
        return [url for url in super().get_urls() if getattr(url, "name", "index") in kept]

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        """Which Django app holds a table means nothing to an operator."""
        apps = super().get_app_list(request, app_label)
        models = sorted((each for app in apps for each in app["models"]), key=lambda m: m["name"])
        return [apps[0] | {"name": "Service", "models": models}] if apps else []


class OperatorAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """Read-only unless `offers` says more. The service layer makes each change, and audits it."""

    offers: tuple[str, ...] = ()
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    ordering = ["-pk"]

    def has_module_permission(self, request: HttpRequest) -> bool:
        return True

    def has_view_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return True

    def has_add_permission(self, request: HttpRequest) -> bool:
        return "add" in self.offers

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return "change" in self.offers

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    def get_urls(self) -> list[URLPattern]:
        kept = tuple(f"_{name}" for name in ("changelist", "change", *self.offers))
        return [url for url in super().get_urls() if (url.name or "").endswith(kept)]

    def log_addition(self, *args: Any, **kwargs: Any) -> Any:
        """Django's own log would keep addresses that account deletion has to remove."""

    log_change = log_addition


def stale(request: HttpRequest) -> HttpResponse | None:
    """The way to sign in again, unless that was done lately."""
    return None if sessions.is_recent(request) else guard.detour(request, guard.AGAIN)
