"""Tenants: their state, plan and usage, and the look into their memory."""

from collections.abc import Callable
from datetime import UTC
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import URLPattern, path

from accounts.errors import Conflict, Invalid
from accounts.models import Tenant, User
from memoryproject.admin.site import OperatorAdmin, stale
from memoryproject.auth.signin.sessions import person_of
from memoryproject.operations.framework import quotas
from memoryproject.operations.operator import inspection, tenants


class TenantAdmin(OperatorAdmin):
    offers = ("change",)
    list_display = ["slug", "id", "state", "plan", "members", "created_at"]
    list_filter = ["state", "plan"]
    search_fields = ["slug", "=id", "memberships__user__email", "memberships__user__company_email"]
    search_help_text = "A slug, a member's address, or the id that the logs give."
    actions = ["suspend", "resume"]
    fields = ["slug", "state", "plan", "members", "created_at", "usage", "embeddings", "memory"]
    readonly_fields = ["slug", "state", "members", "created_at", "usage", "embeddings", "memory"]
    change_form_template = "admin/tenant.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Tenant]:
        tenants = Tenant.objects.filter(parent=None)
        return tenants.select_related("plan").prefetch_related("memberships__user")

    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        return [
            path("<int:pk>/purge/", guarded(self.purge), name="tenant_purge"),
            path("<int:pk>/memory/<slug:kind>/", guarded(self.look), name="tenant_memory"),
            *super().get_urls(),
        ]

    def formfield_for_dbfield(self, db_field: Any, request: Any, **kwargs: Any) -> Any:
        return db_field.formfield(empty_label="No plan, and so no quotas")

    def save_model(self, request: HttpRequest, obj: Tenant, form: Any, change: bool) -> None:
        if form.has_changed():
            tenants.set_plan(person_of(request), obj, obj.plan)

    def members(self, tenant: Tenant) -> str:
        return ", ".join(f"{each.user} ({each.role})" for each in tenant.memberships.all())

    def usage(self, tenant: Tenant) -> str:
        return render_to_string("admin/tenant_usage.html", {"usage": quotas.usage(tenant.pk)})

    def embeddings(self, tenant: Tenant) -> str:
        spaces = inspection.embedding_state(tenant)
        return render_to_string("admin/tenant_embeddings.html", {"spaces": spaces})

    def memory(self, tenant: Tenant) -> str:
        context = {"tenant": tenant, "kinds": inspection.KINDS}
        return render_to_string("admin/tenant_kinds.html", context)

    @admin.action(description="Suspend selected tenants")
    def suspend(self, request: HttpRequest, chosen: QuerySet[Tenant]) -> None:
        _for_each(request, chosen, tenants.suspend)

    @admin.action(description="Resume selected tenants")
    def resume(self, request: HttpRequest, chosen: QuerySet[Tenant]) -> None:
        _for_each(request, chosen, tenants.resume)

    def purge(self, request: HttpRequest, pk: int) -> HttpResponse:
        tenant = tenants.find(pk)
        if again := stale(request):
            return again
        if request.method == "POST":
            try:
                tenants.purge(person_of(request), tenant, confirm=request.POST.get("confirm", ""))
            except (Conflict, Invalid) as failure:
                messages.error(request, f"{failure} {failure.guidance}")
            else:
                messages.success(request, f"{tenant} is purged.")
                return redirect("admin:accounts_tenant_changelist")
        return self._page(request, "admin/tenant_purge.html", tenant, title=f"Purge {tenant}")

    def look(self, request: HttpRequest, pk: int, kind: str) -> HttpResponse:
        tenant = tenants.find(pk)
        if again := stale(request):
            return again
        search = inspection.Search.read(request.GET.dict(), UTC)
        rows = inspection.look(person_of(request), tenant, kind, search)
        return self._page(
            request,
            "admin/tenant_memory.html",
            tenant,
            title=f"{kind.capitalize()} of {tenant}",
            kinds=inspection.KINDS,
            search=search,
            rows=rows,
            older=rows[-1]["id"] if len(rows) == search.limit else None,
        )

    def _page(self, request: HttpRequest, name: str, tenant: Tenant, **more: Any) -> HttpResponse:
        context = self.admin_site.each_context(request) | {"tenant": tenant} | more
        return render(request, name, context)


def _for_each(
    request: HttpRequest, chosen: QuerySet[Tenant], deed: Callable[[User, Tenant], None]
) -> None:
    for tenant in chosen:
        try:
            deed(person_of(request), tenant)
            messages.success(request, f"{tenant} is {tenant.state}.")
        except Conflict as failure:
            messages.error(request, str(failure))
