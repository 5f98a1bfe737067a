"""Stores a file's episodes as `ingest` would, wherever its batches happen to end.

An undated repeat is news if what came between has ended it, so that has to be read first.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from accounts.principal import Principal
from memory import episodes
from memory.drafts import Draft
from memory.episodes import Stored
from memoryproject.models import Job
from memoryproject.operations.jobs import jobs, runner
from memoryproject.operations.write.storing import store_drafts

# Reading is a worker's job, and the tenant's other writers wait while an upload does it.
MAX_READ_BY_AN_UPLOAD = 1000
WARNING = (
    "Undated lines that repeat earlier ones may count as duplicates, although something had "
    "changed in between. Give them a t_ref."
)


@dataclass
class Repeats:
    """One import of one file."""

    actor: Principal
    has_worker: bool
    jobs_read: int = 0
    gave_up: bool = False

    def store(self, drafts: Sequence[Draft]) -> list[Stored]:
        """Runs inside the tenant's scope."""
        stored: list[Stored] = []
        for at in episodes.undated_repeats(self.actor, drafts):
            if self.gave_up:
                break
            if before := drafts[len(stored) : at]:
                stored += store_drafts(self.actor, before, wake=self.has_worker)
            self.gave_up = not self._catch_up()
        return stored + store_drafts(self.actor, drafts[len(stored) :], wake=self.has_worker)

    def _catch_up(self) -> bool:
        tenant_id = self.actor.tenant_id
        unread = jobs.waiting(tenant_id).filter(kind=Job.Kind.EXTRACT)
        self.jobs_read += unread.count()
        most = MAX_READ_BY_AN_UPLOAD if self.has_worker else math.inf
        return self.jobs_read <= most and not runner.run_now(tenant_id, unread)
