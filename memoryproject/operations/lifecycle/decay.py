"""Decay lowers the confidence that recall reports. It never makes a fact false or hides it."""

from django.db.models import OuterRef, Subquery
from django.utils import timezone
from typing_extensions import TypedDict

from accounts.principal import Principal
from accounts.scope import tenant_scope
from memory import lifecycle
from memory.batches import batches
from memory.bulk import BATCH
from memory.models import Decay
from memoryproject.operations.framework.confirmation import Consent
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import Reply, reply
from retrieval.upkeep import ageing, usage


class Recomputed(TypedDict):
    dry_run: bool
    facts: int
    lowered: int
    raised: int


@operation(writes=True)
def recompute_decay(actor: Principal, arguments: Consent) -> Reply[Recomputed]:
    """Lower each fact's confidence by half-life, counting from when it was last said or used."""
    if not arguments.dry_run:
        usage.flush()
    stored = Decay.objects.filter(tenant=OuterRef("tenant_id"), fact=OuterRef("fact_id"))
    shares = ageing.believed(actor).annotate(
        share=ageing.share_left(timezone.now()), stored=Subquery(stored.values("share"))
    )
    with tenant_scope(actor.tenant_id):
        rows = list(shares.order_by("fact_id").values_list("fact_id", "share", "stored"))
    # In hundredths, so that a pass writes only the few rows that have really moved.
    steps = [(pk, round(share, 2), 1.0 if old is None else old) for pk, share, old in rows]
    moved = [(pk, share) for pk, share, old in steps if share != old]
    if not arguments.dry_run:
        for batch in batches(moved, BATCH):
            lifecycle.store_decay(actor.tenant_id, dict(batch))
    lowered = sum(share < old for _, share, old in steps)
    counts: Recomputed = {
        "dry_run": arguments.dry_run,
        "facts": len(rows),
        "lowered": lowered,
        "raised": len(moved) - lowered,
    }
    return reply(counts)
