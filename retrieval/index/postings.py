"""Reads which passages hold a question's terms."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from accounts import prepared
from retrieval.filters import Filters
from retrieval.index.terms import term_id

# Of a term in more passages than this, only the newest are read. Such a term says little about
# which passages to look at, and it is looked up afterwards for those that are.
MAX_READ = 1000
# A limited key's passages are counted at each recall. Beyond this many, rarity hardly changes.
MAX_COUNTED = 10_000
POSTING = np.dtype([("passage", ">i8"), ("thread", ">i8"), ("count", ">i2"), ("length", ">i2")])


@dataclass(frozen=True)
class Postings:
    # The size of the tenant's index.
    passages: int
    threads: int
    mean_length: float  # of a passage, in terms
    lists: dict[str, NDArray[np.void]]  # one for each term asked for, oldest passage first
    common: dict[str, float]  # the terms whose lists were cut, and about how long those are


def read(filters: Filters, terms: Sequence[str], *, whole: bool = False) -> Postings | None:
    """None if nothing is indexed. Each list arrives as one value, far quicker than as rows."""
    whole = whole or filters.few is not None
    ids = (
        f"retrieval_passage counted WHERE tenant_id = %(tenant)s AND {filters.counts('counted.id')}"
    )
    found = prepared.rows(
        f"""
        SELECT passages, threads, terms,
            (SELECT id FROM {ids} ORDER BY id LIMIT 1),
            (SELECT id FROM {ids} ORDER BY id DESC LIMIT 1),
            ARRAY(SELECT (
                SELECT string_agg(int8send(passage_id) || int8send(thread_key)
                                  || int2send(count) || int2send(length), '')
                FROM (SELECT * FROM retrieval_posting
                      WHERE tenant_id = %(tenant)s AND term = wanted
                        AND {filters.counts("passage_id")}
                      ORDER BY passage_id DESC LIMIT %(most)s::bigint) AS newest
            ) FROM unnest(%(terms)s::bigint[]) AS wanted)
        FROM ({_sizes(filters)}) AS sizes WHERE passages > 0
        """,
        filters.parameters
        | {"terms": prepared.array(map(term_id, terms)), "most": None if whole else MAX_READ},
    )
    if not found:
        return None
    passages, threads, size, first, last, packed = found[0]
    lists = {
        term: np.frombuffer(rows or b"", POSTING)[::-1]
        for term, rows in zip(terms, packed, strict=True)
    }
    # A cut list is taken to go on as densely as it began.
    common = {
        term: min(len(rows) * (last - first + 1) / (last - int(rows["passage"][0]) + 1), passages)
        for term, rows in lists.items()
        if len(rows) == MAX_READ and not whole
    }
    mean_length = _mean_length(lists.values()) if size is None else size / passages
    return Postings(passages, threads, mean_length, lists, common)


def _sizes(filters: Filters) -> str:
    if filters.few is None and not filters.reader.is_limited:
        return "SELECT * FROM retrieval_indexsize WHERE tenant_id = %(tenant)s"
    seen = filters.admits_origin("passage") if filters.few is None else filters.counts("id")
    return f"""
        SELECT count(*) AS passages, count(DISTINCT thread_key) AS threads, NULL::bigint AS terms
        FROM (SELECT thread_key FROM retrieval_passage passage
              WHERE {seen} LIMIT {MAX_COUNTED}) AS seen"""


def _mean_length(lists: Collection[NDArray[np.void]]) -> float:
    """Only the whole index has a running total, so the passages that match stand in."""
    lengths = sum(int(rows["length"].sum()) for rows in lists)
    return lengths / max(sum(map(len, lists)), 1)
