"""Invitations. The link goes only by mail, so following it proves the address."""

import secrets
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.core.mail import send_mail
from django.core.validators import validate_email
from django.db import transaction
from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.utils import timezone

from accounts import audit, keys
from accounts.errors import Forbidden, Invalid, NotFound, QuotaExceeded
from accounts.members.address import public_url
from accounts.members.people import with_address
from accounts.models import AuditEntry, Membership, Tenant, User
from accounts.models.people import Invitation
from accounts.plans import require_active
from accounts.tenants import new_tenant_for
from memoryproject.operations.accounts import mail

DAYS = 7
MAX_A_DAY = 50


def still_open() -> QuerySet[Invitation]:
    return Invitation.objects.filter(accepted_at=None, expires_at__gt=timezone.now())


@transaction.atomic
def invite(
    *, email: str, by: User | None, tenant: Tenant | None = None, role: str = Membership.Role.OWNER
) -> tuple[Invitation, str]:
    """Mails the link, and ends an earlier one. `by` is None for the command line."""
    email, token = _address(email), secrets.token_urlsafe(32)
    if by and not by.is_operator:
        _require_moderation(by)
    still_open().filter(email=email, tenant=tenant).delete()
    invitation = Invitation.objects.create(
        email=email,
        tenant=tenant,
        role=role,
        digest=keys.digest(token),
        invited_by=by,
        expires_at=timezone.now() + timedelta(days=DAYS),
    )
    audit.record(
        "invitation.create",
        actor=by.handle.hex if by else "",
        tenant_id=invitation.tenant_id,
        invitation=invitation.pk,
    )
    link = f"{public_url()}/account/invitation/?token={token}"
    text = render_to_string(
        "account/email/invitation.txt", {"invitation": invitation, "link": link, "days": DAYS}
    )
    with mail.sending():
        send_mail("An invitation to Memory MCP", text, None, [email])
    return invitation, link


def by_token(token: str) -> Invitation:
    if invitation := still_open().filter(digest=keys.digest(token)).first():
        return invitation
    raise _gone()


@transaction.atomic
def accept(invitation: Invitation, person: User) -> Membership:
    if not with_address(invitation.email).filter(pk=person.pk).exists():
        raise Forbidden(
            f"This invitation is for {invitation.email}.",
            guidance="Sign in with that address, or ask for an invitation to yours.",
        )
    if not still_open().filter(pk=invitation.pk).update(accepted_at=timezone.now()):
        raise _gone()
    if invitation.tenant:
        require_active(invitation.tenant.state)
        member, _ = Membership.objects.get_or_create(
            tenant=invitation.tenant, user=person, defaults={"role": invitation.role}
        )
    else:
        member = new_tenant_for(person)
    audit.record(
        "invitation.accept",
        actor=person.handle.hex,
        tenant_id=member.tenant_id,
        invitation=invitation.pk,
    )
    return member


def _address(email: str) -> str:
    email = email.strip().lower()
    try:
        validate_email(email if len(email) <= 254 else "")
    except ValidationError:
        raise Invalid("email: is not an email address.") from None
    return email


def _require_moderation(person: User) -> None:
    """Otherwise anyone with an account could send mail in our name without end."""
    since = timezone.now() - timedelta(days=1)
    sent = AuditEntry.objects.filter(
        action="invitation.create", actor=person.handle.hex, at__gt=since
    )
    if sent.count() >= MAX_A_DAY:
        raise QuotaExceeded(
            f"You have sent {MAX_A_DAY} invitations within a day.",
            guidance="Send the rest tomorrow.",
            retry_after=3600,
        )


def _gone() -> NotFound:
    return NotFound(
        "This invitation has been used or withdrawn, or has expired.", guidance="Ask for another."
    )
