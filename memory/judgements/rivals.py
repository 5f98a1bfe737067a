"""Stored judgements as the rule wants them."""

from collections import defaultdict
from collections.abc import Collection

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Greatest

from memory.judgements.rule import Rival
from memory.models import (
    ClaimVersion,
    Fact,
    Invalidation,
    Judgement,
    Proposal,
    standing_invalidations,
)

Ids = tuple[int, int]  # the earlier fact, and the later


def standing(judgements: QuerySet[Judgement]) -> QuerySet[Judgement]:
    """For each pair, the latest of the highest authority."""
    ordered = judgements.order_by("earlier_id", "later_id", "-authority", "-pk")
    return ordered.distinct("earlier_id", "later_id")


def settled() -> QuerySet[Judgement]:
    """The words of callers who were trusted enough to end the earlier fact, or to keep it."""
    return Judgement.objects.filter(
        authority__gte=Judgement.Authority.AGENT,
        trust__gte=F("earlier__episode__source__trust"),
    )


def spared_by(fact_ids: Collection[int]) -> dict[int, set[int]]:
    """By fact, those that it cannot end: a caller has kept both, or replaced it with them."""
    words = standing(settled().filter(Q(earlier__in=fact_ids) | Q(later__in=fact_ids)))
    spared = defaultdict(set)
    for earlier, later, outcome in words.values_list("earlier", "later", "outcome"):
        if outcome != Judgement.Outcome.MAYBE:
            spared[earlier].add(later)
        if outcome == Judgement.Outcome.KEEPS:
            spared[later].add(earlier)
    return spared


def judged_against(fact_ids: Collection[int]) -> set[int]:
    """The earlier facts whose standing depends on these."""
    judged = Judgement.objects.filter(later__in=fact_ids).values_list("earlier_id")
    doubted = Proposal.objects.filter(candidate__fact__in=fact_ids).values_list("fact_id")
    return {fact for (fact,) in judged.union(doubted)}


def rivals_of(fact_ids: Collection[int]) -> dict[int, list[Rival]]:
    endings = standing_invalidations().filter(fact=OuterRef("later"))
    endings = endings.exclude(kind=Invalidation.Kind.REPLACED)
    from_the_start = endings.filter(
        fact__versions__known_to=None,
        t_invalid__lte=Greatest("fact__episode__t_ref", "fact__versions__valid_from"),
    )
    # Subqueries, because joins from both ends of a pair tempt the planner to cross them.
    earlier, later = (Fact.objects.filter(pk=OuterRef(end)) for end in ("earlier", "later"))
    rows = list(
        standing(Judgement.objects.filter(earlier__in=fact_ids)).values(
            *("earlier", "later", "outcome", "authority", "score", "trust"),
            name=Subquery(later.values("public_id")),
            said_at=Subquery(later.values("episode__t_ref")),
            earlier_trust=Subquery(earlier.values("episode__source__trust")),
            was_never_true=Exists(from_the_start),
            is_retracted=Exists(endings),
        )
    )
    slotted = sharing_a_slot([(row["earlier"], row["later"]) for row in rows])
    rivals = defaultdict(list)
    for row in rows:
        rival = Rival(
            fact=row["later"],
            name=row["name"],
            said_at=row["said_at"],
            outcome=row["outcome"],
            authority=row["authority"],
            score=1 if row["score"] is None else row["score"],
            is_trusted=row["trust"] >= row["earlier_trust"],
            shares_a_slot=(row["earlier"], row["later"]) in slotted,
            was_ever_true=not row["was_never_true"],
            is_retracted=row["is_retracted"],
        )
        rivals[row["earlier"]].append(rival)
    return rivals


def sharing_a_slot(pairs: Collection[Ids]) -> set[Ids]:
    """Only slots that hold one value at a time count."""
    slots = slot_values({fact for pair in pairs for fact in pair}, exclusive=True)
    return {(earlier, later) for earlier, later in pairs if slots[earlier].keys() & slots[later]}


def slot_values(fact_ids: Collection[int], *, exclusive: bool) -> defaultdict[int, dict[int, str]]:
    """By fact and slot, the value that it claims. A misread claim says nothing."""
    versions = ClaimVersion.objects.filter(
        claim__fact__in=fact_ids, claim__misreadings=None, known_to=None, exclusive=exclusive
    )
    values: defaultdict[int, dict[int, str]] = defaultdict(dict)
    for fact, slot, value in versions.values_list("claim__fact", "slot", "claim__value"):
        values[fact][slot] = value
    return values
