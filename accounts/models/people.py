"""People, their places in tenants, and what lets them or their programs in."""

import uuid

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import AbstractUser
from django.contrib.postgres.fields import ArrayField
from django.contrib.sessions.base_session import AbstractBaseSession
from django.db import models
from django.db.models.functions import Now
from django.db.models.signals import pre_delete
from django.dispatch import receiver
from django.utils import timezone

from accounts.models.tenants import Tenant


class User(AbstractUser):
    # Episodes name their author by this, so that they outlive the account and survive an export.
    handle = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    # Someone who comes by company sign-in is known by these two. Their address is kept apart
    # from `email`, so that it leads to no password reset and claims nobody else's account.
    issuer = models.TextField(blank=True, editable=False)
    subject = models.TextField(blank=True, editable=False)
    company_email = models.EmailField(blank=True, editable=False)
    company_email_verified = models.BooleanField(default=False, editable=False)

    class Meta(AbstractUser.Meta):  # type: ignore[name-defined, misc]
        constraints = [
            models.UniqueConstraint(
                fields=["issuer", "subject"], condition=~models.Q(issuer=""), name="one_identity"
            )
        ]

    def __str__(self) -> str:
        return self.email or self.company_email or self.first_name or self.username

    @property
    def mail_address(self) -> str:
        """Blank if there is none that is known to be theirs."""
        return self.email or (self.company_email if self.company_email_verified else "")

    @property
    def is_operator(self) -> bool:
        """Granted by the command line, which sets `is_staff`, or by the settings."""
        listed = (self.issuer, self.subject) in settings.OPERATOR_IDENTITIES
        return self.is_active and (self.is_staff or listed)


class Membership(models.Model):
    class Role(models.TextChoices):
        OWNER = "owner"
        MEMBER = "member"

    tenant = models.ForeignKey(Tenant, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=16, choices=Role)
    created_at = models.DateTimeField(db_default=Now(), editable=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "user"], name="one_membership")]

    @property
    def is_owner(self) -> bool:
        return self.role == self.Role.OWNER


class ApiKey(models.Model):
    """A member's key. Its secret is stored only as a keyed hash."""

    key_id = models.CharField(max_length=16, unique=True)
    digest = models.BinaryField()
    membership = models.ForeignKey(Membership, models.CASCADE, related_name="keys")
    name = models.CharField(max_length=100, blank=True)
    read_only = models.BooleanField(default=False)
    # Null means no limit. An empty list of tags admits only untagged rows.
    projects = ArrayField(models.TextField(), null=True, blank=True)
    allowed_tags = ArrayField(models.TextField(), null=True, blank=True)
    user_id = models.TextField(blank=True)  # the one end user that it acts as, if it is bound
    created_at = models.DateTimeField(db_default=Now(), editable=False)
    expires_at = models.DateTimeField(null=True, blank=True)
    last_used_at = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        verbose_name = "API key"

    def __str__(self) -> str:
        return f"{self.name or 'Unnamed'} ({self.key_id})"

    @property
    def state(self) -> str:
        expired = self.expires_at and self.expires_at <= timezone.now()
        return "revoked" if self.revoked_at else "expired" if expired else "active"


class Grant(models.Model):
    """A member's consent to an OAuth client. It ties allauth's tokens to one tenant."""

    grant_id = models.CharField(max_length=32, unique=True)
    membership = models.ForeignKey(Membership, models.CASCADE, related_name="grants")
    client_name = models.CharField(max_length=100)
    returns_to = models.TextField()
    read_only = models.BooleanField()
    created_at = models.DateTimeField(db_default=Now(), editable=False)
    last_used_at = models.DateTimeField(null=True, blank=True)


class SpentToken(models.Model):
    """A refresh token that has been exchanged. If it comes again, somebody has copied it."""

    digest = models.BinaryField(unique=True)
    grant = models.ForeignKey(Grant, models.CASCADE, related_name="+")
    spent_at = models.DateTimeField(db_default=Now(), editable=False)


class BrowserSession(AbstractBaseSession):
    """Django's session, with a column by which one person's can be listed and ended."""

    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="sessions")


class Invitation(models.Model):
    """To a tenant; or, without one, to sign up and have a tenant of one's own."""

    email = models.EmailField()
    tenant = models.ForeignKey(
        Tenant, models.CASCADE, null=True, blank=True, related_name="invitations"
    )
    role = models.CharField(max_length=16, choices=Membership.Role, default=Membership.Role.OWNER)
    digest = models.BinaryField(unique=True)
    invited_by = models.ForeignKey(User, models.CASCADE, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(db_default=Now(), editable=False)
    expires_at = models.DateTimeField()
    accepted_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.email


class SignInLink(models.Model):
    """Signs one person in, once. Only the command line makes one."""

    digest = models.BinaryField(unique=True)
    membership = models.ForeignKey(Membership, models.CASCADE, related_name="+")
    expires_at = models.DateTimeField()


class CacheEntry(models.Model):
    """The table of Django's database cache, where every process sees the same rate limits."""

    cache_key = models.CharField(max_length=255, primary_key=True)
    value = models.TextField()
    expires = models.DateTimeField(db_index=True)


@receiver(pre_delete, sender=Grant)
def _end_its_tokens(instance: Grant, **_: object) -> None:
    """However a grant goes, alone or with its membership, no client can refresh it."""
    tokens = apps.get_model("allauth_idp_oidc", "Token").objects
    tokens.filter(
        user__memberships=instance.membership_id, data__grant_id=instance.grant_id
    ).delete()
