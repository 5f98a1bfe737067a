"""Records where projects' repositories are."""

from accounts.principal import Principal
from accounts.scope import tenant_scope
from memory.models import Repository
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
