"""Reads which passages hold a question's terms."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from accounts import prepared
from retrieval.filters import Filters
from retrieval.index import blocks
from retrieval.index.terms import term_id
from retrieval.models import PostingBlock

# A question's terms share this many postings, and each has at least MIN_SHARE. Of a term in more
# passages than its share, only the newest are read. It then says little about which passages to
# look at, or the question has many better terms; it is looked up afterwards for those that are.
MAX_READ, MIN_SHARE = 60_000, 1000
# A limited key's passages are counted at each recall. Beyond this many, rarity hardly changes.
MAX_COUNTED = 10_000
POSTING = np.dtype([("passage", ">i8"), ("thread", ">i8"), ("count", ">i2"), ("length", ">i2")])

_BLOCKS = "retrieval_postingblock WHERE tenant_id = %(tenant)s AND term = wanted"
_AROUND_FEW = f"""
    SELECT string_agg(postings, '') FROM (
        SELECT postings FROM {_BLOCKS} AND {blocks.spans("%(sorted_few)s::bigint[]")}
        ORDER BY first_id
    ) AS oldest_first"""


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
    share = max(MAX_READ // max(len(terms), 1), MIN_SHARE)
    few = np.sort(np.array(filters.few or (), np.int64))
    ids = (
        f"retrieval_passage counted WHERE tenant_id = %(tenant)s AND {filters.counts('counted.id')}"
    )
    found = prepared.rows(
        f"""
        SELECT passages, threads, terms,
            (SELECT id FROM {ids} ORDER BY id LIMIT 1),
            (SELECT id FROM {ids} ORDER BY id DESC LIMIT 1),
            ARRAY(SELECT ({_newest(filters) if filters.few is None else _AROUND_FEW})
                  FROM unnest(%(terms)s::bigint[]) AS wanted)
        FROM ({_sizes(filters)}) AS sizes WHERE passages > 0
        """,
        filters.parameters
        | {
            "terms": prepared.array(map(term_id, terms)),
            "most": None if whole else share,
            "sorted_few": prepared.array(few.tolist()),
        },
    )
    if not found:
        return None
    passages, threads, size, first, last, packed = found[0]
    lists = {
        term: np.frombuffer(rows or b"", POSTING) for term, rows in zip(terms, packed, strict=True)
    }
    for term, rows in lists.items():
        lists[term] = rows[::-1] if filters.few is None else rows[np.isin(rows["passage"], few)]
    # A cut list is taken to go on as densely as it began.
    common = {
        term: min(len(rows) * (last - first + 1) / (last - int(rows["passage"][0]) + 1), passages)
        for term, rows in lists.items()
        if len(rows) == share and not whole
    }
    mean_length = _mean_length(lists.values()) if size is None else size / passages
    return Postings(passages, threads, mean_length, lists, common)


def holding(tenant_id: int, term: str) -> set[int]:
    """Every passage that holds the term."""
    own = PostingBlock.objects.filter(tenant_id=tenant_id, term=term_id(term))
    packed = b"".join(own.values_list("postings", flat=True))
    return set(np.frombuffer(packed, POSTING)["passage"].tolist())


def held_by(passage: str, terms: str) -> str:
    """In SQL, those of an array of terms that a passage's row holds."""
    return f"""ARRAY(SELECT wanted FROM unnest({terms}) AS wanted WHERE (
        SELECT position(int8send({passage}.id) || int8send({passage}.thread_key) IN postings) > 0
        FROM {_BLOCKS} AND first_id <= {passage}.id ORDER BY first_id DESC LIMIT 1
    ))"""


def _newest(filters: Filters) -> str:
    size = POSTING.itemsize
    starts = f"generate_series(length(postings) - {size} + 1, 1, -{size})"
    passage_id = "('x' || encode(substr(posting, 1, 8), 'hex'))::bit(64)::bigint"
    return f"""
        SELECT string_agg(posting, '') FROM (
            SELECT posting FROM (
                SELECT substr(postings, {starts}, {size}) AS posting
                FROM {_BLOCKS} ORDER BY first_id DESC OFFSET 0
            ) AS newest_first
            WHERE {filters.counts(passage_id)} LIMIT %(most)s::bigint
        ) AS newest"""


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
