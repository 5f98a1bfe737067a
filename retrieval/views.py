"""Other ways to look at a memory than by rank. Each sees only what its filters admit."""

import re
from collections import Counter
from itertools import chain, zip_longest
from typing import Literal

from django.db import connection

from accounts.principal import Trust
from retrieval.facts import FactView, read_facts
from retrieval.filters import Filters
from retrieval.ranking.small_scope import narrowed

ViewMode = Literal["ranked", "timeline", "wake_up", "facets", "map"]
Section = Literal["persona", "latest", "promises"]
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
_OWN = f"source.trust > {Trust.EXTERNAL.value}"
_TAGGED_PERSONA = """version.fact_id IN (
    SELECT unnest(fact_ids) FROM retrieval_passage
    WHERE tenant_id = %(tenant)s AND 'persona' = ANY(tags)
)"""
# A condition on the version, and one on its fact, episode and source. Earlier rows come first.
_SECTIONS: list[tuple[Section, str, str]] = [
    ("persona", _TAGGED_PERSONA, _OWN),
    ("persona", "version.type = 'experience'", f"{_OWN} AND lower(episode.speaker) <> 'assistant'"),
    ("latest", "version.type NOT IN ('experience', 'promise')", "right(fact.text, 1) <> '?'"),
    ("promises", "version.type = 'promise'", _OWN),
]
_ORIGIN = """
    LATERAL (SELECT episode_id, text FROM memory_fact WHERE id = version.fact_id OFFSET 0) fact,
    LATERAL (SELECT source_id, speaker FROM memory_episode
             WHERE id = fact.episode_id OFFSET 0) episode,
    LATERAL (SELECT * FROM memory_source WHERE id = episode.source_id OFFSET 0) source
"""


def default_view(query: str) -> ViewMode:
    return "timeline" if _ASKS_FOR_A_SEQUENCE.search(query) else "ranked"


def wake_up(filters: Filters, budget: int) -> list[tuple[Section, FactView]]:
    """The sections take turns, so that cutting the list short leaves some of each."""
    sections: dict[Section, list[int]] = {}
    section_of: dict[int, Section] = {}
    filters = narrowed(filters)
    for section, of_version, of_origin in _SECTIONS:
        for pk in _newest(filters, of_version, of_origin, budget + len(section_of)):
            if pk not in section_of:
                section_of[pk] = section
                sections.setdefault(section, []).append(pk)
    chosen = [pk for pk in chain(*zip_longest(*sections.values())) if pk is not None][:budget]
    beliefs = read_facts(filters, chosen)
    return [(section_of[pk], beliefs[pk]) for pk in chosen if pk in beliefs]


def _newest(filters: Filters, of_version: str, of_origin: str, wanted: int) -> list[int]:
    """Facts that hold at the filters' moment. Sorted first, so that few have their origin read."""
    if filters.few is not None:
        of_version += f""" AND fact_id = ANY(ARRAY(
            SELECT unnest(fact_ids) FROM retrieval_passage WHERE {filters.counts("id")}
        ))"""
    with connection.cursor() as cursor:
        cursor.execute(
            f"""
            SELECT version.fact_id
            FROM (SELECT fact_id, valid_from FROM memory_factversion version
                  WHERE tenant_id = %(tenant)s AND {filters.admits_version("version")}
                    AND valid_from <= %(moment)s AND coalesce(valid_to > %(moment)s, true)
                    AND {of_version}
                  ORDER BY valid_from DESC, fact_id DESC OFFSET 0) version, {_ORIGIN}
            WHERE {filters.admits_origin("source")} AND {of_origin}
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
