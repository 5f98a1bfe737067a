"""The state of an ageing memory, at a glance."""

from django.conf import settings
from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery
from pydantic import Field
from typing_extensions import TypedDict

from accounts.principal import Principal
from accounts.scope import tenant_scope
from memory.models import Decay, Episode, Fact, FactVersion
from memoryproject.operations.framework.arguments import Arguments
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.excerpts import opening, summary_of
from memoryproject.operations.framework.paging import Offset
from memoryproject.operations.framework.replies import Reply, iso, reply
from retrieval.upkeep import ageing

LONGEST_EXCERPT = 200


class DashboardArguments(Arguments):
    limit: int = Field(20, ge=1, le=100, description="The most episodes in each list.")
    candidates_offset: Offset = Field(0, description="How many cold episodes to skip.")
    archived_offset: Offset = Field(0, description="How many archived episodes to skip.")


class Listed(TypedDict):
    episode_id: str
    source_id: str
    excerpt: str
    facts: int
    t_ref: str


class Policy(TypedDict):
    enabled: bool
    decay_half_life_days: float
    decay_threshold: float
    archival_age_days: int


class Dashboard(TypedDict):
    facts: int
    archived_facts: int
    faded_facts: int
    candidates: list[Listed]
    more_candidates: bool
    archived: list[Listed]
    more_archived: bool
    policy: Policy


@operation(writes=False)
def lifecycle_dashboard(reader: Principal, arguments: DashboardArguments) -> Reply[Dashboard]:
    """Show what has faded, what is cold enough to archive, and what is archived."""
    limit, believed = arguments.limit, ageing.believed(reader)
    faded = Decay.objects.filter(
        reader.readable("fact__episode__source"),
        share__lt=ageing.threshold_share("fact__episode__source__trust"),
    )
    with tenant_scope(reader.tenant_id):
        counts = believed.aggregate(
            every=Count("pk"), put_away=Count("pk", filter=Q(archived=True))
        )
        cold = ageing.cold_episodes(reader).values_list("pk", flat=True)
        candidates = list(cold[arguments.candidates_offset :][: limit + 1])
        latest = last_archived(believed)[arguments.archived_offset :]
        archived = list(latest[: limit + 1]) if counts["put_away"] else []
        dashboard: Dashboard = {
            "facts": counts["every"],
            "archived_facts": counts["put_away"],
            "faded_facts": faded.count(),
            "candidates": listed(candidates[:limit], archived=False),
            "more_candidates": len(candidates) > limit,
            "archived": listed(archived[:limit], archived=True),
            "more_archived": len(archived) > limit,
            "policy": policy(),
        }
    return reply(dashboard)


def policy() -> Policy:
    return {
        "enabled": settings.LIFECYCLE_ENABLED,
        "decay_half_life_days": settings.LIFECYCLE_DECAY_HALF_LIFE_DAYS,
        "decay_threshold": settings.LIFECYCLE_DECAY_THRESHOLD,
        "archival_age_days": settings.LIFECYCLE_ARCHIVAL_AGE_DAYS,
    }


def last_archived(believed: QuerySet[FactVersion]) -> QuerySet[FactVersion, int]:
    """Episodes, each at the last of its facts to be archived."""
    archived = believed.filter(archived=True)
    version = FactVersion.objects.filter(fact=OuterRef("pk"), known_to=None)
    facts = Fact.objects.alias(
        version=Subquery(version.values("pk")), is_archived=Subquery(version.values("archived"))
    )
    later = facts.filter(
        episode=OuterRef("fact__episode"), is_archived=True, version__gt=OuterRef("pk")
    )
    return archived.exclude(Exists(later)).order_by("-pk").values_list("fact__episode", flat=True)


def listed(episode_ids: list[int], *, archived: bool) -> list[Listed]:
    counted = Q(new_facts__versions__known_to=None, new_facts__versions__archived=archived)
    facts = Episode.objects.filter(counted, pk__in=episode_ids).values_list("pk")
    counts = dict(facts.annotate(Count("new_facts")))
    episodes = (
        Episode.objects.select_related("source")
        .defer("content", "locators", "claims")
        .annotate(opening=opening(LONGEST_EXCERPT))
        .in_bulk(episode_ids)
    )
    return [
        {
            "episode_id": episode.public_id,
            "source_id": episode.source_name,
            "excerpt": summary_of(episode.opening, LONGEST_EXCERPT),
            "facts": counts.get(pk, 0),
            "t_ref": iso(episode.t_ref),
        }
        for pk in episode_ids
        if (episode := episodes.get(pk))
    ]
