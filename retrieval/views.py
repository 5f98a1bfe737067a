"""Other ways to look at a memory than by rank. Each sees only what its filters admit."""

import re
from collections import Counter
from typing import Literal

from django.db import connection

from accounts.principal import Trust
from memory.kinds import Kind
from retrieval.filters import Filters
from retrieval.ranking.small_scope import narrowed

ViewMode = Literal["ranked", "timeline", "wake_up", "rules", "facets", "map"]
FACETS = ("project", "fact_type", "source_type", "speaker", "policy_tag")

# "History of" alone is not enough: most who write it ask about a subject, not for a sequence.
_ASKS_FOR_A_SEQUENCE = re.compile(
    r"\btimeline (?:of|for)\b|\bchronolog|\b(?:over time|over the years|in (?:what|which) order)\b"
    r"|^(?:(?:what(?:['’]s| is| was)|show(?: me)?|give me|tell me) )?(?:the )?history of\b"
    r"|\b(?:job|work|employment|career|address|change|version) history\b"
    r"|\bhow (?:has|have|did) [^.?!]{1,80} (?:changed?|evolved?)\b",
    re.IGNORECASE,
)
# A document's "I prefer" and "we will" are somebody else's, and so are an assistant's tastes.
_IS_OWN = f"""CASE version.type
    WHEN 'promise' THEN source.trust > {Trust.EXTERNAL.value}
    WHEN 'experience' THEN source.trust > {Trust.EXTERNAL.value}
                           AND lower(episode.speaker) <> 'assistant'
    ELSE right(fact.text, 1) <> '?' END"""
_IS_MEANT = f"""NOT EXISTS (
    SELECT FROM memory_classification WHERE fact_id = version.fact_id
    AND kind IN ('{Kind.UNREAL}', '{Kind.PASTED}') OFFSET 0
)"""
_ORIGIN = """
    LATERAL (SELECT episode_id, text FROM memory_fact WHERE id = version.fact_id OFFSET 0) fact,
    LATERAL (SELECT source_id, speaker FROM memory_episode
             WHERE id = fact.episode_id OFFSET 0) episode,
    LATERAL (SELECT * FROM memory_source WHERE id = episode.source_id OFFSET 0) source
"""


def default_view(query: str) -> ViewMode:
    return "timeline" if _ASKS_FOR_A_SEQUENCE.search(query) else "ranked"


def newest(filters: Filters, wanted: int) -> list[int]:
    """Facts that hold at the filters' moment. Sorted first, so that few have their origin read."""
    filters, of_version = narrowed(filters), "true"
    if filters.few is not None:
        of_version = f"""fact_id = ANY(ARRAY(
            SELECT unnest(fact_ids) FROM retrieval_passage WHERE {filters.counts("id")}
        ))"""
    with connection.cursor() as cursor:
        cursor.execute(
            f"""
            SELECT version.fact_id
            FROM (SELECT fact_id, type, valid_from FROM memory_factversion version
                  WHERE tenant_id = %(tenant)s AND {filters.admits_version("version")}
                    AND valid_from <= %(moment)s AND coalesce(valid_to > %(moment)s, true)
                    AND {of_version}
                  ORDER BY valid_from DESC, fact_id DESC OFFSET 0) version, {_ORIGIN}
            WHERE {filters.admits_origin("source")} AND {_IS_OWN} AND {_IS_MEANT}
            ORDER BY version.valid_from DESC, version.fact_id DESC LIMIT %(wanted)s
            """,
            filters.parameters | {"moment": filters.moment, "wanted": wanted},
        )
        return [pk for (pk,) in cursor.fetchall()]


def facets(filters: Filters) -> dict[str, Counter[str]]:
    """How many facts have each project, type, source type, speaker and tag."""
    with connection.cursor() as cursor:
        cursor.execute(
            f"""
            SELECT source.project, version.type, source.type, episode.speaker, source.tags, count(*)
            FROM memory_factversion version, {_ORIGIN}
            WHERE version.tenant_id = %(tenant)s
              AND {filters.admits_version("version")} AND {filters.admits_origin("source")}
            GROUP BY 1, 2, 3, 4, 5 ORDER BY 1, 2, 3, 4, 5
            """,
            filters.parameters,
        )
        groups = cursor.fetchall()
    counts: dict[str, Counter[str]] = {name: Counter() for name in FACETS}
    for *values, tags, count in groups:
        for name, value in zip(FACETS[:-1], values, strict=True):
            if value:
                counts[name][value] += count
        counts["policy_tag"].update(dict.fromkeys(tags, count))
    return counts
