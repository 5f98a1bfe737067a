"""Facts one by one: listed, counted, and shown with their sources and their succession."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from django.db.models import Count, F, Max, Q, QuerySet

from accounts.principal import Principal, Trust
from accounts.scope import tenant_scope
from memory.claims.proposals import open_proposals
from memory.facts import find_fact
from memory.models import Episode, FactVersion, Status, believed_at
from memoryproject.operations.jobs import jobs
from memoryproject.operations.recall.provenance import LinkedSource, sources_of_fact
from memoryproject.operations.write.repositories import filters_on, roots_of
from retrieval.filters import Filters
from retrieval.graph.paths import linked_facts
from retrieval.upkeep.ageing import CONFIDENCE

# `active` is every status but `past`, unless the fact has been archived.
Shelf = Literal["active", "past", "archived"]
Relation = Literal["superseded_by", "supersedes", "conflicts_with", "related_to"]
MAX_RELATED, LONGEST_SUCCESSION, QUOTED = 5, 100, 600


@dataclass(frozen=True)
class Card:
    fact_id: str
    text: str
    heading: str
    type: str
    status: Status
    shelf: Shelf
    is_retracted: bool
    confidence: float
    valid_from: datetime
    valid_to: datetime | None
    created_at: datetime
    updated_at: datetime
    project: str
    tags: list[str]
    episode_id: str
    source_id: str
    source_type: str

    @property
    def headed_text(self) -> str:
        return f"{self.heading}: {self.text}" if self.heading else self.text


@dataclass(frozen=True)
class Detail:
    card: Card
    sources: list[LinkedSource]
    related: list[tuple[Relation, Card]]
    succession: list[Card]  # what it replaced, itself, and what replaced it; oldest first


@dataclass(frozen=True)
class Overview:
    project: str
    repo_root: str
    shelves: dict[Shelf, int]
    types: dict[str, int]  # of the active facts
    episodes: int
    last_stored: datetime | None
    proposals: int
    pending: int


def listing(
    reader: Principal, project: str, shelf: Shelf | None, *, limit: int, offset: int
) -> tuple[int, list[Card]]:
    """How many facts there are, and a page of them, the latest first."""
    with tenant_scope(reader.tenant_id):
        filters = filters_on(reader, project)
        found = versions(filters).filter(_on(shelf, filters) if shelf else Q())
        return found.count(), cards(filters, found.order_by("-fact_id")[offset : offset + limit])


def detail(reader: Principal, fact_id: str) -> Detail:
    with tenant_scope(reader.tenant_id):
        fact = find_fact(reader, fact_id, "memory_id")
        filters = filters_on(reader, fact.episode.source.project)
        own = versions(filters).get(fact=fact)
        earlier = versions(filters).filter(superseded_by=fact).order_by("-valid_from")
        linked = linked_facts(filters, [fact.pk], MAX_RELATED, beside=fact.episode.source)
        neighbours: dict[Relation, Collection[int]] = {
            "superseded_by": [own.superseded_by_id] if own.superseded_by_id else [],
            "supersedes": list(earlier.values_list("fact_id", flat=True)[:MAX_RELATED]),
            "conflicts_with": own.conflicts_with,
            "related_to": [pk for pk, _ in linked],
        }
        related: dict[str, tuple[Relation, Card]] = {}
        for relation, pks in neighbours.items():
            for card in cards_of(filters, pks)[:MAX_RELATED]:
                related.setdefault(card.fact_id, (relation, card))
        related.pop(fact_id, None)
        sources = sources_of_fact(filters, fact, QUOTED)
        return Detail(
            card=cards_of(filters, [fact.pk])[0],
            sources=[source for source in sources if source["relationship"] != "linked"],
            related=list(related.values()),
            succession=_succession(filters, fact.pk),
        )


def overview(reader: Principal, project: str) -> Overview:
    with tenant_scope(reader.tenant_id):
        filters = filters_on(reader, project)
        shelves: tuple[Shelf, ...] = ("active", "past", "archived")
        counts: dict[str, Count] = {
            shelf: Count("pk", filter=_on(shelf, filters)) for shelf in shelves
        }
        by_type = list(versions(filters).values("type").annotate(**counts).order_by("type"))
        episodes = Episode.objects.filter(reader.readable("source"), source__project=project)
        stored = episodes.aggregate(count=Count("pk"), last=Max("known_from"))
        waiting = jobs.waiting(reader.tenant_id).filter(episode__in=episodes)
        return Overview(
            project=project,
            repo_root=roots_of(reader, [project]).get(project, "") if stored["count"] else "",
            shelves={shelf: sum(row[shelf] for row in by_type) for shelf in shelves},
            types={row["type"]: row["active"] for row in by_type if row["active"]},
            episodes=stored["count"],
            last_stored=stored["last"],
            proposals=open_proposals(reader).filter(fact__episode__source__project=project).count(),
            pending=waiting.values("episode_id").distinct().count(),
        )


def versions(filters: Filters) -> QuerySet[FactVersion]:
    """The version of each fact in the filters' project, or in all if they name none."""
    readable = filters.reader.readable("fact__episode__source")
    believed = FactVersion.objects.filter(readable, believed_at(filters.known_at))
    return (
        believed.filter(fact__episode__source__project=filters.project)
        if filters.project
        else believed
    )


