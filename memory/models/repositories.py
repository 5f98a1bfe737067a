"""Where projects' repositories are."""

from django.contrib.postgres.fields import ArrayField
from django.db import models

from accounts.isolation import TenantRow


class Repository(TenantRow):
    """Where a project was last worked on. It is bookkeeping, not memory, so it is overwritten."""

    project = models.TextField()
    root = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["tenant", "project"], name="repository_by_project")
        ]


class KnownCheckout(TenantRow):
    """The repository or folder that a project's name was given to."""

    project = models.TextField()
    root = models.TextField()
    remote = models.TextField(blank=True)
    first_commits = ArrayField(models.TextField(), default=list)
    is_unseen = models.BooleanField(default=False)  # It was known only by its path.

    class Meta:
        indexes = [models.Index(fields=["tenant", "project"], name="checkout_by_project")]
