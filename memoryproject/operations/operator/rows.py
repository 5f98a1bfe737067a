"""Tenants, plans and invitations as an operator's replies show them."""

from typing import Any

from accounts.models import Plan, Tenant
from accounts.models.people import Invitation
from accounts.plans import Limit

Row = dict[str, Any]
TENANT = ("id", "slug", "state", "created_at")
PLAN = ("name", *(limit.value for limit in Limit))


def tenant_row(tenant: Tenant) -> Row:
    return _fields(tenant, TENANT) | {"plan": tenant.plan and tenant.plan.name}


def invitation_row(invitation: Invitation) -> Row:
    return _fields(invitation, ("id", "email", "tenant_id", "role", "expires_at", "accepted_at"))


def plan_row(plan: Plan) -> Row:
    return _fields(plan, PLAN)


def _fields(row: object, names: tuple[str, ...]) -> Row:
    return {name: getattr(row, name) for name in names}
