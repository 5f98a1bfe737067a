"""Gathers the passages worth ranking: the best by words, meaning and date, and their neighbours.

The filters apply before every cut, so a narrow filter still gets a full set of candidates.
"""

import math
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from django.db import connection

from accounts import prepared
from memory.dates import Period
from memory.topics import WIDTH as TOPIC_WIDTH
from retrieval.embedders.query_embedding import Meaning, Probe
from retrieval.filters import Filters
from retrieval.index import postings, vector_index
from retrieval.index.terms import term_id
from retrieval.question import Question
from retrieval.ranking import bm25
from retrieval.ranking.bm25 import WordMatches
from retrieval.ranking.sentences import KINDS

# The cosine of unrelated texts, which stands in for what a small memory cannot show.
USUAL_COSINE, USUAL_SPREAD, USUAL_WEIGHT = 0.1, 0.1, 20
SAMPLE = 128
FIRST_PAGE = 200
MAX_PERIODS, READ_PER_PERIOD = 2, 300
# How far from a good passage its neighbours are taken.
BEFORE, AFTER = 1, 2
FURTHEST = 6  # Within this, they go on to the other speaker, however long the turn is.

_SENTENCES = f"""(
    SELECT coalesce(string_agg(
        int8send(fact_id) || int2send((array_position(%(kinds)s::text[], kind::text) - 1)::int2)
        || CASE topic WHEN '' THEN decode(repeat('00', {TOPIC_WIDTH}), 'hex')
                      ELSE topic END, ''), '')
    FROM memory_classification WHERE fact_id = ANY(passage.fact_ids))"""

_OWN_VECTORS = "retrieval_vector WHERE tenant_id = %(tenant)s AND space = %(space)s"


class Candidate(NamedTuple):
    passage_id: int
    fact_ids: list[int]
    thread_key: int
    place: int
    traits: int
    speaker: str
    t_ref: datetime
    cosine: float | None
    sentences: bytes  # as `sentences.SENTENCE` lays them out
    common_terms: list[int] | None = None  # those of the question's that it holds, by id


class Sample(NamedTuple):
    """The cosines of some passages that the question did not choose."""

    size: int = 0
    mean: float = 0.0
    variance: float = 0.0

    def usual_cosine(self) -> tuple[float, float]:
        """Its mean and its spread."""
        weight = self.size + USUAL_WEIGHT
        mean = (self.size * self.mean + USUAL_WEIGHT * USUAL_COSINE) / weight
        scatter = self.size * (self.variance + (self.mean - mean) ** 2)
        return mean, math.sqrt((scatter + USUAL_WEIGHT * USUAL_SPREAD**2) / weight)


@dataclass(frozen=True)
class Pool:
    """All that ranking knows of a memory."""

    candidates: list[Candidate]
    words: WordMatches
    sample: Sample


@contextmanager
def along_indexes() -> Iterator[None]:
    """Every lookup has an index, and a kept plan must use it however small the tables once were.

    A tenant's vector index, if it has one, is read until the filters have let enough by, or for
    pgvector's 20,000 rows.
    """
    with connection.cursor() as cursor:
        cursor.execute(
            "SET LOCAL enable_sort = off; SET LOCAL enable_bitmapscan = off;"
            "SET LOCAL plan_cache_mode = force_generic_plan;"
            "SET LOCAL hnsw.iterative_scan = relaxed_order"
        )
        yield
        cursor.execute("SET LOCAL enable_sort TO DEFAULT")


