"""One-use sign-in links. Whoever has the command line has the database, so one is proof enough."""

import secrets
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from accounts import audit, keys
from accounts.errors import Forbidden
from accounts.members.address import public_url
from accounts.models import Membership
from accounts.models.people import SignInLink

MINUTES = 15


@transaction.atomic
def new_link(member: Membership) -> str:
    token = secrets.token_urlsafe(32)
    expires_at = timezone.now() + timedelta(minutes=MINUTES)
    SignInLink.objects.create(digest=keys.digest(token), membership=member, expires_at=expires_at)
    return f"{public_url()}/account/link/?token={token}"


def holder(token: str) -> Membership:
    link = SignInLink.objects.filter(
        digest=keys.digest(token), expires_at__gt=timezone.now(), membership__user__is_active=True
    ).first()
    if link is None:
        raise _spent()
    return link.membership


@transaction.atomic
def spend(token: str) -> Membership:
    member = holder(token)
    # Of two browsers that race with one link, only one deletes it.
    if not SignInLink.objects.filter(digest=keys.digest(token)).delete()[0]:
        raise _spent()
    audit.record("link.use", actor=member.user.handle.hex, tenant_id=member.tenant_id)
    return member


def _spent() -> Forbidden:
    return Forbidden(
        "This link has been used, or has expired.", guidance="`memory_mcp sign-in` prints another."
    )
