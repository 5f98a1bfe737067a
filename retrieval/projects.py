"""Which projects a recall covers, and the facts that hold in all of them."""

from dataclasses import replace

from accounts import prepared
from accounts.principal import EVERYWHERE, Trust
from memory.kinds import Kind
from retrieval.filters import Filters, GlobalRules, in_project_or_all

# A sentence that is wrongly taken for a rule for all projects would be shown in every repository.
SURE_ENOUGH = 0.5


def in_project(filters: Filters, named: str | None, *, everywhere: bool = False) -> Filters:
    """`named` is the caller's argument. Runs inside the tenant's scope."""
    reader = filters.reader
    if (project := reader.project_for(named)) in ("", EVERYWHERE):
        return filters
    reader.require_project(project)
    # An agent that names the repository it is working in means no less than one that does not.
    if everywhere or not named or named == reader.repository_project:
        return replace(filters, project=project, everywhere=_global_rules(filters, project))
    return replace(filters, project=project)


def _global_rules(filters: Filters, project: str) -> GlobalRules:
    """The reader's own, given in other projects. A teammate's are for that teammate's projects."""
    rows = prepared.rows(
        f"""
        SELECT fact.id, source.id,
               (SELECT id FROM retrieval_passage
                WHERE episode_id = fact.episode_id AND fact.id = ANY(fact_ids) LIMIT 1),
               ARRAY(SELECT other.id FROM memory_episode revision,
                         LATERAL (SELECT id FROM memory_fact
                                  WHERE episode_id = revision.id OFFSET 0) other
                     WHERE revision.source_id = source.id)
        FROM memory_classification rule,
             LATERAL (SELECT id, episode_id FROM memory_fact WHERE id = rule.fact_id OFFSET 0) fact,
             LATERAL (SELECT source_id, speaker, author FROM memory_episode
                      WHERE id = fact.episode_id OFFSET 0) episode,
             LATERAL (SELECT * FROM memory_source WHERE id = episode.source_id OFFSET 0) source
        WHERE rule.tenant_id = %(tenant)s AND rule.may_last AND rule.kind = '{Kind.GLOBAL_RULE}'
          AND rule.confidence >= {SURE_ENOUGH}
          AND episode.author = %(author)s AND lower(episode.speaker) IN ('', 'user')
          AND source.trust > {Trust.EXTERNAL.value} AND {filters.admits_origin("source")}
          AND NOT {in_project_or_all("source")}
        """,
        filters.parameters | {"project": project, "author": filters.reader.author},
    )
    rules = {row[0] for row in rows}
    return GlobalRules(
        sources=tuple(row[1] for row in rows),
        passages=tuple(row[2] for row in rows if row[2]),
        beside=tuple({pk for row in rows for pk in row[3]} - rules),
    )
