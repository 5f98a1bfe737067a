"""The sentences that a briefing chooses from: a fixed number of each kind, however many exist."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from accounts import prepared
from accounts.principal import EVERYWHERE, Trust
from memory import speakers, topics
from memory.kinds import Kind
from memory.models import Form, Judgement, Mark, Verdict
from retrieval.explanations import MIN_EXPLANATION
from retrieval.filters import Filters
from retrieval.ranking.small_scope import narrowed
from retrieval.upkeep.lessons import SOURCE_TYPE as PROCEDURE

# How many of each kind are read, the latest first.
LATEST = {
    Kind.RULE: 600,
    Kind.GLOBAL_RULE: 100,
    Kind.PROFILE: 400,
    Kind.DECISION: 150,
    Kind.STATE: 150,
    Kind.TASK: 100,
    Kind.PLAN: 100,
    Kind.DONE: 100,
    Kind.EVENT: 100,
}
MAX_NAMED = 200  # of the facts that are marked, and again of those that are tagged `persona`
MAX_PASSAGES = 30
MAX_OPENING = 800  # characters of a long turn that are read
EDITED, RAN = "edited", "ran"  # keys of a turn's metadata, with one path or command on each line

# Each time that a caller has said that a fact still holds, or holds beside another.
_AFFIRMATIONS = f"""
    SELECT known_from FROM memory_reinstatement WHERE fact_id = fact.id
    UNION ALL
    SELECT known_from FROM memory_judgement WHERE earlier_id = fact.id
      AND outcome = '{Judgement.Outcome.KEEPS}' AND authority >= {Judgement.Authority.AGENT.value}
    UNION ALL
    SELECT (SELECT known_from FROM memory_verdict WHERE proposal_id = proposal.id
            AND decision = '{Verdict.Decision.REJECTED}')
    FROM memory_proposal proposal WHERE fact_id = fact.id"""


@dataclass(slots=True)
class Candidate:
    pk: int
    text: str
    kind: str  # blank if the tagger has not read it
    confidence: float
    topic: bytes  # or blank
    said_at: datetime
    speaker: str  # in lower case
    author: str
    trust: int
    thread: str
    thread_key: int
    position: int
    holds: bool = True
    is_doubted: bool = False  # A later sentence may have replaced it.
    is_change: bool = False  # It has replaced an earlier one.
    planned_for: datetime | None = None
    is_persona: bool = False
    mark: str = ""
    may_last: bool = False
    successor: int | None = None  # the fact that has replaced it, or may have
    is_invalidated: bool = False  # It is here only so that its echo can be told.
    affirmed_at: datetime | None = None  # when a caller last said that it still holds
    is_prose: bool = True  # and neither a table's row nor code
    long_turn: str = ""  # how its turn begins, if that is long and tells of no tool's work

    @property
    def order(self) -> tuple[datetime, int, int]:
        return self.said_at, self.position, self.pk

    @property
    def is_reply(self) -> bool:
        return speakers.is_reply(self.speaker, self.thread)

    @property
    def is_external(self) -> bool:
        return self.trust == Trust.EXTERNAL

    @property
    def is_pinned(self) -> bool:
        return self.mark == Mark.Choice.PINNED

    @property
    def is_dismissed(self) -> bool:
        return self.mark == Mark.Choice.DISMISSED

    @property
    def is_singled_out(self) -> bool:
        return self.is_pinned or (self.is_persona and not self.is_external)

    @property
    def is_outdated(self) -> bool:
        return self.is_doubted or not self.holds

    def may_outdate(self, earlier: "Candidate") -> bool:
        is_denied = earlier.affirmed_at is not None and self.said_at <= earlier.affirmed_at
        return not (is_denied or self.is_invalidated)

    def follows(self, other: "Candidate") -> bool:
        """Whether it is in the next turn of the same conversation."""
        return (self.thread_key, self.position) == (other.thread_key, other.position + 1)

    def is_in_turn_of(self, other: "Candidate") -> bool:
        return (self.thread_key, self.position) == (other.thread_key, other.position)


def topics_of(candidates: Sequence[Candidate]) -> NDArray[np.float32]:
    """A unit vector for each, or zeros for one that has no topic."""
    return topics.unit_rows(candidate.topic for candidate in candidates)


def latest(filters: Filters, kinds: Collection[Kind] = LATEST) -> list[Candidate]:
    """Those that have ended are among them, since they still show that earlier ones have."""
    projects = _projects(filters)
    own = "AND project = wanted.project" if projects else ""
    wanted = [(kind, project) for kind in kinds for project in projects or [""]]
    of_kind = f"""SELECT fact_id AS id, said_at FROM memory_classification
                  WHERE tenant_id = %(tenant)s AND kind = wanted.kind AND NOT topic = '' {own}
                    AND said_at <= %(said_by)s ORDER BY said_at DESC"""
    found = _read(
        filters,
        f"""SELECT found.* FROM unnest(%(kinds)s::text[], %(places)s::text[], %(limits)s::int[])
                AS wanted (kind, project, most),
            LATERAL ({_select(filters, of_kind, with_invalidated=True)}
                     ORDER BY named.said_at DESC LIMIT wanted.most) found
        """,
        kinds=[kind.value for kind, _ in wanted],
        places=[project for _, project in wanted],
        limits=prepared.array(LATEST[kind] for kind, _ in wanted),
    )
    if not filters.everywhere or not filters.everywhere.sources:
        return found
    return found + _read(
        filters, _select(filters, _facts_of("SELECT unnest(%(rule_sources)s::bigint[]) AS id"))
    )


def singled_out(filters: Filters) -> list[Candidate]:
    """What is pinned or tagged `persona`, and the lessons that a person has made procedures."""
    pinned = f"""SELECT DISTINCT fact_id AS id FROM memory_mark
                 WHERE tenant_id = %(tenant)s AND choice = '{Mark.Choice.PINNED}'"""
    tagged = _facts_of(
        f"""SELECT id FROM memory_source WHERE tenant_id = %(tenant)s
            AND (tags @> '{{persona}}'::text[] OR type = '{PROCEDURE}')"""
    )
    each = (
        f"({_select(filters, named)} ORDER BY named.id DESC LIMIT {MAX_NAMED})"
        for named in (pinned, tagged)
    )
    return _read(filters, " UNION ALL ".join(each))


def recent(filters: Filters) -> list[Candidate]:
    """The latest passages, whether or not the tagger has read them."""
    filters = narrowed(filters)
    few = filters.counts("passage.id") if filters.few is not None else "true"
    projects = _projects(filters)  # One by one, since the index has each one's in order.
    own = "AND project = wanted.name" if projects else ""
    facts = f"""SELECT unnest(fact_ids) AS id FROM (
                    SELECT fact_ids FROM unnest(%(places)s::text[]) AS wanted (name), LATERAL (
                        SELECT fact_ids, t_ref FROM retrieval_passage passage
                        WHERE {few} {own} AND t_ref <= %(said_by)s
                          AND {replace(filters, project="").admits_passage("passage")}
                        ORDER BY t_ref DESC LIMIT {MAX_PASSAGES}) latest
                    ORDER BY t_ref DESC LIMIT {MAX_PASSAGES}
                ) recent"""
    return _read(filters, _select(filters, facts), places=projects or [""])


def _projects(filters: Filters) -> list[str]:
    """Those to read one by one, or none if the whole tenant is in view."""
    if filters.project:
        return [filters.project, *([EVERYWHERE] if filters.everywhere else [])]
    return sorted(filters.reader.projects or ())


def _facts_of(sources: str) -> str:
    return f"""SELECT DISTINCT own.id FROM ({sources}) chosen,
        LATERAL (SELECT id FROM memory_episode WHERE source_id = chosen.id OFFSET 0) revision,
        LATERAL (SELECT id FROM memory_fact WHERE episode_id = revision.id OFFSET 0) own"""


def _select(filters: Filters, named: str, *, with_invalidated: bool = False) -> str:
    """The fields of a `Candidate`, for those of the facts that the filters admit."""
    is_retracted = "coalesce(version.retracted_at <= %(now)s, false)"
    is_invalidated = "false" if filters.valid_at else is_retracted
    in_view = replace(filters, with_invalidated=with_invalidated).admits_version("version")
    return f"""
        SELECT fact.id, fact.text,
               CASE WHEN source.type = '{PROCEDURE}' AND source.trust = {Trust.OPERATOR.value}
                    THEN '{Kind.RULE}' ELSE coalesce(tag.kind, '') END,
               coalesce(tag.confidence, 1), coalesce(tag.topic, ''),
               episode.t_ref, lower(episode.speaker), episode.author, source.trust,
               source.thread, episode.thread_key, episode.position,
               coalesce(version.valid_to > greatest(%(moment)s, version.valid_from), true)
                   AND NOT {is_invalidated},
               version.maybe_superseded_by_id IS NOT NULL,
               EXISTS (SELECT FROM memory_factversion older WHERE older.superseded_by_id = fact.id
                       AND older.known_from <= %(known_at)s
                       AND coalesce(older.known_to > %(known_at)s, true) OFFSET 0),
               CASE WHEN version.valid_from > episode.t_ref THEN version.valid_from
                    ELSE coalesce(version.planned_for, tag.planned_for) END,
               'persona' = ANY(source.tags),
               coalesce((SELECT choice FROM memory_mark WHERE fact_id = fact.id
                         AND known_from <= %(known_at)s ORDER BY id + 0 DESC LIMIT 1), ''),
               coalesce(tag.may_last, false),
               coalesce(version.superseded_by_id, version.maybe_superseded_by_id), {is_invalidated},
               (SELECT max(known_from) FROM ({_AFFIRMATIONS}) word
                WHERE known_from <= %(known_at)s),
               fact.form = '{Form.SENTENCE}',
               CASE WHEN octet_length(episode.content) >= {MIN_EXPLANATION}
                         AND NOT episode.metadata ?| '{{{EDITED},{RAN}}}'
                    THEN left(episode.content, {MAX_OPENING}) ELSE '' END
        FROM ({named} OFFSET 0) named
             LEFT JOIN LATERAL (SELECT * FROM memory_classification
                                WHERE fact_id = named.id OFFSET 0) tag ON true,
             LATERAL (SELECT * FROM memory_factversion WHERE fact_id = named.id OFFSET 0) version,
             LATERAL (SELECT id, text, form, episode_id FROM memory_fact
                      WHERE id = named.id OFFSET 0) fact,
             LATERAL (SELECT * FROM memory_episode WHERE id = fact.episode_id OFFSET 0) episode,
             LATERAL (SELECT * FROM memory_source WHERE id = episode.source_id OFFSET 0) source
        WHERE {in_view} AND {filters.admits_origin("source")} AND episode.t_ref <= %(said_by)s
          AND NOT ({is_invalidated} AND source.thread = '')
    """


def _read(filters: Filters, statement: str, **parameters: object) -> list[Candidate]:
    # With `valid_at`, what was true then counts whenever it was said.
    said_by = max(filters.known_at, filters.moment) if filters.valid_at else filters.moment
    times = {"moment": filters.moment, "said_by": said_by}
    return [
        Candidate(*row) for row in prepared.rows(statement, filters.parameters | times | parameters)
    ]
