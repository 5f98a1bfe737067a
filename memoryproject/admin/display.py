"""How the admin shows links, times, statuses and small tables."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.contrib import admin
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.http import urlencode
from django.utils.text import Truncator

from accounts.models import Tenant, User
from memoryproject.operations.operator.inspection import KINDS

EXCERPT = 140  # characters
Column = Callable[[Any, Any], Any]


@dataclass(frozen=True)
class Table:
    """Rows that belong to the object on a page. `more` is the address of all, if these are not."""

    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[object]]
    more: str = ""


def link(address: str, text: object) -> str:
    return format_html('<a href="{}">{}</a>', address, text)


def list_address(name: str, **query: str | int) -> str:
    return f"{reverse(f'admin:{name}_changelist')}?{urlencode(query)}"


def memory_address(tenant_id: int, kind: str, public_id: str = "") -> str:
    if public_id:
        return reverse("admin:tenant_record", args=[tenant_id, kind, public_id])
    return reverse("admin:tenant_memory", args=[tenant_id, kind])


def memory_links(tenant: Tenant) -> str:
    links = ((memory_address(tenant.pk, kind), kind.capitalize()) for kind in KINDS)
    return format_html_join(" · ", '<a href="{}">{}</a>', links)


def tenant_label(tenant: Tenant) -> str:
    """Names are not unique, so the slug comes too."""
    return f"{tenant.name} ({tenant.slug})" if tenant.name else tenant.slug


def tenant_link(tenant: Tenant | None) -> str | None:
    """An end user's work shows under their tenant."""
    if tenant is None:
        return None
    tenant = tenant.parent or tenant
    return link(reverse("admin:accounts_tenant_change", args=[tenant.pk]), tenant_label(tenant))


def user_link(person: User) -> str:
    return link(reverse("admin:accounts_user_change", args=[person.pk]), person)


def excerpt(text: str) -> str:
    return Truncator(" ".join(text.split())).chars(EXCERPT)


def badge(status: str) -> str:
    return format_html('<span class="status" data-status="{0}">{0}</span>', status)


def moment(when: datetime | None) -> str | None:
    if when is None:
        return None
    parts = when.isoformat(), f"{when:%Y-%m-%d}", f"{when:%H:%M}"  # It may wrap before the hour.
    return format_html('<time title="{}"><span>{}</span> {}</time>', *parts)


def column(name: str, label: str = "", show: Callable[[Any], object] = lambda it: it) -> Column:
    """A sortable column, or a field of a page, that shows the attribute `name`."""

    @admin.display(description=label or name.replace("_", " "), ordering=name)
    def cell(model_admin: Any, row: Any) -> object:
        return show(getattr(row, name))

    return cell


def status_filter(*statuses: str) -> type[admin.SimpleListFilter]:
    """For the annotation `status`."""

    class StatusFilter(admin.SimpleListFilter):
        title = parameter_name = "status"

        def lookups(self, request: Any, model_admin: Any) -> list[tuple[str, str]]:
            return [(status, status.capitalize()) for status in statuses]

        def queryset(self, request: Any, queryset: Any) -> Any:
            return queryset.filter(status=self.value()) if self.value() else queryset

    return StatusFilter
