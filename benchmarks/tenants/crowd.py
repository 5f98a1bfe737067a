"""Large tenants, made by the product's own code but with random vectors in place of a model's.

Runs as a process of its own, on the server's data folder.
"""

import os
import sys
from random import Random

import django
import numpy as np

# What others could pay for is the number of indexes and not their size, so these are tiny.
PASSAGES_EACH = 2


def fill(slug: str, passages: int) -> None:
    from accounts.scope import tenant_scope
    from accounts.tenants import owner_of, principal_of
    from benchmarks.load import requests
    from memory.sources.drafts import Draft
    from memoryproject.models import Job
    from memoryproject.operations.write.storing import store_drafts
    from retrieval.embedders import embedder, unit
    from retrieval.index import spaces, vectors
    from retrieval.models import Passage

    owner, model, chance = principal_of(owner_of(slug, create=True)), embedder.get(), Random(slug)
    with tenant_scope(owner.tenant_id):
        store_drafts(
            owner, [Draft(content=requests.note(chance)) for _ in range(passages)], wake=False
        )
        Job.objects.filter(tenant_id=owner.tenant_id).delete()
        points = unit(np.random.default_rng(0).standard_normal((passages, model.dimension), "f"))
        by_passage = dict(zip(Passage.objects.values_list("pk", flat=True), points, strict=True))
        spaces.hold(owner.tenant_id, model)
        vectors.save(owner.tenant_id, vectors.Embedded(vectors.space_of(model), by_passage, {}))


def build(slug: str) -> None:
    from accounts.scope import tenant_scope
    from accounts.tenants import owner_of
    from retrieval.index import spaces, vector_index

    vector_index.SCAN_LIMIT = 0
    tenant_id = owner_of(slug).tenant_id
    space = spaces.active(tenant_id).key
    while vector_index.build_step(tenant_id):
        pass
    with tenant_scope(tenant_id):
        if not vector_index.find(tenant_id, space):
            raise SystemExit(f"{slug} got no index.")


def main(tenants: int, vectors: int) -> None:
    """Makes the crowd, and then builds one real index once a line of input says so."""
    for number in range(tenants):
        fill(f"large{number}", PASSAGES_EACH)
        build(f"large{number}")
    fill("growing", vectors)
    print("ready", flush=True)
    input()
    build("growing")


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "memoryproject.settings"
    django.setup()
    main(*map(int, sys.argv[1:]))
