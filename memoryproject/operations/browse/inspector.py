"""One fact, episode or entity, with what a person needs to judge it."""

from typing import Annotated, Literal, NotRequired, Self

from pydantic import Field, model_validator
from typing_extensions import TypedDict

from accounts.principal import Principal
from accounts.scope import tenant_scope
from memory import ids
from memory.facts import find_fact
from memory.models import Episode, Fact, FactVersion
from memory.models.base import believed_at
from memory.sources.episodes import find_episode
from memoryproject.operations.browse.episodes import Surroundings, surroundings
from memoryproject.operations.browse.lines import Line, lines_of
from memoryproject.operations.browse.names import cards_of, family_by_id
from memoryproject.operations.browse.timelines import Timeline, timeline_of_fact, timeline_of_names
from memoryproject.operations.framework.arguments import id_of
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.paging import Page, Paging
from memoryproject.operations.framework.replies import Reply, iso, reply
from memoryproject.operations.recall.explain import (
    HistoryEntry,
    Origin,
    history_of,
    origin_of,
    versions_of,
)
from memoryproject.operations.recall.provenance import stretch_of
from memoryproject.operations.write.entities import Naming, naming_of
from retrieval.filters import Filters
from retrieval.graph.entities import Card, present, readable, rows
from retrieval.graph.paths import entities_of

# In characters: on each side of a quote, and of an episode at a time.
AROUND_A_QUOTE, LONGEST_TEXT = 600, 20_000
MAX_RELATED, MAX_ENTITIES, MAX_NAMES, MAX_REVISIONS = 10, 30, 50, 20


class InspectArguments(Paging):
    target_type: Literal["fact", "episode", "entity"]
    target_id: Annotated[str, id_of("fact", "episode", "entity")] = Field(
        description="An id from an earlier reply."
    )

    @model_validator(mode="after")
    def _of_its_type(self) -> Self:
        if ids.kind_of(self.target_id) != self.target_type:
            raise ValueError(f"target_id: must begin with `{self.target_type}:`, the target_type")
        return self


class Excerpt(TypedDict):
    """A stretch of an episode, split round a quote. An ellipsis marks where it was cut."""

    before: str
    quote: str
    after: str


class FactView(TypedDict):
    fact: Line
    source: Origin
    t_ref: str
    excerpt: Excerpt
    thread: Surroundings
    history: list[HistoryEntry]
    timeline: Timeline
    entities: list[Card]
    superseded_by: list[Line]
    maybe_superseded_by: list[Line]
    replaces: list[Line]
    conflicts_with: list[Line]


class Revision(TypedDict):
    episode_id: str
    revision: int


class EpisodeView(TypedDict):
    episode_id: str
    source: Origin
    t_ref: str
    t_ingested: str
    content: str  # from where this page of its facts begins
    truncated: bool
    thread: Surroundings
    revisions: list[Revision]
    entities: list[Card]
    facts: Page[Line]


class EntityView(Card):
    names: list[Naming]
    timeline: Timeline
    facts: Page[Line]


class Inspection(TypedDict):
    target_type: str
    fact: NotRequired[FactView]
    episode: NotRequired[EpisodeView]
    entity: NotRequired[EntityView]


@operation(writes=False)
def inspect(reader: Principal, arguments: InspectArguments) -> Reply[Inspection]:
    """Show a fact in its source, an episode with its facts, or an entity with its claims."""
    inspection: Inspection = {"target_type": arguments.target_type}
    target = arguments.target_id
    with tenant_scope(reader.tenant_id):
        if arguments.target_type == "fact":
            # Found first, so that the filters are no older than the fact.
            fact = find_fact(reader, target, "target_id")
            inspection["fact"] = _of_fact(present(reader), fact)
        elif arguments.target_type == "episode":
            episode = find_episode(reader, target, "target_id")
            inspection["episode"] = _of_episode(present(reader), episode, arguments)
        else:
            inspection["entity"] = _of_entity(present(reader), target, arguments)
    return reply(inspection)


