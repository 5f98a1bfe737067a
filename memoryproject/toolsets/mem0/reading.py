"""`search`, `get`, `get_all` and `history`."""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import groupby
from typing import Annotated, Any, Literal
from uuid import UUID

from pydantic import BeforeValidator, Field
from typing_extensions import TypedDict

from accounts.end_users import acting_for
from accounts.errors import Invalid
from accounts.principal import Principal
from accounts.scope import tenant_scope
from memoryproject.operations.framework.arguments import Arguments, Metadata, Moment, Text
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.recall.context import assemble_context
from memoryproject.operations.recall.items import Item
from memoryproject.toolsets.mem0.filters import Match, matches
from memoryproject.toolsets.mem0.records import Memory, locate, matching, memory_of, revisions

MAX_RESULTS = 100
ROOM_FOR_ALL = 10**6  # tokens


def _from_unix_time(value: Any) -> Any:
    if type(value) not in (int, float):
        return value
    try:
        return datetime.fromtimestamp(value, UTC)
    except (OverflowError, OSError, ValueError):
        raise ValueError("is not a time in seconds since 1970") from None


Timestamp = Annotated[Moment, BeforeValidator(_from_unix_time)]


class Call(Arguments):
    """Programs often pass these two, and they are how we always answer."""

    version: Literal["v2", "v3"] | None = None
    output_format: Literal["v1.1"] | None = None


class Selection(Call):
    filters: dict[str, Any] = Field(default_factory=dict)
    latest_only: bool = False


class SearchArguments(Selection):
    query: Text
    metadata: Metadata = Field(default_factory=dict)
    top_k: int = Field(10, ge=1, le=MAX_RESULTS)
    threshold: float = Field(0, ge=0, le=1)
    rerank: bool = False
    keyword_search: Literal[True] = True
    reference_date: Timestamp | None = None


class PageArguments(Selection):
    page: int = Field(1, ge=1)
    page_size: int = Field(100, ge=1, le=1000)
    start_date: Text | None = None
    end_date: Text | None = None


class OneMemory(Arguments):
    memory_id: UUID


class Results(TypedDict):
    results: list[Memory]


class Page(Results):
    count: int
    # Page numbers, which the adapter makes into addresses.
    next: int | None
    previous: int | None


class Event(TypedDict):
    id: str
    memory_id: str
    event: Literal["ADD", "UPDATE"]
    old_memory: str | None
    new_memory: str
    user_id: str | None
    metadata: dict[str, Any]
    created_at: str
    updated_at: str


class History(TypedDict):
    events: list[Event]


@operation(writes=False, per_user=False)
def search(caller: Principal, arguments: SearchArguments) -> Results:
    """Recall in its own order, but with what is past last, and one result for each memory."""
    found = [
        (memory["status"] == "past", place, -memory["score"], memory)
        for match in matches(caller, arguments.filters, metadata=arguments.metadata)
        for place, memory in enumerate(_search(acting_for(caller, match.user_id), match, arguments))
        if memory["score"] >= arguments.threshold
    ]
    best: dict[str, Memory] = {}
    for *_, memory in sorted(found, key=lambda entry: entry[:-1]):
        best.setdefault(memory["id"], memory)
    return {"results": list(best.values())[: arguments.top_k]}


def _search(reader: Principal, match: Match, arguments: SearchArguments) -> Iterator[Memory]:
    if match.created_at:
        raise Invalid("filters: created_at is not supported in a search; say when in the query.")
    asked = {
        "query": arguments.query,
        "budget": min(2 * arguments.top_k, MAX_RESULTS),
        "max_tokens": ROOM_FOR_ALL,
        "metadata": match.pairs,
        "rerank": arguments.rerank,
        "asked_at": arguments.reference_date,
    }
    items = assemble_context(reader, asked)["result"]
    with tenant_scope(reader.tenant_id):
        own = revisions(reader)
        cited = own.filter(public_id__in=[item["source_episode"] for item in items])
        source_of = dict(cited.values_list("public_id", "source_id"))
        ordered = own.filter(source__in=source_of.values()).order_by("source_id", "-revision")
        latest = {episode.source_id: episode for episode in ordered.distinct("source_id")}
    for item in items:
        episode = latest.get(source_of.get(item["source_episode"], 0))
        if episode and not (arguments.latest_only and item["status"] == "past"):
            memory = memory_of(reader, episode)
            memory["memory"] = _for_a_prompt(item)
            memory["score"], memory["status"] = item["relevance"], item["status"]
            yield memory


def _for_a_prompt(item: Item) -> str:
    """Programs give a model nothing but this text, so it has to say what no longer holds."""
    if item["status"] == "past":
        return f"{item['content']} (No longer true since {item['t_invalid'][:10]}.)"
    if "maybe_superseded_by" in item:
        return f"{item['content']} (Probably out of date.)"
    return item["content"]


@operation(writes=False, per_user=False)
def get_all(caller: Principal, arguments: PageArguments) -> Page:
    """A page of memories, the last stored first."""
    until = arguments.end_date
    if until and len(until) == len("2026-03-01"):  # The whole of that day.
        until += "T23:59:59.999999"
    period = {"gte": arguments.start_date, "lte": until}
    dates = {bound: moment for bound, moment in period.items() if moment} or None
    readers: dict[int, Principal] = {}
    for match in matches(caller, arguments.filters, created_at=dates):
        reader = acting_for(caller, match.user_id)
        with tenant_scope(reader.tenant_id):
            found = matching(reader, match, standing=True, latest_only=arguments.latest_only)
        readers |= dict.fromkeys(found, reader)
    end = arguments.page * arguments.page_size
    shown = sorted(readers, reverse=True)[end - arguments.page_size : end]
    results = []
    for reader, own in groupby(shown, readers.__getitem__):
        with tenant_scope(reader.tenant_id):
            episodes = revisions(reader).filter(pk__in=list(own)).order_by("-pk")
            results += [memory_of(reader, episode) for episode in episodes]
    return {
        "count": len(readers),
        "next": arguments.page + 1 if end < len(readers) else None,
        "previous": arguments.page - 1 or None,
        "results": results,
    }


@operation(writes=False, per_user=False)
def get(caller: Principal, arguments: OneMemory) -> Memory:
    """One memory, whole."""
    return memory_of(*locate(caller, arguments.memory_id))


@operation(writes=False, per_user=False)
def history(caller: Principal, arguments: OneMemory) -> History:
    """A memory's revisions, oldest first."""
    reader, latest = locate(caller, arguments.memory_id)
    with tenant_scope(reader.tenant_id):
        episodes = list(revisions(reader).filter(source=latest.source).order_by("revision"))
    events: list[Event] = []
    for before, episode in zip([None, *episodes], episodes, strict=False):
        memory = memory_of(reader, episode)
        events.append(
            {
                "id": episode.public_id,
                "memory_id": memory["id"],
                "event": "UPDATE" if before else "ADD",
                "old_memory": before.content if before else None,
                "new_memory": episode.content,
                "user_id": memory["user_id"],
                "metadata": memory["metadata"],
                "created_at": memory["created_at"],
                "updated_at": memory["updated_at"],
            }
        )
    return {"events": events}
