"""Stores passages' vectors."""

import hashlib
from collections.abc import Collection
from dataclasses import astuple, dataclass
from functools import cache
from uuid import UUID

import numpy as np
from django.db import connection
from django.db.models import Exists, OuterRef, QuerySet

from accounts.scope import tenant_scope
from memory.erasure import lock
from memory.models import Fact
from retrieval.embedders import Embedder, Recipe, Vectors
from retrieval.index import vector_index
from retrieval.index.indexing import text_of
from retrieval.index.terms import term_id
from retrieval.models import Passage, Vector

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
    lock.take_to_erase(tenant_id)  # Or an index that is being built could copy them meanwhile.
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


def drop(tenant_id: int, space: int) -> None:
    """Removes a space's index, and then its vectors."""
    with lock.between_erasures(tenant_id):
        vector_index.drop(tenant_id, space)
    with lock.between_erasures(tenant_id):
        Vector.objects.filter(tenant_id=tenant_id, space=space).delete()