def _of_fact(filters: Filters, fact: Fact) -> FactView:
    place = fact.occurrences.filter(episode=fact.episode).earliest("start")
    versions = versions_of(fact)
    successors = [versions[-1].superseded_by_id] if versions[-1].superseded_by_id else []
    doubts = [pk] if (pk := versions[-1].maybe_superseded_by_id) else []
    rivals = versions[-1].conflicts_with[:MAX_RELATED]
    replaced = FactVersion.objects.filter(believed_at(filters.known_at), superseded_by=fact)
    older = list(replaced.order_by("-valid_from").values_list("fact_id", flat=True)[:MAX_RELATED])
    lines = lines_of(filters, [fact.pk, *successors, *doubts, *older, *rivals])

    def shown(pks: list[int]) -> list[Line]:
        return [lines[pk] for pk in pks if pk in lines]

    return {
        "fact": lines[fact.pk],
        "source": origin_of(fact.episode, place.start),
        "t_ref": iso(fact.episode.t_ref),
        "excerpt": _excerpt(fact.episode, place.start, place.end),
        "thread": surroundings(filters.reader, fact.episode),
        "history": history_of(fact, versions),
        "timeline": timeline_of_fact(filters, fact.pk),
        "entities": [*entities_of(filters, [fact.pk], MAX_ENTITIES)],
        "superseded_by": shown(successors),
        "maybe_superseded_by": shown(doubts),
        "replaces": shown(older),
        "conflicts_with": shown(rivals),
    }


def _excerpt(episode: Episode, start: int, end: int) -> Excerpt:
    first = max(start - AROUND_A_QUOTE, 0)
    text, whole = stretch_of(episode, first, end + AROUND_A_QUOTE - first)
    return {
        "before": "…" * (first > 0) + text[: start - first],
        "quote": text[start - first : end - first],
        "after": text[end - first :] + "…" * (first + len(text) < whole),
    }


def _of_episode(filters: Filters, episode: Episode, paging: Paging) -> EpisodeView:
    in_order = episode.occurrences.order_by("start").values_list("fact_id", "start")
    places = list(in_order[paging.window])
    lines = lines_of(filters, [pk for pk, _ in places])
    start = places[0][1] if places and paging.offset else 0
    length = places[-1][1] - start if len(places) > paging.limit else LONGEST_TEXT
    content, whole = stretch_of(episode, start, min(length, LONGEST_TEXT))
    revisions = episode.source.episodes.order_by("-revision").values_list("public_id", "revision")
    return {
        "episode_id": episode.public_id,
        "source": origin_of(episode, start),
        "t_ref": iso(episode.t_ref),
        "t_ingested": iso(episode.known_from),
        "content": content,
        "truncated": len(content) < whole,
        "thread": surroundings(filters.reader, episode),
        "revisions": [{"episode_id": id, "revision": n} for id, n in revisions[:MAX_REVISIONS]],
        "entities": [*entities_of(filters, list(lines), MAX_ENTITIES)],
        "facts": paging.page([lines[pk] for pk, _ in places if pk in lines]),
    }


def _of_entity(filters: Filters, public_id: str, paging: Paging) -> EntityView:
    family = family_by_id(filters, public_id, "target_id")
    card = cards_of(filters, [family])[family]
    members = family.members[:MAX_NAMES]
    # Of what a speaker says, only claims and what they say of themselves are listed.
    mentions = rows(
        filters,
        f"""
        SELECT DISTINCT mention.fact_id FROM unnest(%(pks)s::bigint[]) wanted, LATERAL (
            SELECT fact_id FROM memory_mention mention
            WHERE entity_id = wanted AND {readable(filters, "mention")} AND (
                NOT is_speaker
                OR EXISTS (SELECT FROM memory_claim WHERE fact_id = mention.fact_id OFFSET 0)
                OR EXISTS (SELECT FROM memory_triple
                           WHERE fact_id = mention.fact_id AND subject_id + 0 = wanted OFFSET 0))
            ORDER BY fact_id DESC LIMIT %(stop)s
        ) mention ORDER BY 1 DESC LIMIT %(stop)s
        """,
        pks=family.pks,
        stop=paging.window.stop,
    )
    lines = lines_of(filters, [pk for (pk,) in mentions[paging.window]])
    return {
        **card,
        # Merges span the whole memory, so a limited key is shown none.
        "names": [] if filters.reader.is_limited else [naming_of(family, one) for one in members],
        "timeline": timeline_of_names(filters, [member.name for member in members]),
        "facts": paging.page(list(lines.values())),
    }
