"""What a write shows its caller of the facts that are like it, for the caller to judge."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from typing_extensions import TypedDict

from accounts.principal import Principal
from accounts.scope import tenant_scope
from memory.models import Episode, Fact, Source
from memory.sources.drafts import Draft
from memoryproject.operations.framework.excerpts import summary_of
from memoryproject.operations.recall.tenant_state import state_of
from retrieval.embedders.query_embedding import Embedding, meaning_at_hand
from retrieval.facts import FactView
from retrieval.similar import facts_like

LONGEST_NOTE = 1000  # characters. Anything longer is a document, and has revisions instead.
LONGEST_QUOTE = 300
MAX_SIMILAR, MIN_SIMILAR = 3, 0.35
PASSING = 0.15  # taken off a question, small talk, or whatever else is not meant to last
MAX_COPIES, MIN_COPY = 10, 0.6
MAX_SEARCHES = 8  # for the copies of one erasure's sentences


class Quote(TypedDict):
    fact_id: str
    content: str


def quotes(facts: Iterable[Fact]) -> list[Quote]:
    return [_quote(fact.public_id, fact.text) for fact in facts]


def may_replace(reader: Principal, draft: Draft, episode: Episode) -> list[Quote]:
    """The facts and plans that still stand, and that a new note could name in `replaces`."""
    if len(draft.content) > LONGEST_NOTE:
        return []
    with tenant_scope(reader.tenant_id):
        state = state_of(reader)
        filters = replace(state.present, project=draft.project, hides_archived=True)
        meaning = meaning_at_hand(reader, draft.content, state.space)
        scored = [
            (alike.likeness - PASSING * (not alike.may_last), alike.fact)
            for alike in facts_like(filters, draft.content, meaning)
            if alike.fact.status_at(filters.moment) != "past"
            and alike.fact.t_ref <= episode.t_ref
            and alike.fact.text not in draft.content
            and alike.fact.episode_id != episode.public_id
        ]
        scored.sort(key=lambda pair: -pair[0])
        close = [fact for score, fact in scored if score >= MIN_SIMILAR]
        return _of_views(_in_the_same_place(close, draft), MAX_SIMILAR)


def near_copies(reader: Principal, facts: Sequence[Fact], *, with_invalidated: bool) -> list[Quote]:
    """What says much the same, in any project, though it be past or archived."""
    going = {fact.pk for fact in facts}
    longest = sorted(facts, key=lambda fact: -len(fact.text))[:MAX_SEARCHES]
    embeddings = [Embedding(reader, fact.text) for fact in longest]
    with tenant_scope(reader.tenant_id):
        state = state_of(reader)
        filters = replace(state.present, with_invalidated=with_invalidated)
        found = [
            alike
            for fact, embedding in zip(longest, embeddings, strict=True)
            for alike in facts_like(filters, fact.text, embedding.in_space(state.space))
            if alike.likeness >= MIN_COPY and alike.fact.pk not in going
        ]
    found.sort(key=lambda alike: -alike.likeness)
    return _of_views((alike.fact for alike in found), MAX_COPIES)


def _in_the_same_place(facts: list[FactView], draft: Draft) -> list[FactView]:
    sources = Source.objects.filter(
        pk__in=[fact.source_pk for fact in facts], project=draft.project, tags=draft.tags
    )
    same = set(sources.values_list("pk", flat=True))
    return [fact for fact in facts if fact.source_pk in same]


def _of_views(facts: Iterable[FactView], most: int) -> list[Quote]:
    distinct = {fact.fact_id: fact.text for fact in facts}
    return [_quote(*entry) for entry in list(distinct.items())[:most]]


def _quote(fact_id: str, text: str) -> Quote:
    return {"fact_id": fact_id, "content": summary_of(text, LONGEST_QUOTE)}
