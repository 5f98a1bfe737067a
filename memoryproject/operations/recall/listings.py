"""`list_facts` and `list_sources`: all that recall's filters admit, a page at a time."""

import json
from typing import Any, NotRequired

from django.db import connection
from django.db.models.functions import Left
from typing_extensions import TypedDict

from accounts.principal import Principal, Trust
from accounts.scope import tenant_scope
from memory.models import Episode, Status
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.paging import LARGEST_ID, PagingByCursor
from memoryproject.operations.framework.replies import Envelope, iso
from memoryproject.operations.recall.filtering import FilterArguments
from memoryproject.operations.recall.tenant_state import TenantState, state_of
from retrieval.facts import FactView, read_facts
from retrieval.filters import Filters
from retrieval.projects import in_project

OPENING = 300  # characters


class ListingArguments(FilterArguments, PagingByCursor):
    def filters(self, state: TenantState) -> Filters:
        return in_project(self.applied_to(state.present), self.project)


class Origin(TypedDict):
    source_id: str
    source_type: str
    trust: str
    t_ref: str
    t_ingested: str
    speaker: NotRequired[str]
    project: NotRequired[str]
    thread: NotRequired[str]
    user_id: NotRequired[str]
    metadata: NotRequired[dict[str, Any]]


class ListedFact(Origin):
    fact_id: str
    content: str
    heading: NotRequired[str]
    fact_type: str
    status: Status
    t_valid: str
    t_invalid: NotRequired[str]
    superseded_by: NotRequired[str]
    source_episode: str


class ListedSource(Origin):
    """As its latest revision has it."""

    episode_id: str
    revisions: int
    opening: str
    policy_tags: NotRequired[list[str]]


class Facts(Envelope):
    result: list[ListedFact]
    next_cursor: NotRequired[str]


class Sources(Envelope):
    result: list[ListedSource]
    pending: int
    next_cursor: NotRequired[str]


@operation(writes=False)
def list_facts(reader: Principal, arguments: ListingArguments) -> Facts:
    """List facts, the last stored first. While there is a `next_cursor`, more follow."""
    with tenant_scope(reader.tenant_id):
        filters = arguments.filters(state_of(reader))
        pks = _select(
            filters,
            f"""
            SELECT id FROM memory_fact fact WHERE tenant_id = %(tenant)s AND id < %(before)s
              AND {_has_version(filters, "fact.id")}
              AND EXISTS (SELECT FROM memory_episode episode
                          JOIN memory_source source ON source.id = episode.source_id
                          WHERE episode.id = fact.episode_id AND {filters.admits_origin("source")}
                          OFFSET 0)
            ORDER BY id DESC LIMIT %(limit)s
            """,
            before=arguments.before(reader),
            limit=arguments.limit + 1,
        )
        found = read_facts(filters, pks[: arguments.limit])
    facts: Facts = {
        "status": "success",
        "result": [_fact(found[pk], filters) for pk in pks if pk in found],
    }
    if cursor := arguments.next_cursor(reader, pks):
        facts["next_cursor"] = cursor
    return facts


@operation(writes=False)
def list_sources(reader: Principal, arguments: ListingArguments) -> Sources:
    """List notes, turns and documents by their latest revision, the last stored first.

    A filter on facts keeps the sources that say such a fact.
    """
    with tenant_scope(reader.tenant_id):
        state = state_of(reader)
        filters = arguments.filters(state)
        of_facts = filters.fact_types, filters.valid_at, filters.window_start, filters.window_end
        pks = latest_revisions(
            filters,
            with_a_fact=any(of_facts),
            before=arguments.before(reader),
            limit=arguments.limit + 1,
        )
        episodes = Episode.objects.filter(pk__in=pks[: arguments.limit]).select_related("source")
        episodes = episodes.defer("content", "claims", "locators").order_by("-pk")
        listed = episodes.annotate(opening=Left("content", OPENING))
        sources: Sources = {
            "status": "success",
            "result": [_source(reader, episode, episode.opening) for episode in listed],
            "pending": state.pending,
        }
    if cursor := arguments.next_cursor(reader, pks):
        sources["next_cursor"] = cursor
    return sources


def latest_revisions(
    filters: Filters, *, with_a_fact: bool, before: int = LARGEST_ID, limit: int | None = None
) -> list[int]:
    """Of each source in view, the last episode that was known; the last stored first."""
    says_such_a_fact = "true"
    if with_a_fact:
        says_such_a_fact = f"""EXISTS (
            SELECT FROM memory_occurrence said
            WHERE said.episode_id = episode.id AND {_has_version(filters, "said.fact_id")} OFFSET 0
        )"""
    return _select(
        filters,
        f"""
        SELECT id FROM memory_episode episode
        WHERE tenant_id = %(tenant)s AND id < %(before)s
          AND known_from <= %(known_at)s AND metadata @> %(metadata)s::jsonb
          AND NOT EXISTS (SELECT FROM memory_episode later
                          WHERE later.source_id = episode.source_id
                            AND later.revision > episode.revision
                            AND later.known_from <= %(known_at)s OFFSET 0)
          AND EXISTS (SELECT FROM memory_source source WHERE source.id = episode.source_id
                      AND {filters.admits_origin("source")} OFFSET 0)
          AND {says_such_a_fact}
        ORDER BY id DESC LIMIT %(limit)s
        """,
        before=before,
        limit=limit,
    )


def _has_version(filters: Filters, fact_id: str) -> str:
    return f"""EXISTS (SELECT FROM memory_factversion version WHERE version.fact_id = {fact_id}
                       AND {filters.admits_version("version")} OFFSET 0)"""


def _select(filters: Filters, query: str, **more: int | None) -> list[int]:
    with connection.cursor() as cursor:
        cursor.execute(query, filters.parameters | more)
        return [pk for (pk,) in cursor.fetchall()]


def _fact(fact: FactView, filters: Filters) -> ListedFact:
    return _without_blanks(  # type: ignore[no-any-return]
        fact_id=fact.fact_id,
        content=fact.text,
        heading=fact.heading,
        fact_type=fact.type,
        status=fact.status_at(filters.moment),
        t_valid=iso(fact.valid_from),
        t_invalid=fact.valid_to and iso(fact.valid_to),
        superseded_by=fact.superseded_by,
        source_episode=fact.episode_id,
        source_id=fact.source_id,
        source_type=fact.source_type,
        trust=Trust(fact.trust).label,
        t_ref=iso(fact.t_ref),
        t_ingested=iso(fact.t_ingested),
        speaker=fact.speaker,
        project=fact.project,
        thread=fact.thread,
        user_id=fact.user_id,
        metadata=json.loads(fact.metadata),
    )


def _source(reader: Principal, episode: Episode, opening: str) -> ListedSource:
    source = episode.source
    return _without_blanks(  # type: ignore[no-any-return]
        source_id=episode.source_name,
        source_type=source.type,
        episode_id=episode.public_id,
        revisions=episode.revision,
        opening=opening,
        trust=Trust(source.trust).label,
        t_ref=iso(episode.t_ref),
        t_ingested=iso(episode.known_from),
        speaker=episode.speaker,
        project=source.project,
        thread=source.thread,
        policy_tags=source.tags,
        user_id=reader.user_id,
        metadata=episode.metadata,
    )


def _without_blanks(**fields: object) -> Any:
    return {name: value for name, value in fields.items() if value}
