"""A large tenant's vector index: a table of its own, with a copy of its vectors under HNSW.

An index on the shared table would be planned and locked by every tenant's queries, and building
it would stop their writes. This one is filled as a draft, a step at a time, and then renamed.
From then on, the triggers on `Vector` keep it whole.

It is never vacuumed, which before pgvector 0.8.4 can damage an index that is being added to. So
what is erased stays in it as dead weight, and once there is much of that it is built anew.
"""

import math
from typing import Any

from django.db import connection
from django.db.models import Q

from accounts.isolation import CURRENT_TENANT
from memory.erasure.lock import between_erasures
from retrieval.models import IndexSize, Space, Vector
from retrieval.models.vectors import DRAFT, INDEX_LOCK, INDEX_PREFIX

# An exact scan of this many vectors takes about as long as a search of an index.
SCAN_LIMIT = 5000
# pgvector indexes nothing wider, so wider vectors are always scanned.
WIDEST_INDEXED = 4000
# Below pgvector's 64, since inserting is what slows an import as the tenant grows.
BUILD_EFFORT = 40
# Among 100,000 vectors this finds 98% of the nearest, and pgvector's 40 finds 92%.
SEARCH_EFFORT = 200
# In vectors of the usual width, and each a few seconds of work. The first is built in memory,
# which is faster.
FIRST_STEP, STEP, USUAL_WIDTH = 8000, 2000, 384
# The share of dead entries at which PostgreSQL would have vacuumed.
WORN = 0.2
_BUILDER_LOCK = "vector index builder "
_OURS = "relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())"


def find(tenant_id: int, space: int) -> str:
    """The table to search, if there is one. It stays until the transaction ends."""
    name = _name(tenant_id, space)
    _lock("pg_advisory_xact_lock_shared", INDEX_LOCK, tenant_id)
    if not _exists(name):
        return ""
    _run(f"SET LOCAL hnsw.ef_search = {SEARCH_EFFORT}")
    return name


def build_step(tenant_id: int, space: int | None = None) -> bool:
    """Says whether the caller has to call again. What a step has done is never done again.

    The space is the active one, unless `reembed` names the one that it is filling.
    """
    with between_erasures(tenant_id):
        if not IndexSize.objects.filter(tenant_id=tenant_id, passages__gt=SCAN_LIMIT).exists():
            return False
        if not _lock("pg_try_advisory_xact_lock", _BUILDER_LOCK, tenant_id):
            return False
        # Read under the lock: a draft of a space that has been dropped would outlive erasures.
        spaces = Space.objects.filter(tenant_id=tenant_id, dimension__lte=WIDEST_INDEXED)
        own = spaces.filter(Q(is_active=True) if space is None else Q(key=space)).first()
        if own is None or _exists(name := _name(tenant_id, own.key)):
            return False
        if not _exists(name + DRAFT):
            _begin(own)
        step = _of_width(own, STEP)
        if _copy(own, step) == step:
            return True
        # Waits for those who are adding vectors. Later ones will find the index.
        _lock("pg_advisory_xact_lock", INDEX_LOCK, tenant_id)
        _copy(own, None)
        _run(f"ALTER TABLE {name}{DRAFT} RENAME TO {name}")
        return False


def drop(tenant_id: int, space: int) -> None:
    """Call in a transaction, near its end: the tenant's searches wait for that."""
    name = _name(tenant_id, space)
    _lock("pg_advisory_xact_lock", _BUILDER_LOCK, tenant_id)
    _lock("pg_advisory_xact_lock", INDEX_LOCK, tenant_id)
    _run(f"DROP TABLE IF EXISTS {name}, {name}{DRAFT}")


def drop_worn(tenant_id: int) -> bool:
    """Call as `drop`, after an erasure. Says whether there is an index to build again."""
    spaces = Space.objects.filter(tenant_id=tenant_id).values_list("key", flat=True)
    worn = [key for key in spaces if _is_worn(tenant_id, key)]
    for key in worn:
        drop(tenant_id, key)
    return bool(worn)


def tables() -> list[str]:
    """Every tenant's, with the drafts."""
    query = f"SELECT relname FROM pg_class WHERE relkind = 'r' AND relname ^@ %s AND {_OURS}"
    return [name for (name,) in _run(query, INDEX_PREFIX)]


def _begin(space: Space) -> None:
    name = _name(space.tenant_id, space.key)
    draft, kind = name + DRAFT, f"halfvec({space.dimension})"
    _run(
        f"CREATE TABLE {draft} (passage_id bigint PRIMARY KEY, embedding {kind},"
        f" number bigint GENERATED ALWAYS AS IDENTITY (SEQUENCE NAME {name}_added))"
        " WITH (vacuum_index_cleanup = off);"
        f" ALTER TABLE {draft} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;"
        f" CREATE POLICY isolation ON {draft} USING ({CURRENT_TENANT} = {space.tenant_id:d})"
    )
    _copy(space, _of_width(space, FIRST_STEP))
    _run(
        f"CREATE INDEX ON {draft} USING hnsw (embedding halfvec_ip_ops)"
        f" WITH (ef_construction = {BUILD_EFFORT})"
    )


def _of_width(space: Space, step: int) -> int:
    """Wider vectors go in fewer at a time, or every try at a step might run out of time."""
    return math.ceil(step * min(USUAL_WIDTH / space.dimension, 1))


def _copy(space: Space, most: int | None) -> int:
    """Gives the draft vectors that it lacks, and counts them."""
    draft = _name(space.tenant_id, space.key) + DRAFT
    own = f"retrieval_vector WHERE tenant_id = {space.tenant_id:d} AND space = {space.key:d}"
    lacking = f"SELECT passage_id FROM {own} EXCEPT SELECT passage_id FROM {draft} LIMIT %s"
    copied = _run(
        f"INSERT INTO {draft} SELECT passage_id, embedding FROM {own}"
        f" AND passage_id = ANY(ARRAY({lacking})) RETURNING passage_id",
        most,
    )
    return len(copied)


def _name(tenant_id: int, space: int) -> str:
    return f"{INDEX_PREFIX}{tenant_id:d}_{space:x}"


def _is_worn(tenant_id: int, space: int) -> bool:
    added = _ever_added(_name(tenant_id, space))
    left = Vector.objects.filter(tenant_id=tenant_id, space=space)
    return bool(added) and left.count() < added * (1 - WORN)


def _ever_added(name: str) -> int:
    own = "schemaname = current_schema() AND sequencename = %s"
    rows = _run(f"SELECT last_value FROM pg_sequences WHERE {own}", f"{name}_added")
    return sum(count or 0 for (count,) in rows)


def _exists(table: str) -> bool:
    """Not by `to_regclass`, whose cache may not have heard of what a lock's last holder did."""
    return bool(_run(f"SELECT 1 FROM pg_class WHERE relname = %s AND {_OURS}", table))


def _lock(function: str, kind: str, tenant_id: int) -> bool:
    """True if the function is one that tries, and it got the lock."""
    return bool(_run(f"SELECT {function}(hashtextextended(%s, 0))", f"{kind}{tenant_id}")[0][0])


def _run(statement: str, *parameters: Any) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)
        return list(cursor.fetchall()) if cursor.description else []
