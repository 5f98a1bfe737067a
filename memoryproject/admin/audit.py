"""The audit log. It holds people's handles, which are turned into addresses as it is read."""

from contextlib import suppress
from datetime import date
from typing import Any

from django.contrib import admin
from django.db.models import CharField, OuterRef, Q, QuerySet, Subquery, UUIDField, Value
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Coalesce, NullIf
from django.http import HttpRequest
from django.utils.text import Truncator

from accounts.members.people import with_address
from accounts.models import AuditEntry, User
from memoryproject.admin.display import column, moment, tenant_link
from memoryproject.admin.site import OperatorAdmin


class AuditAdmin(OperatorAdmin):
    list_display = ["when", "action", "who", "its_tenant", "summary"]
    list_filter = ["action"]
    date_hierarchy = "at"
    search_fields = ["action"]  # Shows the box. `_matching` says what a word finds.
    search_help_text = (
        "A person's address or handle, a date such as 2026-03-01, a tenant's slug, or the start of"
        " an action. Several narrow the search."
    )
    fields = ["when", "action", "who", "actor", "its_tenant", "whom", "details"]

    when = column("at", "when", moment)
    its_tenant = column("tenant", show=tenant_link)

    def get_queryset(self, request: HttpRequest) -> QuerySet[AuditEntry]:
        entries = AuditEntry.objects.select_related("tenant__parent")
        return entries.annotate(person=KT("details__person")).annotate(
            actor_address=_address_of("actor"), person_address=_address_of("person")
        )

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[AuditEntry], search_term: str
    ) -> tuple[QuerySet[AuditEntry], bool]:
        return queryset.filter(*map(_matching, search_term.lower().split())), False

    def title_of(self, obj: AuditEntry) -> str:
        return f"{obj.action} on {obj.at:%Y-%m-%d %H:%M}"

    @admin.display(ordering="actor_address")
    def who(self, entry: Any) -> str:
        unknown = "a deleted account" if entry.actor else "the command line"
        return str(entry.actor_address or unknown)

    @admin.display(description="to whom")
    def whom(self, entry: Any) -> str | None:
        return str(entry.person_address or "a deleted account") if entry.person else None

    def summary(self, entry: Any) -> str:
        details = entry.details | ({"person": self.whom(entry)} if entry.person else {})
        pairs = (
            f"{name}: {len(value) if isinstance(value, list) else value}"
            for name, value in details.items()
        )
        return Truncator(", ".join(pairs)).chars(100)


def _address_of(handle: str) -> Subquery:
    uuid = Cast(NullIf(OuterRef(handle), Value(""), output_field=CharField()), UUIDField())
    addresses = (NullIf(name, Value("")) for name in ("email", "company_email", "username"))
    address = Coalesce(*addresses, output_field=CharField())
    return Subquery(User.objects.filter(handle=uuid).values_list(address))


def _matching(word: str) -> Q:
    """A person matches what they did, and what was done to them."""
    with suppress(ValueError):
        return Q(at__date=date.fromisoformat(word))
    people = with_address(word) | User.objects.filter(username=word).distinct()
    handles = [word, *(person.handle.hex for person in people)]
    by_person = Q(actor__in=handles) | Q(details__person__in=handles)
    return by_person | Q(tenant__slug=word) | Q(action__startswith=word)
