"""A recall for the operations that give its hits a shape of their own."""

import time
from dataclasses import dataclass, replace
from typing import Any

from accounts.principal import Principal
from accounts.scope import tenant_scope
from memory.redaction import redact
from memoryproject.operations.recall.questions import question_of
from memoryproject.operations.recall.tenant_state import state_of
from retrieval import usage
from retrieval.embedders import query_embedding
from retrieval.ranking.evidence import Evidence
from retrieval.ranking.hits import Hit
from retrieval.search import search


@dataclass(frozen=True)
class Finding:
    hits: list[Hit]
    evidence: Evidence
    pending: int
    warnings: list[str]


def find(
    reader: Principal,
    query: str,
    budget: int,
    *,
    looks_back: bool = False,
    with_archived: bool = False,
    is_logged: bool = True,
    **filters: Any,
) -> Finding:
    """`filters` are fields of the lens. The reader's default project is not one unless given."""
    started, query = time.perf_counter(), redact(query)
    begun = query_embedding.Embedding(reader, query)
    with tenant_scope(reader.tenant_id):
        standing = state_of(reader)
        embedding = begun.in_space(standing.space)
        filters = replace(standing.present, hides_archived=not with_archived, **filters)
        question = question_of(query, filters)
        if looks_back:
            question = replace(question, about_the_past=True, looks_back=True)
        found = search(filters, question, embedding, budget)
    if is_logged:
        usage.log_query(
            reader,
            query,
            project=filters.project,
            view_mode="timeline" if looks_back else "ranked",
            evidence=found.evidence,
            items=len(found.hits),
            seconds=time.perf_counter() - started,
        )
    warnings = embedding.result().warnings + standing.warnings
    return Finding(found.hits, found.evidence, standing.pending, warnings)


def mark_recalled(reader: Principal, shown: list[Hit]) -> None:
    usage.record_use(reader, [hit.best.fact_id for hit in shown], usage.RECALLED)
