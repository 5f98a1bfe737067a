"""The sources behind an explanation: those that say it, and those that name the same things."""

from collections.abc import Collection
from typing import Literal, NotRequired

from django.db.models import QuerySet
from django.db.models.functions import Length, Substr
from typing_extensions import TypedDict

from memory.models import Episode, Fact, Occurrence
from memoryproject.operations.framework.replies import iso
from retrieval.filters import Filters
from retrieval.graph.paths import linked_facts

MAX_REVISIONS = 9
MAX_FOLDED = 20
MAX_LINKED = 5
FACTS_PER_ENTITY = 20
FACTS_FOLLOWED = 200  # of an episode

Relationship = Literal["direct", "revision", "folded", "linked"]


class LinkedSource(TypedDict):
    episode_id: str
    episode_content: str
    episode_t_ref: str
    relationship: Relationship
    entity_path: list[str]
    truncated: NotRequired[bool]


def sources_of_fact(filters: Filters, fact: Fact, length: int) -> list[LinkedSource]:
    places = _with_episodes(fact.occurrences.all())
    places = places.order_by("-episode_id", "start").distinct("episode_id")
    later = places.exclude(episode=fact.episode)[:MAX_REVISIONS]
    repeats = Occurrence.objects.filter(fact__in=fact.folds.values("fact"))
    folded = _with_episodes(repeats).order_by("-fact_id", "episode_id").distinct("fact_id")
    return [
        _around(places.get(episode=fact.episode), length, "direct"),
        *(_around(place, length, "revision") for place in later),
        *(_around(place, length, "folded") for place in folded[:MAX_FOLDED]),
        *_linked(filters, fact.episode, [fact.pk], length),
    ]


def sources_of_episode(filters: Filters, episode: Episode, length: int) -> list[LinkedSource]:
    facts = episode.occurrences.order_by("start").values_list("fact_id", flat=True)
    return [
        _source(episode, 0, length, "direct"),
        *_linked(filters, episode, list(facts[:FACTS_FOLLOWED]), length),
    ]


def stretch_of(episode: Episode, start: int, length: int) -> tuple[str, int]:
    """A stretch of the episode, and its whole length. An episode can be too large to fetch."""
    stretch = Substr("content", start + 1, length)
    text, whole = Episode.objects.values_list(stretch, Length("content")).get(pk=episode.pk)
    return text, whole


def _linked(
    filters: Filters, own: Episode, fact_pks: Collection[int], length: int
) -> list[LinkedSource]:
    """Other sources of the same project that name what these facts name, each once."""
    links = linked_facts(filters, fact_pks, FACTS_PER_ENTITY, beside=own.source)
    links = links[: MAX_LINKED * FACTS_PER_ENTITY]
    places = _with_episodes(Occurrence.objects.filter(fact_id__in=[pk for pk, _ in links]))
    places = places.order_by("fact_id", "episode_id", "start").distinct("fact_id")
    first_said = {place.fact_id: place for place in places}
    sources: dict[int, LinkedSource] = {}
    for pk, path in links:
        place = first_said.get(pk)
        if place and place.episode.source_id not in sources and len(sources) < MAX_LINKED:
            source = sources[place.episode.source_id] = _around(place, length, "linked")
            source["entity_path"] = path
    return list(sources.values())


def _with_episodes(places: QuerySet[Occurrence]) -> QuerySet[Occurrence]:
    return places.select_related("episode").defer("episode__content")


def _around(place: Occurrence, length: int, relationship: Relationship) -> LinkedSource:
    start = max((place.start + place.end - length) // 2, 0)
    return _source(place.episode, start, length, relationship)


def _source(episode: Episode, start: int, length: int, relationship: Relationship) -> LinkedSource:
    text, whole = stretch_of(episode, start, length)
    source: LinkedSource = {
        "episode_id": episode.public_id,
        "episode_content": text,
        "episode_t_ref": iso(episode.t_ref),
        "relationship": relationship,
        "entity_path": [],
    }
    if len(text) < whole:
        source["truncated"] = True
    return source
