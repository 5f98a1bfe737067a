"""The admin's door, and what its pages share."""

import re
from collections.abc import Callable
from functools import wraps
from typing import Any, ClassVar

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, URLResolver, reverse
from django.utils.text import capfirst

from accounts.errors import Invalid
from memoryproject.admin.display import Table
from memoryproject.auth.signin import guard, sessions
from memoryproject.operations.operator.permissions import require_operator

View = Callable[..., Any]
Links = list[tuple[str, str]]  # labels and addresses


class Site(admin.AdminSite):
    site_header = site_title = "Memory MCP operators"
    index_title = "Overview"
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
            if any("\0" in value for _, values in request.GET.lists() for value in values):
                raise Invalid("The address holds a NUL.", guidance="Search again without it.")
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
    linked_by: tuple[str, ...] = ()  # the lookups by which other pages link to part of the list
    fields: ClassVar[Any]
    list_display: Any
    change_list_template = "admin/list.html"
    change_form_template = "admin/object.html"
    list_per_page = 50
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    ordering = ["-pk"]

    def title_of(self, obj: Any) -> str:
        return str(obj)

    def trail(self, request: HttpRequest) -> Links:
        """The breadcrumbs, which end with the list."""
        address = reverse(f"admin:{self.opts.app_label}_{self.opts.model_name}_changelist")
        return [(capfirst(str(self.opts.verbose_name_plural)), address)]

    def tools(self, request: HttpRequest, obj: Any = None) -> Links:
        """The buttons above the list, or above an object's page."""
        return []

    def tables(self, obj: Any) -> list[Table]:
        """What an object's page shows below its fields."""
        return []

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        *trail, (title, _) = self.trail(request)
        context = {"title": title, "trail": trail, "tools": self.tools(request)}
        return super().changelist_view(request, context)

    def render_change_form(
        self, request: HttpRequest, context: Any, *args: Any, **options: Any
    ) -> Any:
        context["trail"] = self.trail(request)
        if obj := options["obj"]:
            context |= {"title": self.title_of(obj), "subtitle": None}
            context |= {"tools": self.tools(request, obj), "tables": self.tables(obj)}
        return super().render_change_form(request, context, *args, **options)

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        """Django allows any column of the table, by which a hash could be guessed bit by bit."""
        filters = [each[0] if isinstance(each, tuple) else each for each in self.list_filter]
        names = [getattr(each, "parameter_name", each) for each in filters]
        offered = {*names, self.date_hierarchy, *self.linked_by}
        return (
            re.sub("(__id)?__(exact|isnull|year|month|day|gte|lt|isempty)$", "", lookup) in offered
        )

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
