"""How a memory stands as a recall begins. Every recall asks, so it is one statement."""

import json
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.utils import timezone

from accounts import prepared
from accounts.principal import Principal
from retrieval.filters import Filters
from retrieval.models import Space


@dataclass(frozen=True)
class TenantState:
    present: Filters  # all that the reader may see, as it is now
    space: Space | None
    # Episodes that the reader may see.
    pending: int
    failed: int

    @property
    def warnings(self) -> list[str]:
        if not self.failed:
            return []
        return [
            f"Processing failed for {self.failed} episode(s), which may be found only by their "
            "words and may not have replaced older facts. `memory_mcp doctor` says why."
        ]


def state_of(reader: Principal) -> TenantState:
    """Runs inside the tenant's scope."""
    unstamped = Filters(reader=reader, known_at=reader.tenant_since, asked_at=timezone.now())
    stamp: datetime | None
    stamp, pending, failed, key, recipe, dimension = prepared.rows(
        f"""
        SELECT (SELECT stamp FROM memory_clock WHERE tenant_id = %(tenant)s),
               {_episodes(unstamped, "waiting")}, {_episodes(unstamped, "failed")},
               key, recipe::text, dimension
        FROM (SELECT) AS always LEFT JOIN retrieval_space ON tenant_id = %(tenant)s AND is_active
        """,
        unstamped.parameters,
    )[0]
    stamp = stamp or reader.tenant_since
    # The database's clock may be ahead of ours, and what it has just stored is not upcoming.
    present = Filters(reader=reader, known_at=stamp, asked_at=max(timezone.now(), stamp))
    space = Space(key=key, recipe=json.loads(recipe), dimension=dimension) if recipe else None
    return TenantState(present, space, pending, failed)


def _episodes(filters: Filters, state: str) -> str:
    """Counts those with a job in this state. With embeddings off, their jobs are set aside."""
    conditions = [f"job.tenant_id = %(tenant)s AND job.state = '{state}'"]
    if not settings.EMBEDDINGS_ENABLED:
        conditions.append("job.kind <> 'embed'")
    if filters.reader.is_limited:
        conditions.append(
            f"""EXISTS (SELECT FROM memory_episode episode
                        JOIN memory_source source ON source.id = episode.source_id
                        WHERE episode.id = job.episode_id AND {filters.admits_origin("source")}
                        OFFSET 0)"""
        )
    where = " AND ".join(conditions)
    return f"(SELECT count(DISTINCT episode_id) FROM memoryproject_job job WHERE {where})"