def active(filters: Filters) -> QuerySet[FactVersion]:
    return versions(filters).filter(_on("active", filters))


def cards_of(filters: Filters, fact_pks: Collection[int]) -> list[Card]:
    """Those that are in view, in the order given."""
    place = {pk: at for at, pk in enumerate(fact_pks)}
    found = _with_origin(versions(filters).filter(fact_id__in=place))
    return [_card(filters, version) for version in sorted(found, key=lambda v: place[v.fact_id])]


def cards(filters: Filters, found: QuerySet[FactVersion]) -> list[Card]:
    return [_card(filters, version) for version in _with_origin(found)]


def _on(shelf: Shelf, filters: Filters) -> Q:
    archived = Q(archived=True)
    ended = Q(valid_to__lte=filters.moment) | Q(valid_to=F("valid_from"))
    unended = Q(valid_to=None) | (Q(valid_to__gt=filters.moment) & Q(valid_to__gt=F("valid_from")))
    return archived if shelf == "archived" else ~archived & (ended if shelf == "past" else unended)


def _succession(filters: Filters, fact_pk: int) -> list[Card]:
    line = {fact_pk}
    newest = {fact_pk}
    while newest and len(line) < LONGEST_SUCCESSION:
        touching = Q(fact_id__in=newest) | Q(superseded_by_id__in=newest)
        pairs = versions(filters).filter(touching).values_list("fact_id", "superseded_by_id")
        newest = {pk for pair in pairs[:LONGEST_SUCCESSION] for pk in pair if pk} - line
        line |= newest
    return cards(
        filters, versions(filters).filter(fact_id__in=line).order_by("valid_from", "fact_id")
    )


def _with_origin(found: QuerySet[FactVersion]) -> QuerySet[FactVersion]:
    large = ("fact__episode__content", "fact__episode__locators", "fact__episode__claims")
    return found.select_related("fact__episode__source").defer(*large)


def _card(filters: Filters, version: FactVersion) -> Card:
    fact, status = version.fact, version.status_at(filters.moment)
    source = fact.episode.source
    return Card(
        fact_id=fact.public_id,
        text=fact.text,
        heading=fact.heading,
        type=version.type,
        status=status,
        shelf="archived" if version.archived else "past" if status == "past" else "active",
        is_retracted=version.retracted_at is not None and version.retracted_at <= filters.moment,
        confidence=CONFIDENCE[Trust(source.trust)],
        valid_from=version.valid_from,
        valid_to=version.valid_to,
        created_at=fact.known_from,
        updated_at=version.known_from,
        project=source.project,
        tags=source.tags,
        episode_id=fact.episode.public_id,
        source_id=fact.episode.source_name,
        source_type=source.type,
    )
