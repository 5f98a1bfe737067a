"""Takes passages out of the search index."""

from collections.abc import Collection

from django.db import connection
from django.db.models import F, QuerySet

from memory import tables
from memory.clock import Write
from retrieval.models import IndexSize, Passage


def unindex(write: Write, passages: QuerySet[Passage]) -> set[int]:
    """Removes them with their postings and vectors, and returns the facts that they held."""
    tenant_id = write.actor.tenant_id
    rows = list(passages.values_list("pk", "thread_key", "fact_ids"))
    pks, threads = [pk for pk, _, _ in rows], {thread for _, thread, _ in rows}
    if not rows:
        return set()
    terms = drop_postings(write, pks)
    tables.delete(Passage.objects.filter(pk__in=pks))
    left = Passage.objects.filter(tenant_id=tenant_id, thread_key__in=threads)
    IndexSize.objects.filter(tenant_id=tenant_id).update(
        passages=F("passages") - len(pks),
        threads=F("threads") - len(threads) + left.values("thread_key").distinct().count(),
        terms=F("terms") - terms,
    )
    return {fact for _, _, facts in rows for fact in facts}


def drop_postings(write: Write, passage_ids: Collection[int]) -> int:
    """Returns how many terms the passages held."""
    with connection.cursor() as cursor:
        # By passage and not by term, so that none is missed if words were once split otherwise.
        cursor.execute(
            """
            WITH gone AS (
                DELETE FROM retrieval_posting
                WHERE tenant_id = %s AND passage_id = ANY(%s::bigint[])
                RETURNING passage_id, length
            )
            SELECT coalesce(sum(length), 0) FROM (SELECT DISTINCT * FROM gone) AS passage
            """,
            [write.actor.tenant_id, list(passage_ids)],
        )
        return int(cursor.fetchone()[0])
