"""An undated repeat is news if what came between has ended it, so that has to be read first.

Where that cannot be done, it is stored as news: a spare copy costs less than a lost change.
"""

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
    "Undated lines that repeat earlier ones are stored again, since what came between could not "
    "be read first. With a t_ref they would be known as duplicates."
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

    def doubts(self, drafts: Sequence[Draft]) -> bool:
        """For drafts that are stored together: whether their repeats must be taken for news."""
        list(self.runs(drafts))
        return self.gave_up

    def _catch_up(self, since: int) -> bool:
        tenant_id = self.actor.tenant_id
        unread = jobs.waiting(tenant_id).filter(episode_id__gte=since).exclude(kind=Job.Kind.EMBED)
        if not unread.filter(episode_id__gt=since).exists():
            return True
        self.jobs_read += unread.count()
        limit = MAX_JOBS_OF_A_REQUEST if self.is_request else math.inf
        return self.jobs_read <= limit and not runner.follow_changes(tenant_id, unread)
