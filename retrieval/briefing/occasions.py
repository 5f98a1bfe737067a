"""A rule is mostly given to correct a piece of work, so like work is what it bears on."""

from collections.abc import Sequence

from accounts import prepared
from retrieval.briefing.candidates import Candidate
from retrieval.embedders.query_embedding import Probe
from retrieval.filters import Filters

BEFORE, AFTER = 2, 1  # passages: the request and the work before the rule, and the reply to it


def occasions(
    filters: Filters, probe: Probe | None, rules: Sequence[Candidate]
) -> dict[int, float]:
    """For each rule's fact, the best cosine of the task and the passages around the rule."""
    if probe is None:
        return {}
    kind = f"halfvec({probe.dimension})"
    rows = prepared.rows(
        f"""
        SELECT fact.id, max(-(near.embedding::{kind} <#> (SELECT %(probe)s::{kind})))
        FROM memory_fact fact,
             LATERAL (SELECT thread_key, place FROM retrieval_passage
                      WHERE episode_id = fact.episode_id AND fact.id = ANY(fact_ids) LIMIT 1) own,
             LATERAL (SELECT id FROM retrieval_passage passage
                      WHERE tenant_id = %(tenant)s AND thread_key = own.thread_key
                        AND place BETWEEN own.place - {BEFORE} AND own.place + {AFTER}
                        AND {filters.admits_passage("passage")} OFFSET 0) around,
             LATERAL (SELECT embedding FROM retrieval_vector WHERE tenant_id = %(tenant)s
                      AND space = %(space)s AND passage_id = around.id OFFSET 0) near
        WHERE fact.id = ANY(%(facts)s::bigint[])
        GROUP BY fact.id
        """,
        filters.parameters
        | {"facts": prepared.array(rule.pk for rule in rules)}
        | {"space": probe.space, "probe": probe.literal},
    )
    return dict(rows)
