"""Clears references to erased claims and facts. The caller recomputes its versions."""

from collections.abc import Collection

from django.db.models import Q, QuerySet

from memory.clock import Write
from memory.models import Claim, ClaimVersion, Episode, FactVersion, Invalidation


def unlink(write: Write, fact_ids: Collection[int]) -> set[int]:
    """Returns the facts that may stand differently without these."""
    claims = Claim.objects.filter(fact__in=fact_ids)
    versions = FactVersion.objects.filter(tenant_id=write.actor.tenant_id)
    return unlink_claims(write, claims) | _strike(versions, "fact_id", set(fact_ids))


def unlink_claims(write: Write, claims: QuerySet[Claim]) -> set[int]:
    rows = list(claims.values_list("pk", "fact_id"))
    gone = {pk for pk, _ in rows}
    versions = ClaimVersion.objects.filter(tenant_id=write.actor.tenant_id)
    slots = set(versions.filter(claim__in=gone).values_list("slot", flat=True))
    neighbours = versions.filter(slot__in=slots, known_to=None)
    return (
        {fact for _, fact in rows}
        | set(neighbours.values_list("claim__fact_id", flat=True))
        | _strike(versions, "claim__fact_id", gone)
    )


def undo_removals(source_ids: Collection[int]) -> set[int]:
    """What a file's latest revision says holds, though an erased revision had dropped it."""
    files = Episode.objects.filter(source__in=source_ids, is_file=True)
    latest = files.order_by("source_id", "-revision").distinct("source_id").values("pk")
    removals = Invalidation.objects.filter(
        kind=Invalidation.Kind.REMOVED, fact__occurrences__episode__in=latest
    )
    facts = set(removals.values_list("fact_id", flat=True))
    removals.delete()
    return facts


def _strike(
    versions: QuerySet[ClaimVersion] | QuerySet[FactVersion], fact: str, gone: set[int]
) -> set[int]:
    """Takes `gone` out of the versions' successors and rivals, in the past as well."""
    if not gone:
        return set()
    disputed = versions.exclude(conflicts_with=[])
    rivals = [
        (pk, own) for pk, own in disputed.values_list("pk", "conflicts_with") if gone & {*own}
    ]
    touched = versions.filter(Q(superseded_by__in=gone) | Q(pk__in=[pk for pk, _ in rivals]))
    facts = set(touched.values_list(fact, flat=True))
    versions.filter(superseded_by__in=gone).update(superseded_by=None)
    for pk, own in rivals:
        versions.filter(pk=pk).update(conflicts_with=[rival for rival in own if rival not in gone])
    return facts
