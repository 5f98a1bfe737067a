"""Users, their memberships and their keys. No page shows a hash of a password or a key."""

from typing import Any

from allauth.mfa.models import Authenticator
from django.contrib import admin, messages
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest

from accounts.models import ApiKey, Membership, User
from memoryproject.admin.display import (
    Table,
    badge,
    column,
    list_address,
    moment,
    tenant_link,
    user_link,
)
from memoryproject.admin.site import Links, OperatorAdmin
from memoryproject.auth.signin.sessions import person_of
from memoryproject.operations.operator import people


def searching(user: str, tenant: str) -> list[str]:
    """Search fields, given the paths to a user and a tenant."""
    return [f"{user}__email", f"{user}__company_email", f"{tenant}__slug", f"{tenant}__name"]


class UserAdmin(OperatorAdmin):
    list_display = ["address", "name", "signs_in_by", "two_factor", "operator", "joined", "seen"]
    list_filter = [("last_login", admin.DateFieldListFilter)]
    search_fields = ["email", "company_email", "emailaddress__email", "first_name", "=handle"]
    search_help_text = "An address, a name, or the handle that the audit log gives."
    actions = ["sign_out"]
    fields = [*list_display, "its_handle"]

    name = column("first_name", "name", lambda name: name or None)
    its_handle = column("handle", show=lambda handle: handle.hex)
    joined = column("date_joined", "joined", moment)
    seen = column("last_login", "last signed in", moment)

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        factors = Authenticator.objects.filter(user=OuterRef("pk"))
        return User.objects.annotate(has_factor=Exists(factors))

    @admin.display(ordering="email")
    def address(self, person: User) -> str:
        return str(person)

    def signs_in_by(self, person: User) -> str:
        return person.issuer or ("password" if person.email else "printed link")

    @admin.display(description="two-factor", boolean=True, ordering="has_factor")
    def two_factor(self, person: Any) -> bool:
        return bool(person.has_factor)

    @admin.display(boolean=True)
    def operator(self, person: User) -> bool:
        return person.is_operator

    def tools(self, request: HttpRequest, obj: Any = None) -> Links:
        if obj is None:
            return []
        return [
            ("Keys", list_address("accounts_apikey", membership__user=obj.pk)),
            ("Audit log", list_address("accounts_auditentry", q=obj.handle.hex)),
        ]

    def tables(self, obj: User) -> list[Table]:
        theirs = obj.memberships.select_related("tenant").order_by("pk")
        rows = [[tenant_link(one.tenant), one.role, moment(one.created_at)] for one in theirs]
        return [Table("Memberships", ["Tenant", "Role", "Since"], rows)]

    @admin.action(description="Sign selected users out everywhere")
    def sign_out(self, request: HttpRequest, chosen: QuerySet[User]) -> None:
        ended = sum(people.sign_out(person_of(request), person) for person in chosen)
        messages.success(request, f"Sessions ended: {ended}.")


class MembershipAdmin(OperatorAdmin):
    list_display = fields = ["member", "its_tenant", "role", "since"]
    list_display_links = None
    list_filter = ["role"]
    list_select_related = ["user", "tenant"]
    search_fields = searching("user", "tenant")
    search_help_text = "A member's address, or a tenant's name or slug."

    member = column("user", show=user_link)
    its_tenant = column("tenant", show=tenant_link)
    since = column("created_at", "since", moment)

    def title_of(self, obj: Membership) -> str:
        return f"{obj.user} in {obj.tenant}"


class KeyAdmin(OperatorAdmin):
    list_display = ["key", "status", "its_tenant", "member", "read_only", "used", "expires"]
    list_filter = ["read_only", ("revoked_at", admin.EmptyFieldListFilter)]
    list_select_related = ["membership__user", "membership__tenant"]
    linked_by = ("membership__user", "membership__tenant")
    search_fields = ["name", "=key_id", *searching("membership__user", "membership__tenant")]
    search_help_text = "A key's name or id, a member's address, or a tenant's name or slug."
    actions = ["revoke"]
    fields = [*list_display, "projects", "allowed_tags", "made", "revoked"]

    made = column("created_at", "made", moment)
    used = column("last_used_at", "last used", moment)
    expires = column("expires_at", "expires", moment)
    revoked = column("revoked_at", "revoked", moment)

    @admin.display(ordering="name")
    def key(self, key: ApiKey) -> str:
        return str(key)

    def status(self, key: ApiKey) -> str:
        return badge(key.state)

    @admin.display(description="tenant", ordering="membership__tenant__slug")
    def its_tenant(self, key: ApiKey) -> str | None:
        return tenant_link(key.membership.tenant)

    @admin.display(ordering="membership__user__email")
    def member(self, key: ApiKey) -> str:
        return user_link(key.membership.user)

    @admin.action(description="Revoke selected keys")
    def revoke(self, request: HttpRequest, chosen: QuerySet[ApiKey]) -> None:
        in_force = list(chosen.filter(revoked_at=None))
        for key in in_force:
            people.revoke_key(person_of(request), key)
        messages.success(request, f"Revoked: {len(in_force)}.")
