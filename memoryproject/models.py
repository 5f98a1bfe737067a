"""The service's own bookkeeping: jobs, app sessions and extraction tasks."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models.functions import Now

from accounts.isolation import Link, TenantRow
from accounts.models import Tenant
from memory.models import Episode


class Job(models.Model):
    """A bounded piece of an episode's processing.

    It holds ids and no text, and is outside row-level security so that workers can find it.
    """

    class Kind(models.TextChoices):
        EXTRACT = "extract"
        EMBED = "embed"
        JUDGE = "judge"
        INDEX = "index"

    class State(models.TextChoices):
        WAITING = "waiting"
        DONE = "done"
        FAILED = "failed"

    tenant = models.ForeignKey(Tenant, models.CASCADE, related_name="+", db_index=False)
    episode = models.ForeignKey(Episode, models.CASCADE, related_name="jobs", db_constraint=False)
    kind = models.CharField(max_length=16, choices=Kind)
    items = ArrayField(models.BigIntegerField())  # facts, or passages to embed or index
    state = models.CharField(max_length=16, choices=State, default=State.WAITING)
    attempts = models.PositiveSmallIntegerField(default=0)
    # Taking a job moves this on, so one whose worker died comes back by itself.
    due_at = models.DateTimeField(db_default=Now())
    # Who has taken it and had an attempt counted, so that an orderly stop can give that back.
    holder = models.UUIDField(null=True)
    finished_at = models.DateTimeField(null=True, db_column="ended_at")
    error = models.TextField(blank=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["tenant", "kind", "id"],
                condition=models.Q(state="waiting"),
                name="job_waiting",
            ),
            models.Index(fields=["kind"], condition=models.Q(state="failed"), name="job_failed"),
        ]

    def __str__(self) -> str:
        return f"Job {self.pk}: {self.kind}"


class Handle(TenantRow):
    """Something that a client holds between calls. It is bookkeeping, and is not exported."""

    public_id = models.CharField(max_length=32, db_collation="C", unique=True)
    # A keyed hash of the person and their key's limits. Nobody else finds the row.
    holder = models.CharField(max_length=24, db_collation="C")
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)
    expires_at = models.DateTimeField()

    class Meta:
        abstract = True
        indexes = [models.Index(fields=["tenant", "expires_at"], name="%(class)s_by_expiry")]


class AppSession(Handle):
    """An open app. `state` holds ids and times, and no text but a review's unstored draft."""

    app = models.CharField(max_length=32)
    state = models.JSONField()


class ExtractionTask(Handle):
    """A call of `extract` whose client polls for the result."""

    class Status(models.TextChoices):
        WORKING = "working"
        COMPLETED = "completed"
        CANCELLED = "cancelled"

    episode = Link(Episode, related_name="+")
    status = models.CharField(max_length=16, choices=Status, default=Status.WORKING)
    warnings = ArrayField(models.TextField(), default=list)  # about the call's arguments
