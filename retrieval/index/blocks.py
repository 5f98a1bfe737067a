"""Stores postings, a block to a row. Callers hold the tenant's clock, so no two write at once."""

import struct
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from django.db import connection

from accounts import prepared

# A passage's id, its thread's key, the term's count in it, and its length in terms. Packed so,
# postings sort by passage.
PACKED = struct.Struct(">qqhh")
# In postings. Each new passage rewrites the last block of each of its terms.
BLOCK = 48
PAGE = 5000  # blocks

Lists = Mapping[int, list[bytes]]  # by term: its packed postings, oldest passage first
Block = tuple[int, list[bytes]]


def append(tenant_id: int, lists: Lists) -> None:
    """For new passages. A term's first few postings join its last block, if they fit."""
    blocks = (
        (term, postings[max(end - BLOCK, 0) : end])
        for term, postings in lists.items()
        for end in range(len(postings), 0, -BLOCK)
    )
    _insert(tenant_id, blocks, join_up_to=BLOCK)


def merge(tenant_id: int, lists: Lists) -> None:
    """For passages that are older than some that are stored."""
    if not lists:
        return
    merged = {term: list(postings) for term, postings in lists.items()}
    passages = [_passage_of(posting) for postings in lists.values() for posting in postings]
    for term, postings in _run(
        """
        DELETE FROM retrieval_postingblock
        WHERE tenant_id = %s AND term = ANY(%s::int8[]) AND first_id <= %s AND last_id >= %s
        RETURNING term, postings
        """,
        [tenant_id, prepared.array(lists), max(passages), min(passages)],
    ):
        merged[term] += _split(postings)
    append(tenant_id, {term: sorted(postings) for term, postings in merged.items()})


def remove(tenant_id: int, passage_ids: Collection[int]) -> int:
    """Returns how many terms the passages held.

    It goes by passage and not by term, so that none is missed if words were once split otherwise.
    """
    unwanted = {passage_id.to_bytes(8) for passage_id in passage_ids}
    lengths: dict[int, int] = {}
    for page in _spanning(tenant_id, sorted(passage_ids)):
        terms, firsts, remainders = [], [], []
        for term, first_id, packed in page:
            postings = _split(packed)
            if gone := [PACKED.unpack(one) for one in postings if one[:8] in unwanted]:
                lengths.update((passage_id, length) for passage_id, _, _, length in gone)
                terms.append(term)
                firsts.append(first_id)
                if kept := [one for one in postings if one[:8] not in unwanted]:
                    remainders.append((term, kept))
        _run(
            """
            DELETE FROM retrieval_postingblock WHERE ctid = ANY(ARRAY(
                SELECT (SELECT ctid FROM retrieval_postingblock
                        WHERE tenant_id = %s AND term = old.term AND first_id = old.first_id)
                FROM unnest(%s::int8[], %s::int8[]) AS old (term, first_id)
            ))
            """,
            [tenant_id, prepared.array(terms), prepared.array(firsts)],
        )
        _insert(tenant_id, remainders)
    return sum(lengths.values())


def spans(passage_ids: str) -> str:
    """A condition on a block: one of these, which are sorted, lies within its range."""
    return f"width_bucket(last_id, {passage_ids}) > width_bucket(first_id - 1, {passage_ids})"


def _spanning(tenant_id: int, passage_ids: list[int]) -> Iterator[list[tuple[int, int, bytes]]]:
    term, last_id = -(2**63), 0
    while page := _run(
        f"""
        SELECT term, first_id, postings FROM retrieval_postingblock
        WHERE tenant_id = %(tenant)s AND (term, first_id) > (%(term)s, %(after)s)
          AND {spans("%(ids)s::int8[]")}
        ORDER BY term, first_id LIMIT {PAGE}
        """,
        {"tenant": tenant_id, "term": term, "after": last_id, "ids": prepared.array(passage_ids)},
    ):
        yield page
        if len(page) < PAGE:
            return
        term, _, postings = page[-1]
        last_id = _passage_of(_split(postings)[-1])


def _insert(tenant_id: int, blocks: Iterable[Block], *, join_up_to: int = 0) -> None:
    rows = [
        (term, _passage_of(postings[0]), _passage_of(postings[-1]), b"".join(postings).hex())
        for term, postings in blocks
    ]
    if not rows:
        return
    terms, firsts, lasts, packed = zip(*rows, strict=True)
    # COPY is refused under row-level security; arrays are the next fastest way in.
    _run(
        """
        INSERT INTO retrieval_postingblock AS block (tenant_id, term, first_id, last_id, postings)
        SELECT %(tenant)s, term, coalesce((
            SELECT CASE WHEN length(postings) + length(hex) / 2 <= %(room)s THEN first_id END
            FROM retrieval_postingblock
            WHERE tenant_id = %(tenant)s AND term = new.term AND first_id < new.first_id
            ORDER BY first_id DESC LIMIT 1
        ), first_id), last_id, decode(hex, 'hex')
        FROM unnest(%(terms)s::int8[], %(firsts)s::int8[], %(lasts)s::int8[],
                    string_to_array(%(packed)s, ' ')) AS new (term, first_id, last_id, hex)
        ON CONFLICT (tenant_id, term, first_id) DO UPDATE
        SET last_id = excluded.last_id, postings = block.postings || excluded.postings
        """,
        {
            "tenant": tenant_id,
            "room": join_up_to * PACKED.size,
            "terms": prepared.array(terms),
            "firsts": prepared.array(firsts),
            "lasts": prepared.array(lasts),
            "packed": " ".join(packed),
        },
    )


def _split(packed: bytes) -> list[bytes]:
    return [packed[at : at + PACKED.size] for at in range(0, len(packed), PACKED.size)]


def _passage_of(posting: bytes) -> int:
    return int.from_bytes(posting[:8])


def _run(statement: str, parameters: Any) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)
        return list(cursor.fetchall()) if cursor.description else []
