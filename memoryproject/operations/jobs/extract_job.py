"""The extraction job: reads stored facts, and records what they say."""

from collections.abc import Collection, Sequence

from django.conf import settings

from accounts.principal import Principal
from accounts.scope import tenant_scope
from extraction import entity_linking
from extraction.changes import classifying
from extraction.claims import claim_inputs
from extraction.fact_types import classify
from memory.batches import batches
from memory.claims import recording
from memory.claims.fact_versions import recompute_versions
from memory.clock import writing
from memory.erasure.lock import between_erasures
from memory.judgements import recording as judgements
from memory.models import Episode, Fact
from memoryproject.models import Job
from memoryproject.operations.jobs import jobs


def extract_facts(tenant: Principal, batch: list[Job]) -> None:
    with between_erasures(tenant.tenant_id):
        stored = {fact.pk: fact for fact in _facts([item for job in batch for item in job.items])}
        runs = [[stored[pk] for pk in job.items if pk in stored] for job in batch]
        said = claim_inputs.gather(tenant, runs)
        turns = classifying.gather(tenant, runs)
    classified = turns.classifications()
    for pasted in filter(classifying.is_pasted, classified):
        said.disown(stored[pasted.fact_id])
    follows_change = settings.CLAIM_ROLLOUT_STAGE != "disabled"
    statements = said.statements() if follows_change else {}
    names = entity_linking.find_names(list(stored.values()))
    types = {pk: classify(fact.text, statements.get(pk, ())) for pk, fact in stored.items()}
    with writing(tenant) as write:
        items = [item for job in jobs.mark_done(batch) for item in job.items]
        # Some may have been erased while the models ran.
        undone = set(Fact.objects.filter(pk__in=items).values_list("pk", flat=True))
        # And one that was redacted may be in two of the batch's jobs.
        classified = [*{c.fact_id: c for c in classified if c.fact_id in undone}.values()]
        judgements.classify(write, classified)
        facts = [fact for pk, fact in stored.items() if pk in undone]
        recording.record(write, facts, statements)
        entity_linking.record_links(write, facts, names, statements)
        recompute_versions(write, undone, types)
        if follows_change:
            jobs.queue_judging(tenant.tenant_id, [stored[c.fact_id] for c in classified if c.topic])


def find_more_names(actor: Principal, episode: Episode, labels: Sequence[str]) -> None:
    """Looks through the episode again, for kinds of thing that the caller names."""
    with tenant_scope(actor.tenant_id):
        fact_ids = list(episode.occurrences.values_list("fact_id", flat=True).distinct())
    for batch in batches(fact_ids, jobs.ITEMS_PER_BATCH):
        with tenant_scope(actor.tenant_id):
            facts = _facts(batch)
        names = entity_linking.find_names(facts, labels)
        with writing(actor) as write:
            left = set(Fact.objects.filter(pk__in=batch).values_list("pk", flat=True))
            entity_linking.record_links(write, [f for f in facts if f.pk in left], names, {})


def _facts(fact_ids: Collection[int]) -> list[Fact]:
    facts = Fact.objects.filter(pk__in=fact_ids).select_related("episode__source")
    return list(facts.defer("episode__content", "episode__locators").order_by("pk"))
