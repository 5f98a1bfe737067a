"""Suspending, resuming and purging tenants, and moving them between plans."""

from django.db import transaction

from accounts.errors import Conflict, Invalid, NotFound
from accounts.models import Plan, Tenant, User
from accounts.tenants import LOCAL
from memoryproject.operations.erasure.delete_tenant import close_tenant, purge_tenant
from memoryproject.operations.framework import quotas
from memoryproject.operations.operator.permissions import note


def find(tenant_id: int) -> Tenant:
    if tenant := Tenant.objects.filter(pk=tenant_id, parent=None).first():
        return tenant
    raise NotFound("id: there is no such tenant.", guidance="See the list of tenants.")


def suspend(operator: User, tenant: Tenant) -> None:
    """Its keys, tokens and pages are refused from the next request on. Nothing is removed."""
    _move(operator, tenant, Tenant.State.SUSPENDED, "tenant.suspend")


def resume(operator: User, tenant: Tenant) -> None:
    _move(operator, tenant, Tenant.State.ACTIVE, "tenant.resume")


def purge(operator: User, tenant: Tenant, *, confirm: str) -> None:
    """Erases its memory and ends its memberships. If that is cut short, repeating it goes on."""
    if confirm != tenant.slug:
        raise Invalid(f"confirm: must be the tenant's slug, {tenant.slug}.")
    if tenant.slug == LOCAL:
        raise Conflict(
            "The command line's own tenant cannot be purged.",
            guidance="Empty it with `memory_mcp erase --everything`.",
        )
    with transaction.atomic():
        note(operator, "tenant.purge", tenant.pk)
        # Suspension comes first, so that the writes in flight have ended.
        if _locked_state(tenant) == Tenant.State.ACTIVE:
            raise Conflict(f"{tenant.slug} is active.", guidance="Suspend it first.")
        close_tenant(tenant)
    purge_tenant(tenant, operator.handle.hex)


@transaction.atomic
def set_plan(operator: User, tenant: Tenant, plan: Plan | None) -> None:
    note(operator, "tenant.plan", tenant.pk, plan=plan and plan.name)
    tenant.plan = plan
    tenant.save(update_fields=["plan"])
    quotas.start_counting(tenant.pk)


@transaction.atomic
def _move(operator: User, tenant: Tenant, state: Tenant.State, action: str) -> None:
    was = _locked_state(tenant)
    if was == Tenant.State.DELETED:
        raise Conflict(f"{tenant.slug} is deleted.", guidance="That cannot be undone.")
    tenant.state = state
    if was != state:
        note(operator, action, tenant.pk)
        tenant.save(update_fields=["state"])


def _locked_state(tenant: Tenant) -> str:
    return Tenant.objects.select_for_update(no_key=True).get(pk=tenant.pk).state
