"""Deleting an account, and every memory that would be left without an owner."""

from allauth.account.models import EmailAddress
from django.db import transaction
from django.db.models import Q
from pydantic import Field
from typing_extensions import TypedDict

from accounts import audit
from accounts.errors import Invalid
from accounts.models import ApiKey, Membership, Tenant, User
from accounts.models.people import Grant, Invitation
from accounts.tenants import LOCAL, default_names
from memoryproject.operations.accounts import mail
from memoryproject.operations.accounts.team import is_last_owner
from memoryproject.operations.erasure.delete_tenant import purge_tenant
from memoryproject.operations.framework.arguments import Arguments, Label
from memoryproject.operations.framework.replies import Reply, reply

PHRASE = "delete my account"


class Confirmation(Arguments):
    phrase: Label = Field(description=f"Must be: {PHRASE}")


class Deletion(TypedDict):
    erased: list[str]
    left: list[str]


def preview_deletion(person: User) -> Reply[Deletion]:
    """Which tenants deleting the account would erase, and which it would only leave."""
    erased, left = ([tenant.slug for tenant in tenants] for tenants in fates_of(person))
    return reply({"erased": erased, "left": left})


def fates_of(person: User) -> tuple[list[Tenant], list[Tenant]]:
    """The tenants that would be erased, and those that would be left."""
    erased: list[Tenant] = []
    left: list[Tenant] = []
    for member in person.memberships.select_related("tenant").order_by("pk"):
        (erased if is_last_owner(member) else left).append(member.tenant)
    return erased, left


def delete_account(person: User, arguments: Confirmation) -> Reply[Deletion]:
    """Deletes the account for good. It needs a sign-in within the last ten minutes."""
    if arguments.phrase.lower() != PHRASE:
        raise Invalid(f"phrase: must be “{PHRASE}”.", guidance="Nothing has been deleted.")
    # The person goes last, so that if erasure is cut short they can sign in and ask again.
    fates = _shut_out(person)
    for tenant in Tenant.objects.filter(slug__in=fates["erased"]):
        purge_tenant(tenant, author=person.handle.hex)
    _forget(person, fates["erased"])
    return reply(fates)


@transaction.atomic
def _shut_out(person: User) -> Deletion:
    # Locked, or two owners who leave at once would each count on the other.
    theirs = Tenant.objects.filter(pk__in=person.memberships.values("tenant")).order_by("pk")
    list(theirs.select_for_update(no_key=True))
    fates = preview_deletion(person)["result"]
    doomed = Q(tenant__slug__in=fates["erased"])
    Tenant.objects.filter(slug__in=fates["erased"]).update(state=Tenant.State.DELETED)
    Invitation.objects.filter(doomed | Q(invited_by=person)).delete()
    others = Membership.objects.filter(doomed).exclude(user=person)
    mail.tell_of_deletion(others, "its only owner deleted their account")
    others.delete()
    # The memories that they leave must not go on bearing their name.
    theirs.filter(slug__in=fates["left"], name__in=default_names(person)).update(name="Team memory")
    person.memberships.exclude(doomed).delete()
    ApiKey.objects.filter(membership__user=person).delete()
    Grant.objects.filter(membership__user=person).delete()
    return fates


@transaction.atomic
def _forget(person: User, erased: list[str]) -> None:
    """What is left is each tenant's empty row, and audit entries that name a random handle."""
    for tenant in Tenant.objects.filter(slug__in=erased):
        audit.record("tenant.delete", actor=person.handle.hex, tenant_id=tenant.pk)
        if tenant.slug == LOCAL:  # Every command falls back on this slug, so it must be free again.
            Tenant.objects.filter(pk=tenant.pk).update(slug=f"{LOCAL}-deleted-{tenant.pk}")
    audit.record("account.delete", actor=person.handle.hex)
    verified = EmailAddress.objects.filter(user=person, verified=True).values("email")
    # An invitation to an address that they never proved may be somebody else's.
    theirs = Q() if person.company_email_verified else Q(accepted_at__isnull=False)
    company = Q(email=person.company_email) & theirs
    Invitation.objects.filter(Q(email__in=verified) | company).delete()
    person.delete()
