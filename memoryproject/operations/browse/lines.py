"""A fact as a line of a list. Unlike a recall, this shows invalidated facts too."""

from collections.abc import Collection
from typing import NotRequired

from typing_extensions import TypedDict

from accounts.principal import Trust
from memory.models import Status, status_at
from memoryproject.operations.framework.replies import iso
from retrieval.filters import Filters
from retrieval.graph.entities import rows


class Line(TypedDict):
    fact_id: str
    content: str
    heading: str
    fact_type: str
    status: Status
    invalidated: bool
    archived: bool
    t_valid: str
    t_invalid: NotRequired[str]
    t_ingested: str
    source_episode: str
    source_id: str
    speaker: str
    project: str
    trust: str


def lines_of(filters: Filters, pks: Collection[int]) -> dict[int, Line]:
    """Those of the facts that the reader may see, as believed then, in the order given."""
    found = rows(
        filters,
        f"""
        SELECT fact.id, version.valid_from, version.valid_to, version.conflicts_with <> '{{}}',
               version.planned_for, fact.known_from, source.trust,
               json_build_object(
                   'fact_id', fact.public_id, 'content', fact.text, 'heading', fact.heading,
                   'fact_type', version.type,
                   'invalidated', coalesce(version.retracted_at <= %(now)s, false),
                   'source_episode', episode.public_id, 'speaker', episode.speaker,
                   'source_id', coalesce(nullif(source.name, ''), episode.public_id),
                   'project', source.project, 'archived', version.archived)
        FROM unnest(%(pks)s::bigint[]) WITH ORDINALITY AS wanted (id, place),
             LATERAL (SELECT * FROM memory_factversion version
                      WHERE fact_id = wanted.id AND {believed("version")} OFFSET 0) version,
             LATERAL (SELECT * FROM memory_fact WHERE id = wanted.id OFFSET 0) fact,
             LATERAL (SELECT public_id, speaker, source_id FROM memory_episode
                      WHERE id = fact.episode_id OFFSET 0) episode,
             LATERAL (SELECT * FROM memory_source WHERE id = episode.source_id OFFSET 0) source
        WHERE {filters.admits_origin("source")} ORDER BY wanted.place
        """,
        pks=list(pks),
    )
    lines: dict[int, Line] = {}
    for pk, start, end, disputed, planned_for, learned, trust, line in found:
        line["status"] = status_at(filters.moment, start, end, disputed, planned_for)
        line |= {"t_valid": iso(start), "t_ingested": iso(learned), "trust": Trust(trust).label}
        lines[pk] = line | ({"t_invalid": iso(end)} if end else {})
    return lines


def believed(row: str, moment: str = "known_at") -> str:
    """A condition on a version: it was believed at the moment that a parameter gives."""
    return f"({row}.known_from <= %({moment})s AND coalesce({row}.known_to > %({moment})s, true))"


def in_view(filters: Filters, row: str) -> str:
    """A condition on a row with a `fact_id`: the reader may see that fact."""
    if not filters.reader.is_limited:
        return f"{row}.tenant_id = %(tenant)s"
    return f"""{row}.tenant_id = %(tenant)s AND (
        SELECT {filters.admits_origin("source")} FROM memory_source source WHERE id = (
            SELECT source_id FROM memory_episode WHERE id = (
                SELECT episode_id FROM memory_fact WHERE id = {row}.fact_id)))"""
