"""Plans, invitations and jobs."""

from collections.abc import Mapping

from django.db import transaction
from django.db.models import QuerySet

from accounts.errors import NotFound
from accounts.models import Plan, User
from accounts.models.people import Invitation
from memoryproject.models import Job
from memoryproject.operations.accounts import invitations
from memoryproject.operations.jobs import jobs
from memoryproject.operations.operator.permissions import note, require_operator


def find_plan(name: str) -> Plan:
    if plan := Plan.objects.filter(name=name).first():
        return plan
    raise NotFound("plan: there is none with this name.", guidance="See the list of plans.")


@transaction.atomic
def save_plan(operator: User, name: str, limits: Mapping[str, int | None]) -> Plan:
    """Makes the plan or changes it. Its tenants meet the new limits with their next call."""
    note(operator, "plan.save", plan=name, **limits)
    return Plan.objects.update_or_create(name=name, defaults=limits)[0]


def invite(operator: User, email: str) -> tuple[Invitation, str]:
    """To sign up and have a tenant of one's own. Into a tenant, only its owners invite."""
    require_operator(operator)
    return invitations.invite(email=email, by=operator)


@transaction.atomic
def withdraw(operator: User, invitation_id: int) -> None:
    invitation = Invitation.objects.filter(pk=invitation_id, accepted_at=None).first()
    if invitation is None:
        raise NotFound("There is no such open invitation.", guidance="See the list of invitations.")
    note(operator, "invitation.withdraw", invitation.tenant_id, invitation=invitation.pk)
    invitation.delete()


@transaction.atomic
def retry(operator: User, chosen: QuerySet[Job]) -> int:
    """Queues again those of the jobs that failed for good, and says how many."""
    failed = chosen.filter(state=Job.State.FAILED).order_by()
    total = 0
    for tenant_id in set(failed.values_list("tenant_id", flat=True)):
        number = jobs.revive(failed.filter(tenant_id=tenant_id))
        note(operator, "job.retry", tenant_id, jobs=number)
        jobs.wake(tenant_id)
        total += number
    return total
