"""What an operator can ask to see. Each function answers one route."""

from pydantic import Field

from accounts.models import AuditEntry, Plan, Tenant, User
from accounts.models.people import Invitation
from accounts.plans import default_plan
from memoryproject.models import Job
from memoryproject.operations.framework import quotas
from memoryproject.operations.framework.arguments import Label
from memoryproject.operations.framework.paging import Id, PagingById
from memoryproject.operations.framework.replies import Reply, reply
from memoryproject.operations.operator import inspection, tenants
from memoryproject.operations.operator.permissions import ById, require_operator
from memoryproject.operations.operator.rows import Row, invitation_row, plan_row, tenant_row


class Tenants(PagingById):
    slug: Label | None = None
    state: Tenant.State | None = None


class Look(ById, inspection.Search):
    kind: Label = Field(description=f"One of {', '.join(inspection.KINDS)}.")


class Jobs(PagingById):
    tenant_id: Id | None = None
    state: Job.State | None = None


class AuditEntries(PagingById):
    tenant_id: Id | None = None
    action: Label | None = None
    actor: Label | None = None


def list_tenants(operator: User, arguments: Tenants) -> Reply[list[Row]]:
    """Tenants, newest first. The query takes `slug`, `state`, `limit` and `before`."""
    require_operator(operator)
    rows = arguments.of(
        Tenant.objects.filter(parent=None, **arguments.filters).select_related("plan")
    )
    return reply([tenant_row(tenant) for tenant in rows])


def show_tenant(operator: User, arguments: ById) -> Reply[Row]:
    """A tenant with its members, its usage and the state of its embeddings."""
    require_operator(operator)
    tenant = tenants.find(arguments.id)
    members = [
        {"person": str(each.user), "handle": each.user.handle.hex, "role": each.role}
        for each in tenant.memberships.select_related("user").order_by("pk")
    ]
    state = {"usage": quotas.usage(tenant.pk), "embeddings": inspection.embedding_state(tenant)}
    return reply(tenant_row(tenant) | {"members": members} | state)


def look(operator: User, arguments: Look) -> Reply[list[Row]]:
    """The tenant's memory. The query takes `kind`, `q`, `limit` and `before`. It is audited."""
    return reply(inspection.look(operator, tenants.find(arguments.id), arguments.kind, arguments))


def list_plans(operator: User) -> Reply[list[Row]]:
    """Every plan. A null limit is no limit."""
    require_operator(operator)
    default_plan()
    return reply([plan_row(plan) for plan in Plan.objects.order_by("name")])


def list_invitations(operator: User, arguments: PagingById) -> Reply[list[Row]]:
    """Invitations, newest first. The query takes `limit` and `before`."""
    require_operator(operator)
    return reply([invitation_row(each) for each in arguments.of(Invitation.objects.all())])


def list_jobs(operator: User, arguments: Jobs) -> Reply[list[Row]]:
    """Jobs, newest first. The query takes `tenant_id`, `state`, `limit` and `before`."""
    require_operator(operator)
    shown = ("id", "tenant_id", "kind", "state", "attempts", "due_at", "finished_at", "error")
    return reply(arguments.of(Job.objects.filter(**arguments.filters).values(*shown)))


def audit_log(operator: User, arguments: AuditEntries) -> Reply[list[Row]]:
    """Newest first. The query takes `tenant_id`, `action`, `actor`, `limit` and `before`."""
    require_operator(operator)
    return reply(arguments.of(AuditEntry.objects.filter(**arguments.filters).values()))
