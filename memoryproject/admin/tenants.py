"""Tenants: their state, plan and usage, and the ways into their memory."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import URLPattern, path
from django.views.decorators.http import require_POST, require_safe

from accounts.errors import Conflict, Invalid, NotFound
from accounts.models import Tenant, User
from memoryproject.admin.display import (
    Table,
    badge,
    column,
    list_address,
    memory_address,
    memory_links,
    moment,
    tenant_label,
    user_link,
)
from memoryproject.admin.memory import EndUserAdmin, tenant_trail
from memoryproject.admin.records import (
    ClaimAdmin,
    EntityAdmin,
    EpisodeAdmin,
    FactAdmin,
    TripleAdmin,
)
from memoryproject.admin.site import Links, OperatorAdmin, stale
from memoryproject.auth.signin.sessions import person_of
from memoryproject.operations.framework import quotas
from memoryproject.operations.operator import inspection, tenants

Deed = Callable[[User, Tenant], None]
MEMORY_ADMINS = {
    each.kind: each
    for each in (EpisodeAdmin, FactAdmin, ClaimAdmin, EntityAdmin, TripleAdmin, EndUserAdmin)
}


class TenantAdmin(OperatorAdmin):
    offers = ("change",)
    list_display = ["title", "status", "plan", "members", "memory", "created"]
    list_filter = ["state", "plan"]
    search_fields = [
        "name",
        "slug",
        "=id",
        "memberships__user__email",
        "memberships__user__company_email",
    ]
    search_help_text = "A name or slug, a member's address, or the id that the logs give."
    actions = ["suspend", "resume"]
    fields = ["slug", "id", "status", "plan", "created", "memory", "embeddings"]
    readonly_fields = ["slug", "id", "status", "created", "memory", "embeddings"]
    change_form_template = "admin/tenant.html"

    status = column("state", show=badge)
    created = column("created_at", "created", moment)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Tenant]:
        tenants = Tenant.objects.filter(parent=None)
        return tenants.select_related("plan").prefetch_related("memberships__user")

    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        move, look = guarded(require_POST(self.move)), guarded(require_safe(self.look))
        return [
            path("<int:pk>/suspend/", move, {"deed": tenants.suspend}, name="tenant_suspend"),
            path("<int:pk>/resume/", move, {"deed": tenants.resume}, name="tenant_resume"),
            path("<int:pk>/purge/", guarded(self.purge), name="tenant_purge"),
            path("<int:pk>/memory/<slug:kind>/", look, name="tenant_memory"),
            path("<int:pk>/memory/<slug:kind>/<public_id>/", look, name="tenant_record"),
            *super().get_urls(),
        ]

    def formfield_for_dbfield(self, db_field: Any, request: Any, **kwargs: Any) -> Any:
        return db_field.formfield(empty_label="No plan, and so no quotas")

    def save_model(self, request: HttpRequest, obj: Tenant, form: Any, change: bool) -> None:
        if form.has_changed():
            tenants.set_plan(person_of(request), obj, obj.plan)

    @admin.display(description="tenant", ordering="name")
    def title(self, tenant: Tenant) -> str:
        return tenant_label(tenant)

    def members(self, tenant: Tenant) -> str:
        first, *others = [str(each.user) for each in tenant.memberships.all()] or ["nobody"]
        return f"{first} and {len(others)} more" if others else first

    def memory(self, tenant: Tenant) -> str:
        return memory_links(tenant)

    def embeddings(self, tenant: Tenant) -> str:
        spaces = inspection.embedding_state(tenant)
        return render_to_string("admin/tenant_embeddings.html", {"spaces": spaces})

    def tools(self, request: HttpRequest, obj: Any = None) -> Links:
        if obj is None:
            return []
        return [
            ("End users", memory_address(obj.pk, EndUserAdmin.kind)),
            ("Keys", list_address("accounts_apikey", membership__tenant=obj.pk)),
            ("Jobs", list_address("memoryproject_job", q=obj.slug)),
            ("Audit log", list_address("accounts_auditentry", q=obj.slug)),
        ]

    def tables(self, obj: Tenant) -> list[Table]:
        members = [
            [user_link(each.user), each.role, moment(each.created_at)]
            for each in obj.memberships.all()
        ]
        usage = [
            [
                row["label"].capitalize(),
                "not counted" if row["used"] is None else f"{row['used']:,}",
                "no limit" if row["most"] is None else f"{row['most']:,}",
            ]
            for row in quotas.usage(obj.pk)
        ]
        return [
            Table("Members", ["Person", "Role", "Since"], members),
            Table("Usage", ["Limit", "Used", "Of"], usage),
        ]

    @admin.action(description="Suspend selected tenants")
    def suspend(self, request: HttpRequest, chosen: QuerySet[Tenant]) -> None:
        for tenant in chosen:
            _do(request, tenant, tenants.suspend)

    @admin.action(description="Resume selected tenants")
    def resume(self, request: HttpRequest, chosen: QuerySet[Tenant]) -> None:
        for tenant in chosen:
            _do(request, tenant, tenants.resume)

    def move(self, request: HttpRequest, pk: int, deed: Deed) -> HttpResponse:
        _do(request, tenants.find(pk), deed)
        return redirect("admin:accounts_tenant_change", pk)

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
        context = {"tenant": tenant, "title": f"Purge {tenant}", "trail": tenant_trail(tenant)}
        context |= self.admin_site.each_context(request)
        return render(request, "admin/tenant_purge.html", context)

    def look(self, request: HttpRequest, pk: int, kind: str, public_id: str = "") -> HttpResponse:
        if kind not in MEMORY_ADMINS or "\0" in public_id:
            raise NotFound("There is nothing here.", guidance="Check the address.")
        model_admin = MEMORY_ADMINS[kind](inspection.find_memory(pk), self.admin_site)
        return stale(request) or model_admin.look(request, public_id)


def _do(request: HttpRequest, tenant: Tenant, deed: Deed) -> None:
    try:
        deed(person_of(request), tenant)
        messages.success(request, f"{tenant} is {tenant.state}.")
    except Conflict as failure:
        messages.error(request, str(failure))
