"""Reading what is stored again, after a change of settings."""

from accounts.principal import Principal, Trust
from accounts.scope import tenant_scope
from memory.models import Episode, Fact
from memoryproject.models import Job
from memoryproject.operations.framework.arguments import Arguments
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import Reply, reply
from memoryproject.operations.jobs import jobs, runner
from retrieval.lessons import SOURCE_TYPE


@operation(writes=True)
def reprocess(actor: Principal, arguments: Arguments) -> Reply[str]:
    """Apply the present claim stage and name extractor to everything already stored.

    A fact that has its claims keeps them, and earlier snapshots do not change.
    """
    with tenant_scope(actor.tenant_id):
        _queue_everything(actor.tenant_id)
    waiting = jobs.waiting(actor.tenant_id).filter(kind=Job.Kind.EXTRACT)
    errors = runner.run_now(actor.tenant_id, waiting)
    return reply("reprocessed", partial=bool(errors), warnings=errors)


def _queue_everything(tenant_id: int) -> None:
    """But for promoted lessons, whose type a person has decided."""
    promoted = Episode.objects.filter(source__type=SOURCE_TYPE, source__trust=Trust.OPERATOR)
    reading = Job.objects.filter(tenant_id=tenant_id, kind=Job.Kind.EXTRACT)
    reading = reading.exclude(episode__in=promoted)
    reading.update(state=Job.State.WAITING, attempts=0, finished_at=None)
    # Facts that came from an export, or that outlived their first episode, have no job.
    queued = {pk for items in reading.values_list("items", flat=True) for pk in items}
    facts = Fact.objects.filter(tenant_id=tenant_id).exclude(episode__in=promoted)
    facts = facts.only("episode").order_by("episode_id", "pk")
    jobs.queue(tenant_id, [fact for fact in facts if fact.pk not in queued], [])
