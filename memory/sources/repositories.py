"""Records where projects' repositories are."""

from django.db import connection

from accounts.principal import Principal
from accounts.scope import tenant_scope
from memory.clock import Write
from memory.models import KnownCheckout, Repository
from memory.redaction import redact


def record(actor: Principal, project: str, root: str) -> None:
    actor.require_write()
    actor.require_project(project)
    row = Repository(tenant_id=actor.tenant_id, project=redact(project), root=redact(root))
    with tenant_scope(actor.tenant_id):
        Repository.objects.bulk_create(
            [row],
            update_conflicts=True,
            unique_fields=["tenant", "project"],
            update_fields=["root"],
        )


def lock_checkouts(actor: Principal) -> None:
    """Until the transaction ends, or two repositories that start at once could take one name."""
    with connection.cursor() as cursor:
        name = f"checkouts {actor.tenant_id}"
        cursor.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", [name])


def keep(actor: Principal, checkout: KnownCheckout) -> None:
    """Stores the checkout, unless the caller may not write to its project."""
    if not actor.read_only and actor.may_use(checkout.project):
        checkout.tenant_id = actor.tenant_id
        checkout.save()


def forget(write: Write, project: str) -> None:
    """Deletes what is known of an erased project's repositories."""
    for table in (Repository, KnownCheckout):
        table.objects.filter(tenant_id=write.actor.tenant_id, project=project).delete()
