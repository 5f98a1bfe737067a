"""Making and finding tenants."""

import re
import secrets

from django.contrib.auth.hashers import make_password
from django.db import transaction

from accounts.errors import Invalid, NotFound
from accounts.models import Membership, Tenant, User
from accounts.plans import default_plan
from accounts.principal import Principal

LOCAL = "local"
SLUG = re.compile(r"[a-z0-9][a-z0-9_-]{0,62}")


def owner_of(slug: str, *, create: bool = False) -> Membership:
    """The tenant's first owner. The `local` tenant is made on first use, others with `create`."""
    if not SLUG.fullmatch(slug):
        raise Invalid(f"tenant: {slug!r} must be 1 to 63 lower-case letters, digits, - or _.")
    owners = Membership.objects.filter(tenant__slug=slug, role=Membership.Role.OWNER)
    owners = owners.exclude(tenant__state=Tenant.State.DELETED)
    owners = owners.select_related("tenant", "user").order_by("pk")
    if owner := owners.first():
        return owner
    if Tenant.objects.filter(slug=slug, state=Tenant.State.DELETED).exists():
        raise NotFound(f"tenant: {slug!r} was deleted.", guidance="Use another slug.")
    if create or slug == LOCAL:
        _create(slug)
    if owner := owners.first():
        return owner
    raise NotFound(
        f"tenant: there is no tenant {slug!r}.",
        guidance=f"Make it with `memory_mcp keys create --tenant {slug}`.",
    )


def principal_of(membership: Membership) -> Principal:
    return Principal.of(membership.tenant, author=membership.user.handle.hex)


def new_tenant_for(person: User) -> Membership:
    """The slug outlives the account, so it says nothing of the person."""
    slug = f"memory-{secrets.token_hex(5)}"
    tenant = Tenant.objects.create(slug=slug, name=default_names(person)[0], plan=default_plan())
    return Membership.objects.create(tenant=tenant, user=person, role=Membership.Role.OWNER)


def default_names(person: User) -> list[str]:
    """Best first. Teammates see one beside their own memories, so it says whose this one is."""
    called = (person.first_name, (person.email or person.company_email).partition("@")[0])
    return [f"{name[:50]}'s memory" for name in called if name] or ["My memory"]


@transaction.atomic
def _create(slug: str) -> None:
    user, _ = User.objects.get_or_create(username=LOCAL, defaults={"password": make_password(None)})
    tenant, created = Tenant.objects.get_or_create(slug=slug)
    if created:
        Membership.objects.create(tenant=tenant, user=user, role=Membership.Role.OWNER)


def slug_of(caller: Principal) -> str:
    return Tenant.objects.values_list("slug", flat=True).get(pk=caller.root_id)
