"""The look into one tenant's memory: inside its scope, after a recent sign-in, and audited."""

from typing import Any

from django.contrib.admin.views.main import ChangeList
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import reverse

from accounts import end_users
from accounts.errors import NotFound
from accounts.models import Tenant
from accounts.scope import tenant_scope
from memoryproject.admin.display import column, memory_address, memory_links, moment
from memoryproject.admin.site import Links, OperatorAdmin
from memoryproject.auth.signin.sessions import person_of
from memoryproject.operations.operator import inspection
from memoryproject.operations.operator.records import Records


class RecordList(ChangeList):
    def url_for_result(self, result: Any) -> str:
        assert isinstance(self.model_admin, MemoryAdmin)
        return memory_address(self.model_admin.tenant.pk, self.model_admin.kind, result.public_id)


class MemoryAdmin(OperatorAdmin):
    """One is made for each request, for the tenant in its address, and none is registered."""

    kind: str
    label = ""

    def __init__(self, tenant: Tenant, site: Any) -> None:
        self.tenant = tenant
        super().__init__(self.records().model, site)

    def records(self) -> Records:
        """The tenant's rows, with what the columns need. Each has a `public_id`."""
        raise NotImplementedError

    def look(self, request: HttpRequest, public_id: str = "") -> HttpResponse:
        """The list, or one record's page."""
        with tenant_scope(self.tenant.pk):
            if public_id:
                response = self.change_view(request, public_id)
            else:
                response = self.changelist_view(request)
            if isinstance(response, TemplateResponse):
                response.render()  # Templates read rows, which they see only inside the scope.
                listed = (response.context_data or {}).get("cl")
                seen = [row.public_id for row in listed.result_list] if listed else [public_id]
                inspection.note_look(person_of(request), self.tenant, self.kind, seen)
        return response

    def get_queryset(self, request: HttpRequest) -> Records:
        return self.records()

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return RecordList

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> Any:
        if record := self.records().filter(public_id=object_id).first():
            return record
        raise NotFound("This tenant has no such record.", guidance="It may have been erased.")

    def trail(self, request: HttpRequest) -> Links:
        root = self.tenant.parent or self.tenant
        whose = f"end user {self.tenant.user_id}" if self.tenant.parent else root
        return [
            *tenant_trail(root),
            *([("End users", memory_address(root.pk, "users"))] if self.tenant.parent else []),
            (
                f"{self.label or self.kind.capitalize()} of {whose}",
                memory_address(self.tenant.pk, self.kind),
            ),
        ]

    def tools(self, request: HttpRequest, obj: Any = None) -> Links:
        return [(kind, memory_address(self.tenant.pk, kind)) for kind in inspection.KINDS]


class EndUserAdmin(MemoryAdmin):
    """An application's ids for its users may be personal data, and are guarded as such."""

    kind, label = "users", "End users"
    list_display = fields = ["user_id", "since", "memory"]
    list_display_links = None
    search_fields = ["user_id"]

    since = column("created_at", "since", moment)

    def records(self) -> Records:
        return end_users.of_tenant(self.tenant.pk).annotate(public_id=F("slug"))

    def memory(self, user: Tenant) -> str:
        return memory_links(user)


def tenant_trail(tenant: Tenant) -> Links:
    return [
        ("Tenants", reverse("admin:accounts_tenant_changelist")),
        (str(tenant), reverse("admin:accounts_tenant_change", args=[tenant.pk])),
    ]
