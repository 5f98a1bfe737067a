"""Episodes as memories: a digest of each, and a key's values in the order of their event times.

Nothing here is stored. So a memory is there as soon as its episode is, and goes when that does.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import groupby
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from accounts.principal import Trust
from memory.batches import batches
from memory.models import Episode, FactVersion, Observation
from memoryproject.toolsets.agents.conventions import Projection, Terms, convention_of
from memoryproject.toolsets.agents.registry import Scope
from memoryproject.toolsets.agents.uuids import uuid_of
from retrieval.filters import Filters
from retrieval.upkeep.ageing import CONFIDENCE

ACTIVE, SUPERSEDED, INVALIDATED, ARCHIVED = "active", "superseded", "invalidated", "archived"
PROJECTION_NAMES: dict[str, str] = {
    Projection.DIGEST: "episode-digests",
    Projection.SNAPSHOT: "state-snapshots",
    Projection.MERGE: "fact-merges",
}
PAGE = 200
SNAPSHOT_IMPORTANCE, MERGE_IMPORTANCE = 0.7, 0.6


@dataclass(frozen=True)
class Event:
    """An episode, with what its agent sent, and with what has become of its facts."""

    episode: Episode
    observation: Observation | None
    status: str
    was_true: bool

    @cached_property
    def terms(self) -> Terms:
        return convention_of(self.observation.payload if self.observation else {}).terms


@dataclass(frozen=True)
class Memory:
    """One episode's digest, or the successive observations of a key that gave one value."""

    projection: str
    events: list[Event]  # oldest first
    previous: "Memory | None" = None
    is_replaced: bool = False

    @property
    def latest(self) -> Event:
        return self.events[-1]

    @property
    def is_digest(self) -> bool:
        return self.projection == Projection.DIGEST

    @property
    def terms(self) -> Terms:
        return Terms() if self.is_digest else self.latest.terms

    @property
    def id(self) -> str:
        first = min(self.events, key=lambda event: event.episode.pk)
        return uuid_of("episode_digest" if self.is_digest else "keyed", first.episode.public_id)

    @property
    def kind(self) -> str:
        return self.terms.kind or self.projection

    @property
    def status(self) -> str:
        if self.is_replaced:
            return SUPERSEDED
        # Compaction may have archived some of the repeats; the value stands while one does.
        statuses = {event.status for event in self.events}
        if self.latest.status == INVALIDATED or ACTIVE not in statuses:
            return self.latest.status
        return self.terms.status

    @property
    def updated_at(self) -> datetime:
        return max(event.episode.known_from for event in self.events)

    @property
    def importance(self) -> float | None:
        if self.projection == Projection.MERGE:
            stated = (event.terms.importance for event in self.events)
            return max(MERGE_IMPORTANCE if each is None else each for each in stated)
        if self.projection == Projection.SNAPSHOT and self.terms.importance is None:
            return SNAPSHOT_IMPORTANCE
        return self.terms.importance

    @property
    def confidence(self) -> float:
        if self.projection == Projection.MERGE:
            return round(len(self.events) / (len(self.events) + 2), 3)
        if self.is_digest:
            return CONFIDENCE[Trust(self.latest.episode.source.trust)]
        return self.terms.confidence

    @property
    def attributes(self) -> dict[str, Any]:
        if self.is_digest:
            return {"episode_kind": self.latest.episode.source.type}
        if self.projection == Projection.SNAPSHOT:
            return self.terms.attributes | {"snapshot_key": self.terms.key}
        merged = {name: value for e in self.events for name, value in e.terms.attributes.items()}
        return merged | ({"fact_key": self.terms.key} if self.terms.key else {})


def episodes_in(filters: Filters, scope: Scope | None = None) -> QuerySet[Episode]:
    episodes = Episode.objects.filter(filters.reader.readable("source"))
    if scope and scope.thread:
        return episodes.filter(observations__thread=scope.thread)
    if scope:
        return episodes.filter(observations__agent=scope.agent)
    return episodes.filter(source__project=filters.project) if filters.project else episodes


def events_of(filters: Filters, episodes: QuerySet[Episode]) -> Iterator[Event]:
    """Reads them as they are asked for, in the order of `episodes`."""
    facts = FactVersion.objects.filter(fact__occurrences__episode=OuterRef("pk"), known_to=None)
    standing = Q(retracted_at=None) | Q(retracted_at__gt=filters.moment)
    judged = Episode.objects.annotate(
        was_true=Exists(facts.filter(Q(retracted_at=None) | Q(valid_to__gt=F("valid_from")))),
        stands=Exists(facts.filter(standing)),
        is_kept=Exists(facts.filter(archived=False)),
        holds=Exists(facts.filter(Q(valid_to=None) | Q(valid_to__gt=filters.moment))),
    )
    found = judged.select_related("source").defer("content", "locators", "claims")
    found = found.prefetch_related("observations__agent", "observations__thread")
    pks = list(episodes.values_list("pk", flat=True))
    for page in batches(pks, PAGE):
        read = found.in_bulk(page)
        for each in (read[pk] for pk in page if pk in read):
            tests = {INVALIDATED: each.stands, ARCHIVED: each.is_kept, SUPERSEDED: each.holds}
            status = next((status for status, passes in tests.items() if not passes), ACTIVE)
            yield Event(each, next(iter(each.observations.all()), None), status, each.was_true)


def digest_of(event: Event) -> Memory:
    return Memory(Projection.DIGEST.value, [event])


def values_of(filters: Filters, slot: int) -> list[Memory]:
    """A key's values, the latest first. One that differs is a change, never corroboration."""
    episodes = episodes_in(filters).filter(observations__slot=slot).order_by("t_ref", "pk")
    told = [
        (e, e.observation) for e in events_of(filters, episodes) if e.observation and e.was_true
    ]
    runs = [[*run] for _, run in groupby(told, lambda pair: pair[1].value)]
    values: list[Memory] = []
    for run in runs:
        events, previous = [event for event, _ in run], values[-1] if values else None
        values.append(Memory(run[0][1].projection, events, previous, run is not runs[-1]))
    return values[::-1]


def value_with(values: list[Memory], event: Event) -> Memory | None:
    """The one that this episode is an observation of."""
    own = (v for v in values if any(each.episode.pk == event.episode.pk for each in v.events))
    return next(own, None)