def gather(
    filters: Filters, question: Question, meaning: Future[Meaning], each: int
) -> Pool | None:
    """Starts from the `each` best by words and by meaning. Call it `along_indexes`."""
    terms = (*question.terms, *question.alias_terms)
    for whole in (False, True):
        if (lists := postings.read(filters, terms, whole=whole)) is None:
            return None
        words, size = bm25.match(question, lists), lists.passages
        seeds = _best_by_words(filters, words, each)
        # What a narrow filter admits may all be older than the part of a list that was read.
        if len(seeds) == each or not words.common:
            break
    probe = meaning.result().probe
    # Of a limited key's tenant, only the passages that it may see have been counted.
    may_be_large = size > vector_index.SCAN_LIMIT or filters.reader.is_limited
    if probe and may_be_large and filters.few is None:
        probe = replace(probe, index=vector_index.find(filters.reader.tenant_id, probe.space))
    for period in question.periods[:MAX_PERIODS]:
        seeds += _best_in_period(filters, period, probe, each // 2)
    if question.kinds:
        seeds += _latest_of_kinds(filters, question, each)
    return _pool(filters, words, seeds, probe, each)


def _best_by_words(filters: Filters, words: WordMatches, wanted: int) -> list[int]:
    ranked = words.passages.best_first()
    admitted: list[int] = []
    start, size = 0, FIRST_PAGE
    while start < len(ranked) and len(admitted) < wanted:
        page = prepared.array(ranked[start : start + size].tolist())
        admitted += prepared.rows(
            f"""
            SELECT ARRAY(
                SELECT ranked.id
                FROM unnest(%(ranked)s::bigint[]) WITH ORDINALITY AS ranked (id, n)
                WHERE {_admits(filters, "ranked.id")} ORDER BY n LIMIT %(wanted)s
            )
            """,
            filters.parameters | {"ranked": page, "wanted": wanted - len(admitted)},
        )[0][0]
        start, size = start + size, size * 8
    return admitted


def _best_in_period(
    filters: Filters, period: Period, probe: Probe | None, wanted: int
) -> list[int]:
    """The question "What did I buy on Monday?" may share nothing with its answer but the day."""
    found = prepared.rows(
        f"""
        SELECT id, {_cosine(probe)} FROM retrieval_passage passage
        WHERE t_ref >= %(start)s AND t_ref < %(end)s AND {filters.admits_passage("passage")}
        ORDER BY t_ref DESC LIMIT {READ_PER_PERIOD}
        """,
        _parameters(filters, probe) | {"start": period.start, "end": period.end},
    )
    found.sort(key=lambda row: row[1] or 0, reverse=True)
    return [passage_id for passage_id, _ in found[:wanted]]


def _latest_of_kinds(filters: Filters, question: Question, wanted: int) -> list[int]:
    """Those that still hold: "What is left to do?" does not ask for finished tasks."""
    found = prepared.rows(
        f"""
        SELECT passage.id FROM (
            SELECT fact_id FROM memory_classification
            WHERE tenant_id = %(tenant)s AND may_last AND kind = ANY(%(kinds)s::text[])
            ORDER BY fact_id + 0 DESC OFFSET 0
        ) sentence, LATERAL (
            SELECT episode_id FROM memory_fact fact
            JOIN memory_factversion version ON version.fact_id = fact.id
            WHERE fact.id = sentence.fact_id AND {filters.admits_version("version")}
              AND coalesce(version.valid_to > %(moment)s, true) OFFSET 0
        ) holding, LATERAL (
            SELECT id FROM retrieval_passage passage
            WHERE episode_id = holding.episode_id AND sentence.fact_id = ANY(fact_ids)
              AND {filters.admits_origin("passage")} OFFSET 0
        ) passage
        LIMIT %(wanted)s
        """,
        filters.parameters
        | {"kinds": [k.value for k in question.kinds], "moment": filters.moment, "wanted": wanted},
    )
    return [passage_id for (passage_id,) in found]


def _pool(
    filters: Filters, words: WordMatches, seeds: list[int], probe: Probe | None, each: int
) -> Pool:
    """The seeds and the `each` nearest passages, with the neighbours of all of them."""
    parameters = _parameters(filters, probe) | {
        "seeds": prepared.array(set(seeds)),
        "common": prepared.array(map(term_id, words.common)),
        "wanted": each,
        "kinds": [kind.value for kind in KINDS],
    }
    held = postings.held_by("passage", "%(common)s::bigint[]") if words.common else "NULL"
    found = prepared.rows(
        f"""
        SELECT id, fact_ids, thread_key, place, traits, speaker, t_ref, {_cosine(probe)},
               {_SENTENCES}, {held}, sample.*
        FROM ({_sample(filters, probe)}) AS sample, (
            SELECT DISTINCT ON (near.id) near.*
            FROM unnest(%(seeds)s::bigint[] || {_nearest(filters, probe)}) AS wanted, LATERAL (
                SELECT thread_key,
                       least(place - {BEFORE}, {_other_speaker(-FURTHEST, -1, "max")}) AS first,
                       greatest(place + {AFTER}, {_other_speaker(1, FURTHEST, "min")} + 1) AS last
                FROM retrieval_passage own WHERE id = wanted OFFSET 0
            ) AS seed, LATERAL (
                SELECT * FROM retrieval_passage
                WHERE tenant_id = %(tenant)s AND thread_key = seed.thread_key
                  AND place BETWEEN seed.first AND seed.last
                OFFSET 0
            ) AS near
            OFFSET 0
        ) AS passage
        WHERE {filters.admits_passage("passage")}
        """,
        parameters,
    )
    sample = Sample(*found[0][-3:]) if found else Sample()
    return Pool([Candidate._make(row[:-3]) for row in found], words, sample)


def _other_speaker(start: int, end: int, nearest: str) -> str:
    return f"""(SELECT {nearest}(place) FROM retrieval_passage
                WHERE tenant_id = %(tenant)s AND thread_key = own.thread_key AND own.speaker <> ''
                  AND place BETWEEN own.place + {start} AND own.place + {end}
                  AND speaker <> own.speaker)"""


def _nearest(filters: Filters, probe: Probe | None) -> str:
    if probe is None:
        return "'{}'"
    vectors = probe.index or _OWN_VECTORS
    if filters.few is not None:  # Set apart, so that they are scanned and no index is searched.
        vectors = f"(SELECT * FROM {vectors} AND {filters.counts('passage_id')} OFFSET 0) AS few"
    return f"""ARRAY(
        SELECT passage_id FROM (
            SELECT passage_id FROM {vectors} ORDER BY {_distance(probe)} OFFSET 0
        ) AS nearest
        WHERE {_admits(filters, "passage_id")} LIMIT %(wanted)s
    )"""


def _sample(filters: Filters, probe: Probe | None) -> str:
    if probe is None:
        return "SELECT 0, 0, 0"
    return f"""
        SELECT count(*), coalesce(avg(cosine), 0), coalesce(var_pop(cosine), 0) FROM (
            SELECT -{_distance(probe)} AS cosine FROM {_OWN_VECTORS}
            AND {filters.counts("passage_id")} ORDER BY passage_id DESC LIMIT {SAMPLE}
        ) AS latest"""


def _admits(filters: Filters, passage_id: str) -> str:
    return f"""EXISTS (SELECT FROM retrieval_passage passage WHERE passage.id = {passage_id}
                       AND {filters.admits_passage("passage")} OFFSET 0)"""


def _parameters(filters: Filters, probe: Probe | None) -> dict[str, object]:
    return filters.parameters | ({"space": probe.space, "probe": probe.literal} if probe else {})


def _cosine(probe: Probe | None) -> str:
    if probe is None:
        return "NULL"
    return f"""(SELECT -{_distance(probe)} FROM retrieval_vector WHERE tenant_id = %(tenant)s
                AND space = %(space)s AND passage_id = passage.id)"""


def _distance(probe: Probe) -> str:
    """Written as the tenant's index is, so that the planner can use it."""
    kind = f"halfvec({probe.dimension})"
    return f"(embedding::{kind} <#> (SELECT %(probe)s::{kind}))"
