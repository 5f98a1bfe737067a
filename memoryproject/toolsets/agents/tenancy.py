"""Which tenant a call is about. A key has one; a local caller has those made on this machine."""

from dataclasses import replace

from pydantic import Field
from typing_extensions import TypedDict

from accounts.errors import Conflict, Forbidden, NotFound
from accounts.models import Membership, Tenant
from accounts.principal import Principal
from accounts.tenants import LOCAL, owner_of, principal_of, slug_of
from memory import ids
from memoryproject.operations.framework.arguments import Arguments, Label
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import iso
from memoryproject.toolsets.agents.uuids import uuid_of


class CreateTenantArguments(Arguments):
    slug: Label = Field(description="Lower-case letters, digits, - and _.")


class TenantEntry(TypedDict):
    id: str
    slug: str
    created_at: str


@operation(writes=True, per_user=False)
def create_tenant(actor: Principal, arguments: CreateTenantArguments) -> TenantEntry:
    """Make a separate memory, or get the one with this slug. With a key, only the key's own."""
    slug = arguments.slug
    if slug != slug_of(actor):
        if not actor.is_local:
            raise Forbidden(
                "slug: a key has one tenant, and cannot make or reach another.",
                guidance="`get_config` gives this key's tenant.",
            )
        owner_of(slug, create=True)
    if (tenant := reachable(actor).get(slug)) is None:
        raise Conflict(f"slug: {slug} is taken.", guidance="Choose another slug.")
    return {"id": tenant_uuid(tenant), "slug": slug, "created_at": iso(tenant.tenant_since)}


def within(caller: Principal, tenant_id: str | None) -> Principal:
    """The caller, in the tenant with this id or slug."""
    if tenant_id is None or tenant_id.lower() == tenant_uuid(caller):
        return caller
    for slug, tenant in reachable(caller).items():
        if tenant_id.lower() in (slug, tenant_uuid(tenant)):
            return tenant
    raise NotFound(
        "tenant_id: there is no such tenant for this caller.",
        guidance="Leave it out, or use the id from `get_config` or `create_tenant`.",
    )


def reachable(caller: Principal) -> dict[str, Principal]:
    """By slug, the caller's own first. A tenant that someone signed up for is never among them."""
    tenants = {slug_of(caller): caller}
    if caller.is_local and not caller.user_id:
        owned = Membership.objects.filter(
            user__username=LOCAL, role=Membership.Role.OWNER, tenant__state=Tenant.State.ACTIVE
        )
        for membership in owned.select_related("tenant", "user").order_by("pk"):
            other = replace(
                principal_of(membership),
                is_local=True,
                read_only=caller.read_only,
                default_project=caller.default_project,
            )
            tenants.setdefault(membership.tenant.slug, other)
    return tenants


def tenant_uuid(caller: Principal) -> str:
    """The same for all of a tenant's end users."""
    key = Tenant.objects.get(pk=caller.root_id).id_key if caller.user_id else caller.id_key
    return uuid_of("tenant", ids.public_id(bytes(key), "tenant"))
