"""Plans, invitations and jobs."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from accounts.models import Plan
from accounts.models.people import Invitation
from accounts.plans import Limit, default_plan
from memoryproject.admin.display import badge, column, moment, tenant_link
from memoryproject.admin.site import OperatorAdmin
from memoryproject.auth.signin.sessions import person_of
from memoryproject.models import Job
from memoryproject.operations.operator import service


class PlanAdmin(OperatorAdmin):
    offers = ("add", "change")
    list_display = ["name", *(limit.value for limit in Limit), "tenants_on_it"]
    empty_value_display = "no limit"
    fieldsets = [
        (None, {"fields": ["name"]}),
        (
            "Limits",
            {"fields": [limit.value for limit in Limit], "description": "Empty is no limit."},
        ),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Plan]:
        default_plan()  # So that it can be edited before anyone signs up.
        return Plan.objects.annotate(tenants_on_it=Count("tenants"))

    def get_readonly_fields(self, request: HttpRequest, obj: Plan | None = None) -> list[str]:
        return ["name"] if obj else []

    def tenants_on_it(self, plan: Any) -> int:
        return int(plan.tenants_on_it)

    def save_model(self, request: HttpRequest, obj: Plan, form: Any, change: bool) -> None:
        limits = {limit.value: limit.of(obj) for limit in Limit}
        obj.pk = service.save_plan(person_of(request), obj.name, limits).pk


class InvitationAdmin(OperatorAdmin):
    offers = ("add",)
    list_display = ["email", "its_tenant", "role", "invited_by", "expires", "accepted"]
    list_display_links = None
    list_select_related = ["tenant", "invited_by"]
    search_fields = ["email"]
    actions = ["withdraw"]
    fields = ["email"]

    its_tenant = column("tenant", show=tenant_link)
    expires = column("expires_at", "expires", moment)
    accepted = column("accepted_at", "accepted", moment)

    def save_model(self, request: HttpRequest, obj: Invitation, form: Any, change: bool) -> None:
        invitation, link = service.invite(person_of(request), obj.email)
        obj.pk = invitation.pk
        messages.success(request, f"{invitation.email} is invited. Their link, shown once: {link}")

    def response_add(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect("admin:accounts_invitation_changelist")

    @admin.action(description="Withdraw selected invitations")
    def withdraw(self, request: HttpRequest, chosen: QuerySet[Invitation]) -> None:
        still_open = list(chosen.filter(accepted_at=None))
        for invitation in still_open:
            service.withdraw(person_of(request), invitation.pk)
        messages.success(request, f"Withdrawn: {len(still_open)}.")


class JobAdmin(OperatorAdmin):
    list_display = ["id", "its_tenant", "kind", "status", "attempts", "due", "error"]
    list_filter = ["state", "kind"]
    list_select_related = ["tenant__parent"]
    search_fields = ["=tenant__slug", "=tenant__parent__slug"]
    search_help_text = "A tenant's slug."
    actions = ["retry"]
    fields = ["its_tenant", "kind", "status", "attempts", "due", "finished", "error"]

    its_tenant = column("tenant", show=tenant_link)
    status = column("state", show=badge)
    due = column("due_at", "due", moment)
    finished = column("finished_at", "finished", moment)

    @admin.action(description="Retry selected failed jobs")
    def retry(self, request: HttpRequest, chosen: QuerySet[Job]) -> None:
        messages.success(request, f"Queued again: {service.retry(person_of(request), chosen)}.")
