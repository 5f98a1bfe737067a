"""What has happened to a project's memory, read from the records that each write leaves."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, TypeVar

from django.db.models import Exists, OuterRef, QuerySet

from accounts.principal import Principal
from accounts.scope import tenant_scope
from memory.models import Episode, FactVersion, Invalidation, Proposal, Verdict
from memory.models.base import Record, Version
from memoryproject.operations.framework.excerpts import opening, summary_of

Kind = Literal["ingest", "replacement", "invalidation", "proposal", "verdict", "archive"]
Row = TypeVar("Row", bound=Record | Version)


@dataclass(frozen=True)
class Activity:
    recorded_at: datetime
    kind: Kind
    summary: str
    details: dict[str, str]


@dataclass(frozen=True)
class _Window:
    reader: Principal
    project: str
    since: datetime | None
    before: datetime | None
    limit: int

    def latest(self, rows: QuerySet[Row], source: str) -> QuerySet[Row]:
        """`source` is the path from a row to its source."""
        rows = rows.filter(self.reader.readable(source), **{f"{source}__project": self.project})
        if self.since:
            rows = rows.filter(known_from__gte=self.since)
        if self.before:
            rows = rows.filter(known_from__lt=self.before)
        return rows.order_by("-known_from", "-pk")[: self.limit]


def activities(
    reader: Principal,
    project: str,
    *,
    limit: int,
    kind: Kind | None = None,
    since: datetime | None = None,
    before: datetime | None = None,
) -> list[Activity]:
    """The latest first."""
    window = _Window(reader, project, since, before, limit)
    with tenant_scope(reader.tenant_id):
        found = [each for name in ([kind] if kind else _KINDS) for each in _KINDS[name](window)]
    return sorted(found, key=lambda activity: activity.recorded_at, reverse=True)[:limit]


def _ingests(window: _Window) -> Iterator[Activity]:
    episodes = Episode.objects.select_related("source").defer("content", "locators", "claims")
    latest = window.latest(episodes, "source")
    for episode in latest.annotate(opening=opening()):
        details = {
            "episode_id": episode.public_id,
            "source_id": episode.source_name,
            "source_type": episode.source.type,
            "thread": episode.source.thread,
        }
        verb = "Stored" if episode.revision == 1 else f"Stored revision {episode.revision}"
        summary = f"{verb}: {summary_of(episode.opening)}"
        yield Activity(episode.known_from, "ingest", summary, details)


def _replacements(window: _Window) -> Iterator[Activity]:
    already = _before().filter(superseded_by=OuterRef("superseded_by"))
    replaced = FactVersion.objects.filter(~Exists(already), superseded_by__isnull=False)
    for version in window.latest(replaced.select_related("fact", "superseded_by"), _OF_FACT):
        old, new = version.fact, version.superseded_by
        assert new
        details = {"fact_id": old.public_id, "superseded_by": new.public_id}
        summary = f"“{summary_of(new.text)}” replaced “{summary_of(old.text)}”"
        yield Activity(version.known_from, "replacement", summary, details)


def _invalidations(window: _Window) -> Iterator[Activity]:
    for ending in window.latest(Invalidation.objects.select_related("fact"), _OF_FACT):
        details = {"fact_id": ending.fact.public_id, "reason": ending.reason}
        summary = f"Ended: {summary_of(ending.fact.text)}"
        yield Activity(ending.known_from, "invalidation", summary, details)


def _proposals(window: _Window) -> Iterator[Activity]:
    for proposal in window.latest(Proposal.objects.select_related("fact"), _OF_FACT):
        details = {"proposal_id": proposal.public_id, "fact_id": proposal.fact.public_id}
        summary = f"Proposed to end: {summary_of(proposal.fact.text)}"
        yield Activity(proposal.known_from, "proposal", summary, details)


def _verdicts(window: _Window) -> Iterator[Activity]:
    verdicts = Verdict.objects.select_related("proposal__fact")
    for verdict in window.latest(verdicts, f"proposal__{_OF_FACT}"):
        proposal = verdict.proposal
        details = {"proposal_id": proposal.public_id, "decision": verdict.decision}
        summary = f"The proposal to end “{summary_of(proposal.fact.text)}” was {verdict.decision}"
        yield Activity(verdict.known_from, "verdict", summary, details)


def _archivings(window: _Window) -> Iterator[Activity]:
    archived = FactVersion.objects.filter(~Exists(_before().filter(archived=True)), archived=True)
    for version in window.latest(archived.select_related("fact"), _OF_FACT):
        summary = f"Archived: {summary_of(version.fact.text)}"
        yield Activity(version.known_from, "archive", summary, {"fact_id": version.fact.public_id})


def _before() -> QuerySet[FactVersion]:
    """The version that the outer one took over from."""
    return FactVersion.objects.filter(fact=OuterRef("fact"), known_to=OuterRef("known_from"))


_OF_FACT = "fact__episode__source"
_KINDS: dict[Kind, Callable[[_Window], Iterator[Activity]]] = {
    "ingest": _ingests,
    "replacement": _replacements,
    "invalidation": _invalidations,
    "proposal": _proposals,
    "verdict": _verdicts,
    "archive": _archivings,
}
