"""One tenant's records, each with its `status` today. Read them inside the tenant's scope."""

from typing import Any

from django.db.models import Case, Exists, F, FilteredRelation, OuterRef, Q, QuerySet, Value, When
from django.db.models.functions import Now

from memory.models import Claim, Entity, Episode, Fact, FactVersion, Merge, Triple

Records = QuerySet[Any]
FACT_STATUSES = ("current", "conflicting", "upcoming", "past", "invalidated")
CLAIM_STATUSES = (*FACT_STATUSES, "set aside", "misread")
EPISODE_STATUSES = ("latest", "revised")
ENTITY_STATUSES = ("main", "merged")


def episodes(tenant_id: int) -> Records:
    later = Episode.objects.filter(source=OuterRef("source"), revision__gt=OuterRef("revision"))
    status = Case(When(Exists(later), then=Value("revised")), default=Value("latest"))
    return Episode.objects.filter(tenant_id=tenant_id).annotate(status=status)


def facts(tenant_id: int) -> Records:
    return _as_believed(Fact.objects.filter(tenant_id=tenant_id), "versions", _invalidated())


def claims(tenant_id: int) -> Records:
    misread = When(misreadings__isnull=False, then=Value("misread"))
    set_aside = When(belief__valid_from=None, then=Value("set aside"))
    retracted = FactVersion.objects.filter(
        fact=OuterRef("fact"), known_to=None, retracted_at__lte=Now()
    )
    with_its_fact = When(Exists(retracted), then=Value("invalidated"))
    return _as_believed(
        Claim.objects.filter(tenant_id=tenant_id), "versions", misread, with_its_fact, set_aside
    )


def entities(tenant_id: int) -> Records:
    merges = Merge.objects.filter(entity=OuterRef("pk"), known_to=None)
    status = Case(When(Exists(merges), then=Value("merged")), default=Value("main"))
    return Entity.objects.filter(tenant_id=tenant_id).annotate(status=status)


def triples(tenant_id: int) -> Records:
    """A triple holds when its fact does."""
    rows = Triple.objects.filter(tenant_id=tenant_id)
    return _as_believed(rows, "fact__versions", _invalidated())


def _invalidated() -> When:
    return When(belief__retracted_at__lte=Now(), then=Value("invalidated"))


def _as_believed(rows: Records, versions: str, *exceptions: When) -> Records:
    """Joins the open version as `belief`. But for `exceptions`, the status is `status_at`'s."""
    belief = FilteredRelation(versions, condition=Q(**{f"{versions}__known_to": None}))
    has_ended = Q(belief__valid_to__lte=Now()) | Q(belief__valid_to=F("belief__valid_from"))
    status = Case(
        *exceptions,
        When(has_ended, then=Value("past")),
        When(belief__valid_from__gt=Now(), then=Value("upcoming")),
        When(belief__conflicts_with__len__gt=0, then=Value("conflicting")),
        default=Value("current"),
    )
    annotated: Records = rows.annotate(belief=belief).annotate(
        status=status, valid_from=F("belief__valid_from"), valid_to=F("belief__valid_to")
    )
    return annotated
