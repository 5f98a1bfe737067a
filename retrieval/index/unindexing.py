"""Takes passages out of the search index."""

from django.db.models import F, QuerySet

from memory import tables
from memory.clock import Write
from retrieval.index import blocks
from retrieval.models import IndexSize, Passage


def unindex(write: Write, passages: QuerySet[Passage]) -> set[int]:
    """Removes them with their postings and vectors, and returns the facts that they held."""
    tenant_id = write.actor.tenant_id
    rows = list(passages.values_list("pk", "thread_key", "fact_ids"))
    pks, threads = [pk for pk, _, _ in rows], {thread for _, thread, _ in rows}
    if not rows:
        return set()
    terms = blocks.remove(tenant_id, pks)
    tables.delete(Passage.objects.filter(pk__in=pks))
    left = Passage.objects.filter(tenant_id=tenant_id, thread_key__in=threads)
    IndexSize.objects.filter(tenant_id=tenant_id).update(
        passages=F("passages") - len(pks),
        threads=F("threads") - len(threads) + left.values("thread_key").distinct().count(),
        terms=F("terms") - terms,
    )
    return {fact for _, _, facts in rows for fact in facts}
