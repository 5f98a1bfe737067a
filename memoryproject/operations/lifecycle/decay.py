"""Decay lowers the confidence that recall reports. It never makes a fact false or hides it."""

from django.db.models import OuterRef, Subquery
from django.utils import timezone
from typing_extensions import TypedDict

from accounts.principal import Principal
from accounts.scope import tenant_scope
from memory.batches import batches
from memory.bulk import BATCH
from memory.models import Decay, Fact
from memoryproject.operations.framework.confirmation import Consent
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import Reply, reply
from retrieval import ageing, usage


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
            _store(actor.tenant_id, dict(batch))
    lowered = sum(share < old for _, share, old in steps)
    counts: Recomputed = {
        "dry_run": arguments.dry_run,
        "facts": len(rows),
        "lowered": lowered,
        "raised": len(moved) - lowered,
    }
    return reply(counts)


def _store(tenant_id: int, shares: dict[int, float]) -> None:
    with tenant_scope(tenant_id):
        # Skips what has been erased meanwhile, or is being.
        facts = Fact.objects.filter(pk__in=shares).select_for_update(no_key=True, skip_locked=True)
        Decay.objects.bulk_create(
            [
                Decay(tenant_id=tenant_id, fact_id=pk, share=shares[pk])
                for pk in facts.values_list("pk", flat=True)
            ],
            update_conflicts=True,
            unique_fields=["tenant", "fact"],
            update_fields=["share"],
        )
