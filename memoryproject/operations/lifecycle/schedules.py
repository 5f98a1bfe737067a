"""The same upkeep, for every active tenant, on django-q2's schedules."""

import math

from django.conf import settings
from django.db import connection, transaction
from django.utils import timezone

from accounts.models import Tenant
from accounts.principal import Principal
from memoryproject.operations.lifecycle.archiving import archive_candidates
from memoryproject.operations.lifecycle.communities import rebuild_communities
from memoryproject.operations.lifecycle.decay import recompute_decay

TASK = "memoryproject.tasks.upkeep"
MAX_MINUTES = 32_767  # All that django-q2's column holds.


def install() -> None:
    """Makes the schedules agree with the settings. One that is unchanged keeps its next run."""
    from django_q.models import Schedule

    intervals = {
        "decay": settings.LIFECYCLE_DECAY_INTERVAL_SECS,
        "archival": settings.LIFECYCLE_ARCHIVAL_INTERVAL_SECS,
    }
    with transaction.atomic(), connection.cursor() as cursor:
        # Names are not unique, and several workers may start at once.
        cursor.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", [TASK])
        for step, seconds in intervals.items():
            minutes = min(math.ceil(seconds / 60), MAX_MINUTES)
            earlier = Schedule.objects.filter(name=f"lifecycle {step}")
            (earlier.exclude(minutes=minutes) if settings.LIFECYCLE_ENABLED else earlier).delete()
            if settings.LIFECYCLE_ENABLED and not earlier.exists():
                Schedule.objects.create(
                    name=f"lifecycle {step}",
                    func=TASK,
                    args=repr(step),
                    schedule_type=Schedule.MINUTES,
                    minutes=minutes,
                    next_run=timezone.now(),
                )


def take_turns(step: str, after: int = 0) -> None:
    """One tenant a task, so that other work gets its turn, and a failure stops nobody else's."""
    from django_q.tasks import async_task

    active = Tenant.objects.filter(state=Tenant.State.ACTIVE, pk__gt=after)
    active = active.exclude(parent__state__in=[Tenant.State.SUSPENDED, Tenant.State.DELETED])
    if settings.LIFECYCLE_ENABLED and (tenant := active.order_by("pk").first()):
        async_task(TASK, step, tenant.pk)
        keeper, confirmed = Principal.of(tenant), {"confirmed": True}
        if step == "decay":
            recompute_decay(keeper, confirmed)
        else:
            archive_candidates(keeper, confirmed)
            rebuild_communities(keeper, confirmed)
