"""What was said just before a stored sentence, which an "it" in it may point to."""

from collections.abc import Collection

from django.db import connection


def said_before(fact_ids: Collection[int]) -> dict[int, str]:
    """The sentence before in its episode, or else its heading, or the end of the turn before."""
    with connection.cursor() as cursor:
        cursor.execute(
            """
            SELECT fact.id, coalesce(
                (SELECT CASE WHEN heading = fact.heading THEN text END FROM memory_fact
                 WHERE episode_id = fact.episode_id AND id < fact.id ORDER BY id + 0 DESC LIMIT 1),
                nullif(fact.heading, ''),
                (SELECT (SELECT text FROM memory_fact WHERE episode_id = previous.id
                         ORDER BY id + 0 DESC LIMIT 1)
                 FROM memory_episode own, memory_episode previous
                 WHERE own.id = fact.episode_id AND previous.tenant_id = own.tenant_id
                   AND previous.thread_key = own.thread_key AND previous.position = own.position - 1
                   AND previous.source_id <> own.source_id),
                '')
            FROM memory_fact fact WHERE fact.id = ANY(%s::bigint[])
            """,
            [list(fact_ids)],
        )
        return dict(cursor.fetchall())
