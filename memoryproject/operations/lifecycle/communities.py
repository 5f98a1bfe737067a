"""Clustering the graph on request."""

from django.db import transaction
from typing_extensions import TypedDict

from accounts.principal import Principal
from accounts.scope import tenant_scope
from memoryproject.operations.framework.confirmation import Consent
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.permissions import require_whole_memory
from memoryproject.operations.framework.replies import Reply, reply
from retrieval.graph import communities


class Rebuilt(TypedDict):
    dry_run: bool
    communities: int


@operation(writes=True)
def rebuild_communities(actor: Principal, arguments: Consent) -> Reply[Rebuilt]:
    """Cluster the whole graph now, without waiting for it to grow."""
    require_whole_memory(actor, "Rebuilding communities")
    if arguments.dry_run:
        with tenant_scope(actor.tenant_id), transaction.atomic():
            count = communities.rebuild(actor)
            transaction.set_rollback(True)
    else:
        count = communities.rebuild(actor)
    rebuilt: Rebuilt = {"dry_run": arguments.dry_run, "communities": count}
    return reply(rebuilt)
