"""Hits as the items of a reply, and as many of them as its token budget holds."""

import json
from dataclasses import replace
from typing import Any, NotRequired, cast

from typing_extensions import TypedDict

from accounts.principal import Trust
from memory.models import Status
from memoryproject.operations.framework.replies import compact_json, iso
from retrieval.ranking.hits import Hit
from retrieval.upkeep.ageing import CONFIDENCE

BYTES_PER_TOKEN = 4


class Provenance(TypedDict):
    source_type: str
    thread: NotRequired[str]
    t_ref: str
    t_ingested: str


class Exchange(TypedDict):
    fact_id: str
    speaker: str
    content: str
    status: Status


class Item(TypedDict):
    fact_id: str
    content: str
    status: Status
    t_valid: str
    t_invalid: NotRequired[str]
    planned_for: NotRequired[str]
    source_episode: str
    source_id: str
    speaker: NotRequired[str]
    project: NotRequired[str]
    user_id: NotRequired[str]
    metadata: NotRequired[dict[str, Any]]
    trust: str
    relevance: float
    superseded_by: NotRequired[str]
    maybe_superseded_by: NotRequired[str]
    replaces: NotRequired[list[str]]
    conflicts_with: NotRequired[list[str]]
    section: NotRequired[str]  # of a briefing
    exchange: NotRequired[Exchange]
    # The rest come with compact=false.
    fact_ids: NotRequired[list[str]]
    fact_type: NotRequired[str]
    quote: NotRequired[str]
    confidence: NotRequired[float]
    provenance: NotRequired[Provenance]
    retrieval_tier: NotRequired[str]
    rationale: NotRequired[str]
    score: NotRequired[dict[str, float]]


def fit(hits: list[Hit], *, room: int, compact: bool) -> list[Item]:
    """The leading items that fit in `room` bytes. One that is too long may shed its neighbours."""
    items = []
    for hit in hits:
        item = item_of(hit, compact)
        if (size := size_of(item)) >= room:
            item = item_of(replace(hit, excerpt=[hit.best], exchange=None), compact)
            if (size := size_of(item)) >= room:
                break
        items.append(item)
        room -= size + 1
    return items


def size_of(value: object) -> int:
    return len(compact_json(value).encode())


def item_of(hit: Hit, compact: bool) -> Item:
    fact = hit.best
    item: Item = {
        "fact_id": fact.fact_id,
        "content": hit.content,
        "status": hit.status,
        "t_valid": iso(fact.valid_from),
        "source_episode": fact.episode_id,
        "source_id": fact.source_id,
        "trust": Trust(fact.trust).label,
        "relevance": hit.relevance,
    }
    optional = {
        "t_invalid": fact.valid_to and iso(fact.valid_to),
        "planned_for": fact.planned_for and iso(fact.planned_for),
        "section": hit.section,
        "speaker": fact.speaker,
        "project": fact.project,
        "user_id": fact.user_id,
        "metadata": json.loads(fact.metadata),
        "superseded_by": fact.superseded_by,
        "maybe_superseded_by": fact.maybe_superseded_by,
        "replaces": fact.replaces,
        "conflicts_with": fact.conflicts_with,
        "exchange": hit.exchange and _exchange_of(hit.exchange),
    }
    item.update(cast(Item, {name: value for name, value in optional.items() if value}))
    if not compact:
        _add_detail(item, hit)
    return item


def _exchange_of(half: Hit) -> Exchange:
    fact = half.best
    return Exchange(
        fact_id=fact.fact_id, speaker=fact.speaker, content=half.content, status=half.status
    )


def _add_detail(item: Item, hit: Hit) -> None:
    fact = hit.best
    score = {name: round(value, 2) for name, value in hit.signals.items() if round(value, 2)}
    strongest = sorted((name for name in score if score[name] > 0), key=lambda n: -score[n])
    item["fact_ids"] = [neighbour.fact_id for neighbour in hit.excerpt]
    item["fact_type"] = fact.type
    item["quote"] = fact.text
    item["confidence"] = round(CONFIDENCE[Trust(fact.trust)] * fact.share_left, 2)
    item["provenance"] = {
        "source_type": fact.source_type,
        "t_ref": iso(fact.t_ref),
        "t_ingested": iso(fact.t_ingested),
    }
    if fact.thread:
        item["provenance"]["thread"] = fact.thread
    item["retrieval_tier"] = hit.tier
    item["rationale"] = f"Ranked by {', '.join(strongest) or 'a weak match'}."
    item["score"] = score
