"""Where a project stands, for whoever takes it up. Each line is a stored fact, with its id."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from accounts.principal import Principal
from accounts.scope import tenant_scope
from memory.models import Episode, FactType
from memoryproject.operations.browse import catalogue
from memoryproject.operations.browse.catalogue import Card, Overview
from memoryproject.operations.framework.excerpts import summary_of
from memoryproject.operations.write.repositories import filters_on
from memoryproject.toolsets.projects.services.activities import Activity, activities
from retrieval import views
from retrieval.filters import Filters

LONGEST_LINE = 300


@dataclass(frozen=True)
class Step:
    title: str
    rationale: str
    command: str = ""


@dataclass(frozen=True)
class Briefing:
    made_at: datetime
    thread: str
    decisions: list[Card]
    changes: list[tuple[Card, Card]]  # what was so, and what is so instead
    promises: list[Card]
    conflicts: list[Card]
    latest: list[Card]
    lessons: list[Card]
    activities: list[Activity]
    overview: Overview

    @property
    def change_lines(self) -> list[str]:
        return [f"{cited(new)} Before: {cited(old)}" for old, new in self.changes]

    @property
    def steps(self) -> list[Step]:
        """Disagreements come first, since the other work may rest on them."""
        steps = []
        if waiting := self.overview.proposals:
            why = f"Conflicts and possible replacements that wait for a person: {waiting}."
            steps.append(Step("Settle the open proposals", why, "memory_mcp list-proposals"))
        for card in self.promises:
            why = f"Promised on {card.valid_from.date()}, and still open [{card.fact_id}]."
            steps.append(Step(summary_of(card.text), why))
        return steps

    @property
    def warnings(self) -> list[str]:
        pending = self.overview.pending
        return [f"Episodes that are still being processed: {pending}."] if pending else []

    @property
    def text(self) -> str:
        if not self.overview.episodes:
            return f"Nothing is remembered about {self.overview.project} yet."
        return "\n".join([f"# {self.overview.project}", *self._sections()])

    def _sections(self) -> Iterator[str]:
        sections = {
            "Latest decisions": [*map(cited, self.decisions)],
            "What changed": self.change_lines,
            "Open promises": [*map(cited, self.promises)],
            "Conflicts": [*map(cited, self.conflicts)],
            "Preferences and lessons": [*map(cited, self.lessons)],
            "Also recent": [*map(cited, self.latest)],
        }
        for title, lines in sections.items():
            if lines:
                yield from (f"\n## {title}", *(f"- {line}" for line in lines))


def briefing(reader: Principal, project: str, limit: int) -> Briefing:
    """Each section holds at most `limit` facts, the latest first."""
    with tenant_scope(reader.tenant_id):
        filters = filters_on(reader, project)
        disputed = (
            catalogue.active(filters).exclude(conflicts_with=[]).order_by("-valid_from", "pk")
        )
        conflicts = catalogue.cards(filters, disputed[:limit])
        episodes = Episode.objects.filter(reader.readable("source"), source__project=project)
        thread = episodes.order_by("t_ref", "pk").values_list("source__thread", flat=True).last()
        latest = _newest(filters, limit, FactType.NOTE, FactType.METRIC)
        changes = _changes(filters, limit)
        told = [*conflicts, *(new for _, new in changes)]
        return Briefing(
            made_at=filters.asked_at,
            thread=thread or "",
            decisions=_newest(filters, limit, FactType.DECISION),
            changes=changes,
            promises=_newest(filters, limit, FactType.PROMISE),
            conflicts=conflicts,
            latest=[card for card in latest if card not in told],
            lessons=_newest(filters, limit, FactType.EXPERIENCE),
            activities=activities(reader, project, limit=limit),
            overview=catalogue.overview(reader, project),
        )


def cited(card: Card) -> str:
    return f"{summary_of(card.headed_text, LONGEST_LINE)} [{card.fact_id}]"


def _newest(filters: Filters, limit: int, *types: FactType) -> list[Card]:
    of_types = replace(filters, fact_types=tuple(type.value for type in types), hides_archived=True)
    return catalogue.cards_of(filters, views.newest(of_types, limit))


def _changes(filters: Filters, limit: int) -> list[tuple[Card, Card]]:
    ended = catalogue.versions(filters).filter(
        superseded_by__isnull=False, valid_to__lte=filters.moment
    )
    pairs = ended.order_by("-valid_to", "-fact_id").values_list("fact_id", "superseded_by_id")
    found = (catalogue.cards_of(filters, pair) for pair in pairs[:limit])
    return [(pair[0], pair[1]) for pair in found if len(pair) == 2]
