"""Tenants, their plans, and the counts that hold them to those."""

import secrets

from django.db import models
from django.db.models.functions import Now


def new_id_key() -> bytes:
    return secrets.token_bytes(32)


class Plan(models.Model):
    """What a tenant may use. An empty limit is no limit."""

    name = models.SlugField(max_length=63, unique=True)
    stored_bytes = models.PositiveBigIntegerField(null=True, blank=True)
    episodes = models.PositiveBigIntegerField(null=True, blank=True)
    ingests_per_minute = models.PositiveIntegerField(null=True, blank=True)
    concurrent_requests = models.PositiveIntegerField(null=True, blank=True)
    concurrent_extractions = models.PositiveIntegerField(null=True, blank=True)
    app_sessions = models.PositiveIntegerField(null=True, blank=True)
    keys = models.PositiveIntegerField(null=True, blank=True)

    def __str__(self) -> str:
        return self.name


class Tenant(models.Model):
    """One memory. With a `parent`, that of one end user: see `accounts.end_users`."""

    class State(models.TextChoices):
        ACTIVE = "active"
        SUSPENDED = "suspended"
        DELETED = "deleted"  # The row stays, so that its slug is never given out again.

    slug = models.SlugField(max_length=63, unique=True)
    name = models.CharField(max_length=60, blank=True)
    time_zone = models.CharField(max_length=64, default="UTC")
    id_key = models.BinaryField(default=new_id_key)
    state = models.CharField(max_length=16, choices=State, default=State.ACTIVE)
    # Without a plan there are no quotas, and nothing is counted.
    plan = models.ForeignKey(Plan, models.PROTECT, null=True, blank=True, related_name="tenants")
    created_at = models.DateTimeField(db_default=Now(), editable=False)
    parent = models.ForeignKey("self", models.PROTECT, null=True, editable=False, related_name="+")
    # The application's own id for the end user. It is blank again once they have been erased.
    user_id = models.TextField(blank=True, db_collation="C", editable=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["parent", "user_id"], condition=~models.Q(user_id=""), name="one_end_user"
            )
        ]

    def __str__(self) -> str:
        return self.name or self.slug


class Meter(models.Model):
    """A running count of a tenant's episodes and their bytes. It can always be counted again."""

    tenant = models.OneToOneField(Tenant, models.CASCADE, primary_key=True, related_name="+")
    stored_bytes = models.PositiveBigIntegerField(default=0)
    episodes = models.PositiveBigIntegerField(default=0)
    last_rows = models.JSONField(default=dict)  # by table, the id of the last that is counted
    last_ledger_entry = models.BigIntegerField(default=0)


class Seat(models.Model):
    """One use of a limit on what may go on at once. It lapses if its process dies."""

    tenant = models.ForeignKey(Tenant, models.CASCADE, related_name="+", db_index=False)
    limit = models.CharField(max_length=32, db_column="limit_name")
    expires_at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(fields=["tenant", "limit"], name="seat_by_limit")]
