"""Reads facts as the filters show them: their text, their origin and what was believed of them."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from accounts import prepared
from memory.models import Status, status_at
from memory.models.lifecycle import Decay
from retrieval.filters import Filters, metadata_of
from retrieval.index.terms import terms_of


@dataclass  # A recall makes dozens, and frozen ones take five times as long.
class FactView:
    pk: int
    fact_id: str
    text: str
    heading: str
    form: str
    type: str
    valid_from: datetime
    valid_to: datetime | None
    episode_id: str
    speaker: str
    t_ref: datetime
    t_ingested: datetime
    source_pk: int
    source_id: str
    source_type: str
    project: str
    thread: str
    trust: int
    user_id: str
    metadata: str  # as JSON
    # Other facts, by public id.
    superseded_by: str | None
    replaces: list[str]
    conflicts_with: list[str]
    maybe_superseded_by: str | None = None
    kind: str = ""  # a `memory.kinds.Kind`, once the tagger has read it
    planned_for: datetime | None = None
    share_left: float = 1.0  # of its confidence, once `fade` has looked

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms_of(self.text))

    def status_at(self, moment: datetime) -> Status:
        disputed = bool(self.conflicts_with)
        return status_at(moment, self.valid_from, self.valid_to, disputed, self.planned_for)


def read_facts(filters: Filters, fact_ids: Collection[int]) -> dict[int, FactView]:
    """Those of the facts that the filters admit."""
    if not fact_ids:
        return {}
    rows = prepared.rows(
        f"""
        SELECT fact.id, fact.public_id, fact.text, fact.heading, fact.form,
               version.type, version.valid_from, version.valid_to,
               episode.public_id, episode.speaker, episode.t_ref, episode.known_from,
               source.id, coalesce(nullif(source.name, ''), episode.public_id),
               source.type, source.project, source.thread, source.trust,
               %(user_id)s::text, coalesce({metadata_of("fact.id")}::text, '{{}}'),
               (SELECT public_id FROM memory_fact WHERE id = version.superseded_by_id),
               ARRAY(SELECT (SELECT public_id FROM memory_fact WHERE id = older.fact_id)
                     FROM memory_factversion older
                     WHERE older.superseded_by_id = fact.id AND older.known_from <= %(known_at)s
                       AND coalesce(older.known_to > %(known_at)s, true)
                     ORDER BY older.valid_from DESC, older.fact_id LIMIT 5),
               ARRAY(SELECT (SELECT public_id FROM memory_fact WHERE id = rival)
                     FROM unnest(version.conflicts_with) AS rival ORDER BY rival),
               (SELECT public_id FROM memory_fact WHERE id = version.maybe_superseded_by_id),
               coalesce((SELECT kind FROM memory_classification WHERE fact_id = fact.id), ''),
               version.planned_for
        FROM memory_factversion version,
             LATERAL (SELECT * FROM memory_fact WHERE id = version.fact_id OFFSET 0) fact,
             LATERAL (SELECT public_id, speaker, t_ref, known_from, source_id
                      FROM memory_episode WHERE id = fact.episode_id OFFSET 0) episode,
             LATERAL (SELECT * FROM memory_source WHERE id = episode.source_id OFFSET 0) source
        WHERE version.fact_id = ANY(%(facts)s::bigint[])
          AND {filters.admits_version("version")} AND {filters.admits_origin("source")}
        """,
        filters.parameters | {"facts": prepared.array(fact_ids)},
    )
    return {row[0]: FactView(*row) for row in rows}


def fade(facts: Collection[FactView]) -> None:
    """A query of its own, since only detailed replies show confidence."""
    decays = Decay.objects.filter(fact__in=[fact.pk for fact in facts])
    shares = dict(decays.values_list("fact_id", "share"))
    for fact in facts:
        fact.share_left = shares.get(fact.pk, 1.0)
