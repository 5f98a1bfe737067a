"""Clears references to erased claims and facts. The caller recomputes its versions."""

from collections.abc import Collection

from django.db.models import Exists, OuterRef, Q, QuerySet

from memory.clock import Write
from memory.judgements.rivals import judged_against
from memory.models import (
    Claim,
    ClaimVersion,
    FactVersion,
    Invalidation,
    standing_invalidations,
)


def unlink(write: Write, fact_ids: Collection[int]) -> set[int]:
    """Returns the facts that may stand differently without these."""
    claims = Claim.objects.filter(fact__in=fact_ids)
    versions = FactVersion.objects.filter(tenant_id=write.actor.tenant_id)
    _keep_ended(write, versions.filter(superseded_by__in=fact_ids).exclude(fact__in=fact_ids))
    judged = judged_against(fact_ids)
    versions.filter(maybe_superseded_by__in=fact_ids).update(maybe_superseded_by=None)
    return unlink_claims(write, claims) | _strike(versions, "fact_id", set(fact_ids)) | judged


def unlink_claims(write: Write, claims: QuerySet[Claim]) -> set[int]:
    rows = list(claims.values_list("pk", "fact_id"))
    gone = {pk for pk, _ in rows}
    versions = ClaimVersion.objects.filter(tenant_id=write.actor.tenant_id)
    replaced = versions.filter(superseded_by__in=gone, known_to=None, valid_to__lte=write.stamp)
    _keep_claims_ended(write, replaced.exclude(claim__in=gone))
    slots = set(versions.filter(claim__in=gone).values_list("slot", flat=True))
    neighbours = versions.filter(slot__in=slots, known_to=None)
    return (
        {fact for _, fact in rows}
        | set(neighbours.values_list("claim__fact_id", flat=True))
        | _strike(versions, "claim__fact_id", gone)
    )


def _keep_ended(write: Write, versions: QuerySet[FactVersion]) -> None:
    """Whatever ended these facts, its erasure does not make them true again."""
    kind, actor = Invalidation.Kind.REPLACED, write.actor
    kept = standing_invalidations().filter(
        fact=OuterRef("fact"), t_invalid__lte=OuterRef("valid_to")
    )
    ended = versions.filter(~Exists(kept), known_to=None, valid_to__lte=write.stamp)
    ending = {"kind": kind, "reason": kind.label, "trust": actor.trust, "author": actor.author}
    rows = list(ended.values_list("fact_id", "valid_from", "valid_to"))
    write.add([Invalidation(fact_id=fact, t_invalid=end, **ending) for fact, _, end in rows if end])
    # One that was corrected at once now counts as never true, and so corrects no other.
    if corrected := [fact for fact, start, end in rows if start == end]:
        _keep_ended(write, FactVersion.objects.filter(superseded_by__in=corrected))


def _keep_claims_ended(write: Write, versions: QuerySet[ClaimVersion]) -> None:
    """In "Piet lives in Graz and works at Halden", one claim can end before its fact does."""
    _keep_ended(write, FactVersion.objects.filter(fact__in=versions.values("claim__fact")))
    kept = standing_invalidations().filter(
        fact=OuterRef("claim__fact"), t_invalid__lte=OuterRef("valid_to")
    )
    for claim, end in versions.filter(~Exists(kept)).values_list("claim_id", "valid_to"):
        Claim.objects.filter(pk=claim).update(stated_end=end)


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
