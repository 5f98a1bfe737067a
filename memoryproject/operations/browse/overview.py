"""How much a memory holds, how it has grown, and whether anything needs attention."""

from collections import Counter
from datetime import datetime, time, timedelta

from django.db.models import Count
from typing_extensions import TypedDict

from accounts.principal import Principal
from accounts.scope import tenant_scope
from memory.claims.proposals import open_proposals
from memory.models import Source
from memoryproject.models import Job
from memoryproject.operations.browse.lines import believed, in_view
from memoryproject.operations.framework.arguments import Arguments
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import Reply, reply
from memoryproject.operations.jobs import jobs
from retrieval.filters import Filters
from retrieval.graph.communities import Hub, hubs
from retrieval.graph.entities import present, rows

DAYS, HUBS, PROJECTS = 30, 12, 12


class Facts(TypedDict):
    """Each fact is counted in `total` and under one status, whether or not it is archived."""

    total: int
    current: int
    past: int
    upcoming: int
    conflicting: int
    invalidated: int
    archived: int


class Day(TypedDict):
    """In the tenant's zone."""

    date: str
    learned: int


class Project(TypedDict):
    project: str
    sources: int


class Processing(TypedDict):
    """Counts of episodes."""

    pending: int
    failed: int


class Overview(TypedDict):
    facts: Facts
    sources: int
    proposals: int
    processing: Processing
    activity: list[Day]
    projects: list[Project]
    hubs: list[Hub]


@operation(writes=False)
def overview(reader: Principal, arguments: Arguments) -> Reply[Overview]:
    """Count what the memory holds, what it learned lately, and what waits."""
    with tenant_scope(reader.tenant_id):
        filters = present(reader)
        by_project = Source.objects.filter(reader.readable()).values_list("project")
        projects = list(by_project.annotate(count=Count("*")).order_by("-count", "project"))
        view: Overview = {
            "facts": _facts(filters),
            "sources": sum(count for _, count in projects),
            "proposals": open_proposals(reader).count(),
            "processing": _processing(reader),
            "activity": _activity(filters),
            "projects": [Project(project=p, sources=n) for p, n in projects if p][:PROJECTS],
            "hubs": hubs(filters, HUBS),
        }
    return reply(view)


@operation(writes=False)
def progress(reader: Principal, arguments: Arguments) -> Reply[Processing]:
    """Count the episodes that are still being processed, and those that could not be."""
    with tenant_scope(reader.tenant_id):
        return reply(_processing(reader))


def _processing(reader: Principal) -> Processing:
    failed = Job.objects.filter(reader.readable("episode__source"), state=Job.State.FAILED)
    return {
        "pending": jobs.pending_episodes(reader),
        "failed": failed.values("episode_id").distinct().count(),
    }


def _facts(filters: Filters) -> Facts:
    counted = rows(
        filters,
        f"""
        SELECT CASE WHEN retracted_at <= %(now)s THEN 'invalidated'
                    WHEN valid_to <= %(now)s OR valid_to = valid_from THEN 'past'
                    WHEN greatest(valid_from, planned_for) > %(now)s THEN 'upcoming'
                    WHEN conflicts_with <> '{{}}' THEN 'conflicting' ELSE 'current' END,
               count(*), count(*) FILTER (WHERE archived)
        FROM memory_factversion version
        WHERE {believed("version")} AND {in_view(filters, "version")} GROUP BY 1
        """,
    )
    count = Counter({status: facts for status, facts, _ in counted})
    return {
        "total": count.total(),
        "current": count["current"],
        "past": count["past"],
        "upcoming": count["upcoming"],
        "conflicting": count["conflicting"],
        "invalidated": count["invalidated"],
        "archived": sum(archived for _, _, archived in counted),
    }


def _activity(filters: Filters) -> list[Day]:
    zone = filters.reader.zone
    today = filters.asked_at.astimezone(zone).date()
    days = [today - timedelta(days=ago) for ago in reversed(range(DAYS))]
    counted = rows(
        filters,
        f"""
        SELECT width_bucket(known_from, %(midnights)s::timestamptz[]), count(*)
        FROM (SELECT id AS fact_id, tenant_id, known_from FROM memory_fact) learned
        WHERE known_from >= (%(midnights)s::timestamptz[])[1] AND {in_view(filters, "learned")}
        GROUP BY 1
        """,
        midnights=[datetime.combine(day, time(), zone) for day in days],
    )
    learned = dict(counted)
    return [{"date": str(day), "learned": learned.get(n, 0)} for n, day in enumerate(days, 1)]
