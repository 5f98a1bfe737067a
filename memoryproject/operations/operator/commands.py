"""What an operator can ask to have done. Each function answers one route."""

from typing import Annotated

from pydantic import Field
from typing_extensions import TypedDict

from accounts.models import User
from memoryproject.models import Job
from memoryproject.operations.framework.arguments import Arguments, Label, Many
from memoryproject.operations.framework.paging import Id
from memoryproject.operations.framework.replies import Reply, reply
from memoryproject.operations.operator import service, tenants
from memoryproject.operations.operator.permissions import ById
from memoryproject.operations.operator.rows import Row, invitation_row, plan_row, tenant_row

Count = Annotated[int, Field(ge=0, lt=2**31)]


class Purge(ById):
    confirm: Label = Field(description="The tenant's slug.")


class PlanChoice(ById):
    plan: Label = Field(description="A plan's name.")


class PlanFields(Arguments):
    name: str = Field(pattern=r"^[-a-zA-Z0-9_]{1,63}$")
    stored_bytes: Id | None = None
    episodes: Id | None = None
    ingests_per_minute: Count | None = None
    concurrent_requests: Count | None = None
    concurrent_extractions: Count | None = None
    app_sessions: Count | None = None
    keys: Count | None = None


class Address(Arguments):
    email: Label


class Retry(Arguments):
    tenant_id: Id | None = None
    job_ids: Many[Id] | None = None


class Retried(TypedDict):
    jobs: int


def suspend(operator: User, arguments: ById) -> Reply[Row]:
    """Refuses the tenant's keys, tokens and pages until it is resumed."""
    tenants.suspend(operator, tenant := tenants.find(arguments.id))
    return reply(tenant_row(tenant))


def resume(operator: User, arguments: ById) -> Reply[Row]:
    """Lets a suspended tenant in again."""
    tenants.resume(operator, tenant := tenants.find(arguments.id))
    return reply(tenant_row(tenant))


def purge(operator: User, arguments: Purge) -> Reply[Row]:
    """Erases a suspended tenant for good."""
    tenants.purge(operator, tenant := tenants.find(arguments.id), confirm=arguments.confirm)
    return reply(tenant_row(tenant))


def set_plan(operator: User, arguments: PlanChoice) -> Reply[Row]:
    """Moves the tenant to a plan."""
    tenant = tenants.find(arguments.id)
    tenants.set_plan(operator, tenant, service.find_plan(arguments.plan))
    return reply(tenant_row(tenant))


def remove_plan(operator: User, arguments: ById) -> Reply[Row]:
    """Frees the tenant of all quotas."""
    tenants.set_plan(operator, tenant := tenants.find(arguments.id), None)
    return reply(tenant_row(tenant))


def save_plan(operator: User, arguments: PlanFields) -> Reply[Row]:
    """Makes or replaces a plan. A limit that is left out is no limit."""
    plan = service.save_plan(operator, arguments.name, arguments.model_dump(exclude={"name"}))
    return reply(plan_row(plan))


def invite(operator: User, arguments: Address) -> Reply[Row]:
    """Mails an invitation to sign up. Its link is shown this once."""
    invitation, link = service.invite(operator, arguments.email)
    return reply(invitation_row(invitation) | {"link": link})


def withdraw(operator: User, arguments: ById) -> Reply[str]:
    """Ends an invitation that has not been accepted."""
    service.withdraw(operator, arguments.id)
    return reply("withdrawn")


def retry_jobs(operator: User, arguments: Retry) -> Reply[Retried]:
    """Queues failed jobs again: a tenant's, those that are named, or else all."""
    wanted = {"tenant_id": arguments.tenant_id, "pk__in": arguments.job_ids}
    chosen = Job.objects.filter(**{path: it for path, it in wanted.items() if it is not None})
    return reply({"jobs": service.retry(operator, chosen)})
