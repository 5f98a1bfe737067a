"""Finds the lessons and outcomes that have come up more than once. It only reads."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from accounts.principal import Principal, Trust
from memory.models import Form
from retrieval.graph.entities import present, rows
from retrieval.upkeep.clustering import clusters

SOURCE_TYPE = "procedure"
FACTS_SEARCHED, RECENT_FACTS = 30_000, 10_000  # the latest
MAX_LESSONS = 3000
MIN_LIKENESS = 0.6  # the cosine between two sets of words

_CURE = "fix(es|ed)?|solved|resolved|solution|workaround|worked|succeeded|helped"
_FAILURE = "fail(s|ed)?|broke|breaks|crash(es|ed)"
_ADVICE = (
    "lessons?|learn(ed|t)|next time|turn(s|ed) out|takeaway|gotcha|trick|always|never|avoid"
    "|remember to|make sure|be sure|don['’]t|do not|must|should|(have|has|had|needs?) to"
)
_CUES = re.compile(rf"\b({_CURE}|{_ADVICE})\b", re.IGNORECASE)
_FORBIDS = re.compile(r"\b(never|not|avoid|cannot)\b|n['’]t\b", re.IGNORECASE)
_FAILS, _CURES = (re.compile(rf"\b({cue})\b", re.IGNORECASE) for cue in (_FAILURE, _CURE))


@dataclass(frozen=True)
class Lesson:
    pk: int
    fact_id: str
    text: str
    episode_id: str
    t_ref: datetime
    thread_key: int
    project: str
    tags: list[str]
    is_ruled: bool

    @property
    def kind(self) -> tuple[object, ...]:
        """Only lessons of one kind can repeat each other: "never X" is no second "always X"."""
        went_wrong = _FAILS.search(self.text) and not _CURES.search(self.text)
        return self.project, *self.tags, bool(_FORBIDS.search(self.text)), bool(went_wrong)


def repeated(reader: Principal, *, recent: bool = False) -> list[list[Lesson]]:
    """Groups that span several conversations, and that no person has ruled on. Largest first."""
    groups = [
        group
        for group in grouped(_lessons(reader, RECENT_FACTS if recent else FACTS_SEARCHED))
        if occasions(group) > 1 and not any(lesson.is_ruled for lesson in group)
    ]
    return sorted(groups, key=lambda group: (-occasions(group), -group[-1].pk))


def occasions(group: list[Lesson]) -> int:
    return len({lesson.thread_key for lesson in group})


def grouped(lessons: Iterable[Lesson]) -> list[list[Lesson]]:
    return clusters(lessons, lambda one: (one.kind, _CUES.sub(" ", one.text)), MIN_LIKENESS)


def _lessons(reader: Principal, searched: int) -> list[Lesson]:
    """Oldest first. What came from outside, such as a document, never becomes a procedure."""
    filters = present(reader)
    # Each `OFFSET 0` keeps the planner from starting at the sources, and walking every fact.
    found = rows(
        filters,
        f"""
        SELECT fact.id, fact.public_id, fact.text,
               episode.public_id, episode.t_ref, episode.thread_key, source.project, source.tags,
               EXISTS (SELECT FROM memory_ruling WHERE fact_id = fact.id)
        FROM (SELECT * FROM (SELECT * FROM memory_fact WHERE tenant_id = %(tenant)s
                             ORDER BY id DESC LIMIT {searched}) latest
              WHERE form = %(form)s AND right(text, 1) <> '?' AND lower(text) ~ %(cues)s
              ORDER BY id DESC LIMIT {MAX_LESSONS}) fact,
             LATERAL (SELECT FROM memory_factversion WHERE fact_id = fact.id
                      AND known_to IS NULL AND valid_to IS NULL OFFSET 0) holding,
             LATERAL (SELECT public_id, t_ref, thread_key, source_id FROM memory_episode
                      WHERE id = fact.episode_id OFFSET 0) episode,
             LATERAL (SELECT * FROM memory_source WHERE id = episode.source_id OFFSET 0) source
        WHERE {filters.admits_origin("source")}
          AND source.trust > {Trust.EXTERNAL.value} AND source.type <> %(promoted)s
        ORDER BY fact.id
        """,
        form=Form.SENTENCE.value,
        cues=rf"\m({_CURE}|{_FAILURE}|{_ADVICE})\M",
        promoted=SOURCE_TYPE,
    )
    return [Lesson(*row) for row in found]
