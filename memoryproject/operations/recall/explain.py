"""`explain`: the quote, the source and the history behind a fact or an episode."""

from bisect import bisect_right
from collections.abc import Container
from datetime import datetime
from typing import Annotated, Any, NotRequired

from django.utils import timezone
from pydantic import BeforeValidator, Field
from typing_extensions import TypedDict

from accounts.principal import Principal, Trust
from accounts.scope import tenant_scope
from memory import ids
from memory.facts import find_fact
from memory.judgements.causes import Cause, Decider, causes_of
from memory.models import Episode, Fact, FactVersion, Judgement, Status
from memory.sources.episodes import find_episode
from memoryproject.operations.framework.arguments import Arguments, Many, id_of
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import Reply, iso, reply
from memoryproject.operations.recall.provenance import (
    LinkedSource,
    sources_of_episode,
    sources_of_fact,
    stretch_of,
)
from retrieval.filters import Filters
from retrieval.graph.entities import present
from retrieval.upkeep import usage

# How many characters of an episode are shown, and how many versions.
COMPACT_TEXT, FULL_TEXT = 600, 64_000
MAX_VERSIONS = 100


def _id_of_item(value: Any) -> Any:
    if isinstance(value, dict):
        return value.get("fact_id") or value.get("episode_id") or value.get("source_episode")
    return value


ItemId = Annotated[str, BeforeValidator(_id_of_item), id_of("fact", "episode")]


class ExplainArguments(Arguments):
    context_items: Annotated[Many[ItemId], Field(min_length=1, max_length=100)] = Field(
        description="Fact or episode ids, from `assemble_context` or `ingest`."
    )
    compact: bool = Field(True, description="False shows much more of each source's text.")


class Span(TypedDict):
    """Offsets in characters into the episode's text; `end` is exclusive."""

    start: int
    end: int


class Origin(TypedDict):
    source_id: str
    source_type: str
    revision: int
    trust: str
    project: str
    thread: str
    speaker: str
    policy_tags: list[str]
    locator: NotRequired[str]


class HistoryEntry(TypedDict):
    known_from: str
    known_to: NotRequired[str]
    t_valid: str
    t_invalid: NotRequired[str]
    superseded_by: NotRequired[str]
    maybe_superseded_by: NotRequired[str]
    # What gave it that end or that doubt; and if a model did, which, and how sure it was.
    decided_by: NotRequired[Decider]
    judge: NotRequired[str]
    score: NotRequired[float]
    reason: NotRequired[str]
    reinstated: NotRequired[bool]
    archived: NotRequired[bool]


class Explanation(TypedDict):
    fact_id: NotRequired[str]
    episode_id: str
    quote: str
    span: Span
    source: Origin
    t_ref: str
    t_ingested: str
    status: NotRequired[Status]
    t_valid: NotRequired[str]
    t_invalid: NotRequired[str]
    history: list[HistoryEntry]
    all_sources: list[LinkedSource]


@operation(writes=False)
def explain(reader: Principal, arguments: ExplainArguments) -> Reply[list[Explanation]]:
    """Show where facts came from: the exact quote, its source, related sources and changes."""
    length = COMPACT_TEXT if arguments.compact else FULL_TEXT
    with tenant_scope(reader.tenant_id):
        filters = present(reader)
        explanations = [
            _of_fact(filters, find_fact(reader, item, "context_items"), length)
            if ids.kind_of(item) == "fact"
            else _of_episode(filters, find_episode(reader, item, "context_items"), length)
            for item in arguments.context_items
        ]
    usage.record_use(
        reader, [one["fact_id"] for one in explanations if "fact_id" in one], usage.EXPLAINED
    )
    return reply(explanations)


def versions_of(fact: Fact) -> list[FactVersion]:
    """The latest of them, oldest first."""
    versions = fact.versions.select_related("superseded_by", "maybe_superseded_by")
    return list(versions.order_by("-pk")[:MAX_VERSIONS])[::-1]


def history_of(fact: Fact, versions: list[FactVersion]) -> list[HistoryEntry]:
    reinstated = dict(fact.reinstatements.values_list("known_from", "reason"))
    reasons = dict(fact.invalidations.values_list("known_from", "reason")) | reinstated
    reasons |= dict(fact.end_dates.values_list("known_from", "reason"))
    entries = [_history_entry(version, reasons, reinstated) for version in versions]
    for entry, cause in zip(entries, causes_of(fact, versions), strict=True):
        if cause:
            _add_cause(entry, cause)
    return entries


def origin_of(episode: Episode, start: int) -> Origin:
    source = episode.source
    origin: Origin = {
        "source_id": episode.source_name,
        "source_type": source.type,
        "revision": episode.revision,
        "trust": Trust(source.trust).label,
        "project": source.project,
        "thread": source.thread,
        "speaker": episode.speaker,
        "policy_tags": source.tags,
    }
    if passed := bisect_right(episode.locators, start, key=lambda locator: locator[0]):
        origin["locator"] = episode.locators[passed - 1][1]
    return origin


def _of_episode(filters: Filters, episode: Episode, length: int) -> Explanation:
    explanation = _citation(episode, 0, length)
    explanation["all_sources"] = sources_of_episode(filters, episode, length)
    return explanation


def _of_fact(filters: Filters, fact: Fact, length: int) -> Explanation:
    first = fact.occurrences.filter(episode=fact.episode).earliest("start")
    versions = versions_of(fact)
    history = history_of(fact, versions)
    explanation = _citation(fact.episode, first.start, first.end - first.start)
    explanation["fact_id"] = fact.public_id
    explanation["status"] = versions[-1].status_at(max(timezone.now(), versions[-1].known_from))
    explanation["t_valid"] = history[-1]["t_valid"]
    if "t_invalid" in history[-1]:
        explanation["t_invalid"] = history[-1]["t_invalid"]
    explanation["history"] = history
    explanation["all_sources"] = sources_of_fact(filters, fact, length)
    return explanation


def _citation(episode: Episode, start: int, length: int) -> Explanation:
    quote, _ = stretch_of(episode, start, length)
    return {
        "episode_id": episode.public_id,
        "quote": quote,
        "span": {"start": start, "end": start + len(quote)},
        "source": origin_of(episode, start),
        "t_ref": iso(episode.t_ref),
        "t_ingested": iso(episode.known_from),
        "history": [],
        "all_sources": [],
    }


def _history_entry(
    version: FactVersion, reasons: dict[datetime, str], reinstated: Container[datetime]
) -> HistoryEntry:
    entry: HistoryEntry = {
        "known_from": iso(version.known_from),
        "t_valid": iso(version.valid_from),
    }
    if version.known_to:
        entry["known_to"] = iso(version.known_to)
    if version.valid_to:
        entry["t_invalid"] = iso(version.valid_to)
    if version.superseded_by:
        entry["superseded_by"] = version.superseded_by.public_id
    if version.maybe_superseded_by:
        entry["maybe_superseded_by"] = version.maybe_superseded_by.public_id
    if version.archived:
        entry["archived"] = True
    if version.known_from in reinstated:
        entry["reinstated"] = True
    if reason := reasons.get(version.known_from):
        entry["reason"] = reason
    return entry


def _add_cause(entry: HistoryEntry, cause: Cause) -> None:
    entry["decided_by"] = cause.by
    if (word := cause.judgement) is None:
        return
    if word.authority < Judgement.Authority.AGENT:
        entry["judge"] = word.judge
    if word.score is not None:
        entry["score"] = word.score
    if word.reason:
        entry["reason"] = word.reason
