"""What no recall can do without: running its models, and reading its postings and neighbours.

Runs as a process of its own, on the server's data folder, and prints each query's seconds.
"""

import json
import os
import sys
import time
from pathlib import Path
from unittest import mock

import django

NEAREST = 40


def measure(slug: str, queries: list[str]) -> list[float]:
    bare = _embedding_and_reading(slug, queries)
    return [seconds + _networks(slug, query) for seconds, query in zip(bare, queries, strict=True)]


def _networks(slug: str, query: str) -> float:
    """The tagger and the reader, run again on just what a real recall gave them."""
    from extraction.learned.network import Network
    from memoryproject.management.base import caller
    from memoryproject.operations.recall.finding import find

    with mock.patch.object(Network, "run", autospec=True, side_effect=Network.run) as watched:
        find(caller(slug), query, 10, is_logged=False)
    started = time.perf_counter()
    for call in watched.call_args_list:
        Network.run(*call.args, **call.kwargs)
    return time.perf_counter() - started


def _embedding_and_reading(slug: str, queries: list[str]) -> list[float]:
    from django.db import connection

    from accounts.scope import tenant_scope
    from memoryproject.management.base import caller
    from retrieval.embedders import embedder
    from retrieval.index import vector_index
    from retrieval.index.terms import term_id, terms_of
    from retrieval.index.vectors import literal, space_of

    tenant_id, model = caller(slug).tenant_id, embedder.get()
    kind, seconds = f"halfvec({model.dimension})", []
    with tenant_scope(tenant_id), connection.cursor() as cursor:
        cursor.execute("SET LOCAL enable_sort = off; SET LOCAL jit = off")  # Use any index.
        space = space_of(model)
        own = f"retrieval_vector WHERE tenant_id = {tenant_id} AND space = {space}"
        vectors = vector_index.find(tenant_id, space) or own
        for query in queries:
            started = time.perf_counter()
            cursor.execute(
                "SELECT string_agg(postings, '') FROM retrieval_postingblock"
                " WHERE tenant_id = %s AND term = ANY(%s::bigint[])",
                [tenant_id, [term_id(term) for term in terms_of(query)]],
            )
            cursor.fetchall()
            cursor.execute(
                f"SELECT passage_id FROM {vectors}"
                f" ORDER BY embedding::{kind} <#> %s::{kind} LIMIT {NEAREST}",
                [literal(model.embed_query(query))],
            )
            if not cursor.fetchall():
                raise SystemExit("The tenant has no vectors to read.")
            seconds.append(time.perf_counter() - started)
    return seconds


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "memoryproject.settings"
    django.setup()
    print(json.dumps(measure(sys.argv[1], json.loads(Path(sys.argv[2]).read_text()))))
