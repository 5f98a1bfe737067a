"""The audit log's table."""

import pgtrigger
from django.db import models
from django.db.models.functions import Now

from accounts.models.tenants import Tenant


class AuditEntry(models.Model):
    """Who did what to whom. It holds ids and numbers, so that erasure has nothing to take."""

    at = models.DateTimeField(db_default=Now(), editable=False)
    # A person's handle, which outlives their account. Blank for the command line.
    actor = models.CharField(max_length=32, blank=True)
    action = models.CharField(max_length=64)
    tenant = models.ForeignKey(
        Tenant, models.DO_NOTHING, null=True, related_name="+", db_constraint=False
    )
    details = models.JSONField(default=dict)

    class Meta:
        verbose_name = "audit entry"
        verbose_name_plural = "audit log"
        indexes = [
            models.Index(fields=["at"], name="audit_by_time"),
            models.Index(fields=["actor"], name="audit_by_actor"),
        ]
        triggers = [
            pgtrigger.Protect(name="append_only", operation=pgtrigger.Update | pgtrigger.Delete)
        ]
