"""An undated repeat is news if what came between has ended it, so that has to be read first."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from accounts.principal import Principal
from memory.sources import episodes
from memory.sources.drafts import Draft
from memoryproject.models import Job
from memoryproject.operations.jobs import jobs, runner

# Reading is a worker's job, so a request does only so much of it.
MAX_JOBS_OF_A_REQUEST = 1000
WARNING = (
    "Undated lines that repeat earlier ones may count as duplicates, although something had "
    "changed in between. Give them a t_ref."
)


@dataclass
class Repeats:
    """For one call, or for one import of one file."""

    actor: Principal
    is_request: bool = True
    jobs_read: int = 0
    gave_up: bool = False

    def runs(self, drafts: Sequence[Draft]) -> Iterator[slice]:
        """Store each run before taking the next. Models run in between, so hold no lock."""
        start = 0
        for at, since in episodes.undated_repeats(self.actor, drafts).items():
            if self.gave_up:
                break
            if at > start:
                yield slice(start, at)
                start = at
            self.gave_up = not self._catch_up(since)
        yield slice(start, None)

    def _catch_up(self, since: int) -> bool:
        tenant_id = self.actor.tenant_id
        unread = jobs.waiting(tenant_id).filter(episode_id__gte=since).exclude(kind=Job.Kind.EMBED)
        if not unread.filter(episode_id__gt=since).exists():
            return True
        self.jobs_read += unread.count()
        limit = MAX_JOBS_OF_A_REQUEST if self.is_request else math.inf
        return self.jobs_read <= limit and not runner.follow_changes(tenant_id, unread)
