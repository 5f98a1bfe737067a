"""What is cold and what is archived, a stretch at a time. The dashboard counts it all instead."""

from datetime import timedelta

from django.conf import settings
from django.utils import timezone
from typing_extensions import TypedDict

from accounts.principal import Principal
from memory.models import Episode, Fact
from memoryproject.operations.browse.bounds import count_up_to, reading_in_order
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.paging import Page, Paging
from memoryproject.operations.framework.replies import Reply, reply
from memoryproject.operations.lifecycle import dashboard
from memoryproject.operations.lifecycle.dashboard import DashboardArguments, Listed, Policy
from retrieval.upkeep import ageing

EXAMINED = 300  # episodes, for one page of cold ones


class Shelves(TypedDict):
    # Its offsets count the episodes examined, so a page may be empty and still have a next.
    cold: Page[Listed]
    archived: Page[Listed]
    archived_facts: int  # up to `bounds.COUNTED`
    policy: Policy


@operation(writes=False)
def shelves(reader: Principal, arguments: DashboardArguments) -> Reply[Shelves]:
    """List cold episodes and archived ones, the latest first."""
    paging = Paging(offset=arguments.archived_offset, limit=arguments.limit)
    believed = ageing.believed(reader)
    with reading_in_order(reader):
        archived = list(dashboard.last_archived(believed)[paging.window])
        view: Shelves = {
            "cold": _cold(reader, arguments.candidates_offset, arguments.limit),
            "archived": paging.page(dashboard.listed(archived, archived=True)),
            "archived_facts": count_up_to(believed.filter(archived=True)),
            "policy": dashboard.policy(),
        }
    return reply(view)


def _cold(reader: Principal, offset: int, limit: int) -> Page[Listed]:
    since = timezone.now() - timedelta(days=settings.LIFECYCLE_ARCHIVAL_AGE_DAYS)
    old_facts = Fact.objects.filter(tenant_id=reader.tenant_id, known_from__lte=since)
    last_old = old_facts.order_by("-known_from", "-pk").values("episode_id")[:1]
    old = Episode.objects.filter(reader.readable("source"), pk__lte=last_old).order_by("-pk")
    examined = list(old.values_list("pk", flat=True)[offset : offset + EXAMINED + 1])
    found = ageing.cold_episodes(reader).filter(pk__in=examined[:EXAMINED]).order_by("-pk")
    cold = list(found.values_list("pk", flat=True)[: limit + 1])
    entries = dashboard.listed(cold[:limit], archived=False)
    page: Page[Listed] = {"entries": entries, "offset": offset, "limit": limit}
    if rest := cold[limit:] or examined[EXAMINED:]:
        page["next_offset"] = offset + examined.index(rest[0])
    return page
