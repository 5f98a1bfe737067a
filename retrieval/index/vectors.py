"""Stores passages' vectors, and indexes them once a tenant has too many to scan."""

import hashlib
from collections.abc import Collection
from dataclasses import astuple, dataclass
from functools import cache
from uuid import UUID

import numpy as np
from django.db import connection
from django.db.models import Exists, OuterRef, QuerySet

from accounts.scope import tenant_scope
from memory.models import Fact
from retrieval.embedders import Embedder, Recipe, Vectors
from retrieval.index.indexing import text_of
from retrieval.index.terms import term_id
from retrieval.models import IndexSize, Passage, Vector

# An exact scan of this many vectors takes about as long as a search of an index.
SCAN_LIMIT = 5000
# pgvector indexes nothing wider, so wider vectors are always scanned.
WIDEST_INDEXED = 4000
# Below pgvector's 64, since inserting is what slows an import as the tenant grows.
BUILD_EFFORT = 40
ALWAYS_READ = 250  # characters, which fit the default model's window in any script


@dataclass(frozen=True)
class Embedded:
    space: int
    vectors: dict[int, Vectors]  # by passage
    digests: dict[int, UUID]


def space_of(model: Embedder) -> int:
    return _space(model.recipe, model.dimension)


@cache
def _space(recipe: Recipe, dimension: int) -> int:
    return abs(term_id(repr((*astuple(recipe), dimension))))


def literal(vector: Vectors) -> str:
    return f"[{','.join(['%.5f'] * len(vector))}]" % tuple(vector.tolist())


def lacking(tenant_id: int, space: int) -> QuerySet[Passage]:
    """The passages that have no vector in the space."""
    stored = Vector.objects.filter(tenant_id=tenant_id, space=space, passage=OuterRef("pk"))
    return Passage.objects.filter(~Exists(stored), tenant_id=tenant_id)


def embed(tenant_id: int, model: Embedder, passage_ids: Collection[int]) -> Embedded:
    """Vectors for those of the passages that lack one. No transaction is open meanwhile."""
    space = space_of(model)
    with tenant_scope(tenant_id):
        texts = _texts(tenant_id, space, passage_ids)
        digests = {pk: _digest(text) for pk, text in texts.items() if model.recipe.base_url}
        cached = _cached(tenant_id, space, digests.values())
    by_text = {texts[pk]: cached[digest] for pk, digest in digests.items() if digest in cached}
    if new := [text for text in dict.fromkeys(texts.values()) if text not in by_text]:
        by_text.update(zip(new, model.embed_passages(new), strict=True))
    return Embedded(space, {pk: by_text[text] for pk, text in texts.items()}, digests)


def _texts(tenant_id: int, space: int, passage_ids: Collection[int]) -> dict[int, str]:
    # Two lookups by key: as one anti-join, a growing table's statistics lead to a full scan.
    stored = Vector.objects.filter(tenant_id=tenant_id, space=space, passage__in=passage_ids)
    wanted = set(passage_ids) - set(stored.values_list("passage_id", flat=True))
    passages = list(Passage.objects.filter(pk__in=wanted))
    facts = Fact.objects.in_bulk([pk for passage in passages for pk in passage.fact_ids])
    return {
        passage.pk: text_of(passage.speaker, own)
        for passage in passages
        if (own := [facts[pk] for pk in passage.fact_ids if pk in facts])
    }


def drop_long(tenant_id: int, passage_ids: Collection[int]) -> list[Passage]:
    """Drops the vectors that may cover only the start of their passage, and returns those."""
    local = Vector.objects.filter(tenant_id=tenant_id, passage__in=passage_ids, digest=None)
    passages = list(Passage.objects.filter(pk__in=local.values("passage_id")).order_by("pk"))
    facts = Fact.objects.in_bulk([pk for passage in passages for pk in passage.fact_ids])
    long = [
        passage
        for passage in passages
        if len(text_of(passage.speaker, [facts[pk] for pk in passage.fact_ids])) > ALWAYS_READ
    ]
    local.filter(passage__in=long).delete()
    return long


def _digest(text: str) -> UUID:
    return UUID(bytes=hashlib.blake2b(text.encode(), digest_size=16).digest())


def _cached(tenant_id: int, space: int, digests: Collection[UUID]) -> dict[UUID | None, Vectors]:
    stored = Vector.objects.filter(tenant_id=tenant_id, space=space, digest__in=list(digests))
    return {
        digest: np.asarray(embedding, np.float32)
        for digest, embedding in stored.distinct("digest").values_list("digest", "embedding")
    }


def save(tenant_id: int, embedded: Embedded) -> None:
    """Skips a passage that got its vector, or was erased, meanwhile. Call `between_erasures`."""
    rows = embedded.vectors
    with connection.cursor() as cursor:
        # The literals go as one text: the driver is slow to quote an array of them.
        cursor.execute(
            """
            INSERT INTO retrieval_vector (tenant_id, space, passage_id, embedding, digest)
            SELECT %s, %s, new.id, new.embedding::halfvec, new.digest
            FROM unnest(%s::bigint[], string_to_array(%s, ' '), %s::uuid[])
                AS new (id, embedding, digest)
            WHERE EXISTS (SELECT FROM retrieval_passage WHERE id = new.id OFFSET 0)
            ORDER BY new.id
            ON CONFLICT DO NOTHING
            """,
            [
                tenant_id,
                embedded.space,
                list(rows),
                " ".join(map(literal, rows.values())),
                [embedded.digests[pk] for pk in rows if embedded.digests],
            ],
        )


def index_if_large(tenant_id: int, model: Embedder) -> None:
    """A large tenant gets an index of its own: in a shared one, others crowd out its rows."""
    if model.dimension > WIDEST_INDEXED:
        return
    space = space_of(model)
    name = _index_name(tenant_id, space)
    with tenant_scope(tenant_id), connection.cursor() as cursor:
        if not IndexSize.objects.filter(tenant_id=tenant_id, passages__gt=SCAN_LIMIT).exists():
            return
        # CREATE INDEX IF NOT EXISTS would lock the table before it looked.
        cursor.execute(
            "SELECT to_regclass(%s) IS NULL AND pg_try_advisory_xact_lock(hashtext(%s))",
            [name, name],
        )
        if cursor.fetchone()[0]:
            cursor.execute(
                f"CREATE INDEX IF NOT EXISTS {name} ON retrieval_vector"
                f" USING hnsw ((embedding::halfvec({model.dimension})) halfvec_ip_ops)"
                f" WITH (ef_construction = {BUILD_EFFORT})"
                f" WHERE tenant_id = {tenant_id} AND space = {space}"
            )


def drop(tenant_id: int, space: int) -> None:
    """Removes a space's vectors and index. Call outside any transaction."""
    with connection.cursor() as cursor:
        cursor.execute(f"DROP INDEX CONCURRENTLY IF EXISTS {_index_name(tenant_id, space)}")
    with tenant_scope(tenant_id):
        Vector.objects.filter(tenant_id=tenant_id, space=space).delete()


def _index_name(tenant_id: int, space: int) -> str:
    return f"vectors_{tenant_id}_{space:x}"
