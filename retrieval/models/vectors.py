import pgtrigger
from django.contrib.postgres.fields import ArrayField
from django.db import models
from pgvector.django import HalfVectorField

from accounts.isolation import Link, TenantRow
from retrieval.models.words import Passage

# How `retrieval.index.vector_index` names a tenant's table, and the lock that keeps it in place.
INDEX_PREFIX, DRAFT, INDEX_LOCK = "vector_index_", "_draft", "vector index "


def _keeping_index(
    operation: pgtrigger.Operation, rows: pgtrigger.Referencing, names: str, statement: str
) -> pgtrigger.Trigger:
    """Runs `statement` on each `target` that exists, out of `names`."""
    body = f"""
        FOR own IN SELECT DISTINCT tenant_id, space FROM changed LOOP
            PERFORM pg_advisory_xact_lock_shared(
                hashtextextended('{INDEX_LOCK}' || own.tenant_id, 0));
            whole := '{INDEX_PREFIX}' || own.tenant_id || '_' || to_hex(own.space);
            FOR target IN SELECT relname FROM pg_class WHERE relname IN ({names})
                AND relnamespace = (SELECT relnamespace FROM pg_class WHERE oid = TG_RELID)
            LOOP
                EXECUTE {statement} USING own.tenant_id, own.space;
            END LOOP;
        END LOOP;
        RETURN NULL;
    """
    return pgtrigger.Trigger(
        name=f"index_{str(operation).lower()}",
        when=pgtrigger.After,
        operation=operation,
        level=pgtrigger.Statement,
        referencing=rows,
        declare=[("own", "record"), ("whole", "name"), ("target", "name")],
        func=" ".join(body.split()),
    )


_OWN = "FROM changed WHERE tenant_id = $1 AND space = $2"
_INDEX_TRIGGERS = [
    _keeping_index(
        pgtrigger.Insert,
        pgtrigger.Referencing(new="changed"),  # type: ignore[no-untyped-call]
        "whole",
        f"'INSERT INTO ' || target || ' SELECT passage_id, embedding {_OWN}'",
    ),
    _keeping_index(
        pgtrigger.Delete,
        pgtrigger.Referencing(old="changed"),  # type: ignore[no-untyped-call]
        f"whole, (whole || '{DRAFT}')::name",
        f"'DELETE FROM ' || target || ' WHERE passage_id = ANY(ARRAY(SELECT passage_id {_OWN}))'",
    ),
]


class Space(TenantRow):
    """A model whose vectors a tenant has. One is active; `reembed` builds another beside it."""

    key = models.BigIntegerField()  # a hash of the recipe and the dimension
    recipe = models.JSONField()
    dimension = models.PositiveIntegerField()
    is_active = models.BooleanField(default=False)
    # The passages that `reembed` could not embed.
    failed = ArrayField(models.BigIntegerField(), default=list)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["tenant", "key"], name="space_by_key"),
            models.UniqueConstraint(
                fields=["tenant"], condition=models.Q(is_active=True), name="one_active_space"
            ),
        ]


class Vector(TenantRow):
    """A passage's meaning, as a unit vector. Vectors of different spaces are never compared."""

    pk = models.CompositePrimaryKey("tenant_id", "space", "passage_id")
    space = models.BigIntegerField()  # its key
    passage = Link(Passage, related_name="vectors")
    embedding = HalfVectorField()
    # A hash of the text, if a remote model was paid to embed it. So the vectors are their own
    # cache, and what is erased from the one is gone from the other.
    digest = models.UUIDField(null=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["tenant", "space", "digest"],
                condition=models.Q(digest__isnull=False),
                name="vector_by_text",
            )
        ]
        triggers = _INDEX_TRIGGERS
