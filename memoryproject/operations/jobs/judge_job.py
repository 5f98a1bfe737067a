"""The judging job: asks the model which earlier sentences the new ones replace."""

from accounts.principal import Principal
from extraction.changes import judging, pairing
from memory.clock import writing
from memory.erasure.lock import between_erasures
from memory.judgements import recording
from memory.models import Judgement
from memoryproject.models import Job
from memoryproject.operations.jobs import jobs, second_opinions


def judge_facts(tenant: Principal, batch: list[Job]) -> None:
    with between_erasures(tenant.tenant_id):
        pairs = pairing.pairs_for([item for job in batch for item in job.items], judging.NAME)
    judgements = judging.judgements_of(pairs)
    maybes = [
        p for p, j in zip(pairs, judgements, strict=True) if j.outcome == Judgement.Outcome.MAYBE
    ]
    judgements += second_opinions.ask(tenant, maybes)
    if not judgements:
        jobs.mark_done(batch)
        return
    with writing(tenant) as write:
        if jobs.mark_done(batch):
            recording.record(write, judgements)
