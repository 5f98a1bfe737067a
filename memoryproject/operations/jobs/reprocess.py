"""Reading what is stored again, after a change of settings."""

from django.db.models import QuerySet

from accounts.principal import Principal, Trust
from accounts.scope import tenant_scope
from memory.models import Episode, Fact, Judgement
from memoryproject.models import Job
from memoryproject.operations.framework.arguments import Arguments
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import Reply, reply
from memoryproject.operations.jobs import jobs, runner
from retrieval.upkeep.lessons import SOURCE_TYPE


@operation(writes=True)
def reprocess(actor: Principal, arguments: Arguments) -> Reply[str]:
    """Read and judge everything already stored again, with the present settings and models.

    What was misread is put right from now on. Earlier snapshots do not change.
    """
    with tenant_scope(actor.tenant_id):
        _queue_everything(actor.tenant_id)
        # The tagger may no longer take these for news, and yet what they ended needs a new look.
        ruled = Judgement.objects.filter(authority=Judgement.Authority.MODEL).values("later")
        ending = Fact.objects.filter(pk__in=ruled).only("episode").order_by("episode_id", "pk")
        jobs.queue_judging(actor.tenant_id, list(ending))
    errors = runner.follow_changes(actor.tenant_id, jobs.waiting(actor.tenant_id))
    return reply("reprocessed", partial=bool(errors), warnings=errors)


def readable_facts() -> QuerySet[Fact]:
    """All but promoted lessons, whose type a person has decided."""
    promoted = Episode.objects.filter(source__type=SOURCE_TYPE, source__trust=Trust.OPERATOR)
    return Fact.objects.exclude(episode__in=promoted)


def _queue_everything(tenant_id: int) -> None:
    Job.objects.filter(tenant_id=tenant_id, kind=Job.Kind.EXTRACT).delete()
    jobs.queue(tenant_id, list(readable_facts().only("episode").order_by("episode_id", "pk")), [])
