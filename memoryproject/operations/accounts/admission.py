"""Who may have an account, and the tenant that they start in."""

import secrets
from contextlib import suppress
from dataclasses import dataclass

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.db import transaction

from accounts import audit
from accounts.errors import Conflict, Failure, Forbidden
from accounts.models import User
from accounts.models.people import Invitation
from accounts.tenants import new_tenant_for
from memory.redaction import storable
from memoryproject.operations.accounts import invitations, profile
from memoryproject.operations.framework.replies import Reply


@dataclass(frozen=True, kw_only=True)
class Identity:
    """What the company's provider vouches for."""

    issuer: str
    subject: str
    email: str
    email_verified: bool
    name: str


def is_open() -> bool:
    return bool(settings.SIGNUP_MODE == "open")


def may_start_tenant(person: User) -> bool:
    return is_open() or person.is_operator


@transaction.atomic
def start_tenant(person: User) -> Reply[profile.TenantEntry]:
    """Gives a person who has no tenant one of their own, where sign-up is open."""
    if not may_start_tenant(person):
        raise Forbidden("This service is by invitation.", guidance="Ask an owner to invite you.")
    User.objects.select_for_update(no_key=True).get(pk=person.pk)  # A double click starts one.
    if profile.places_of(person).exists():
        raise Conflict("You have a memory already.", guidance="Reload the page to see it.")
    member = new_tenant_for(person)
    audit.record("tenant.create", actor=person.handle.hex, tenant_id=member.tenant_id)
    return profile.get_tenant(member)


def admit(person: User, invitation: Invitation | None) -> None:
    """Call in the transaction that makes `person`, which a refusal undoes."""
    if invitation:
        member = invitations.accept(invitation, person)
    elif may_start_tenant(person):
        member = new_tenant_for(person)
    else:
        raise Forbidden(
            "This service is by invitation.",
            guidance="Follow the link in your invitation, or ask for one.",
        )
    audit.record("account.create", actor=person.handle.hex, tenant_id=member.tenant_id)


@transaction.atomic
def company_person(identity: Identity, invitation: Invitation | None) -> User:
    """Found by issuer and subject alone: an address can pass to someone else."""
    email = storable(identity.email)[:254]
    address = {"company_email": email, "company_email_verified": identity.email_verified}
    person, created = User.objects.update_or_create(
        issuer=identity.issuer,
        subject=identity.subject,
        defaults=address,
        create_defaults={
            **address,
            "username": new_username(),
            "first_name": storable(identity.name)[:150],
            "password": make_password(None),
        },
    )
    if created:
        # Joining someone's tenant takes the invitation's own page, which says whose it is.
        if invitation is None and identity.email_verified:
            invitation = invitations.still_open().filter(email=email, tenant=None).first()
        admit(person, invitation)
    elif invitation and invitation.email == email:
        with suppress(Failure):  # A suspended tenant must not keep them out of their others.
            invitations.accept(invitation, person)
    return person


def new_username() -> str:
    """Never from the address, or local@… could become the command line's own person."""
    return secrets.token_hex(16)
