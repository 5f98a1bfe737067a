"""The body of every recall. `assemble_context` and the other toolsets each shape what it finds."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from accounts.principal import Principal
from accounts.scope import tenant_scope
from extraction.changes.classifying import tagger
from extraction.claims.asking import slots_asked
from extraction.learned.inputs import Turn
from extraction.learned.reader import Reader
from memory.redaction import redact
from memoryproject.operations.recall.tenant_state import TenantState, state_of
from retrieval.embedders.query_embedding import Embedding, Meaning
from retrieval.filters import Filters
from retrieval.lazy_model import LazyModel, Model, ModelUnavailable
from retrieval.question import Question, read_question
from retrieval.ranking.evidence import Evidence
from retrieval.ranking.hits import Hit
from retrieval.ranking.reranking import CrossEncoder
from retrieval.search import Found, Options, search
from retrieval.upkeep import usage

LOADING_SECONDS = 10.0

reader_model = LazyModel("reader", Reader)


@dataclass(frozen=True)
class Recall:
    """One query, from when its embedding is begun until it is logged."""

    query: str
    state: TenantState
    embedding: Future[Meaning]
    started: float
    # Remembered for this recall, whose rules and answers may both need them.
    topics_of: Callable[[tuple[str, ...]], list[bytes]]

    def search(
        self,
        filters: Filters,
        budget: int,
        *,
        looks_back: bool = False,
        with_archived: bool = False,
        list_budget: int = 0,
        exchanges: bool = False,
        reranker: CrossEncoder | None = None,
    ) -> Found:
        """Archived facts are searched if asked for, or if the question is about an earlier time."""
        question = self._question(filters)
        if looks_back:
            question = replace(question, about_the_past=True, looks_back=True)
        hides_archived = not (with_archived or question.looks_back or question.periods)
        filters = replace(filters, hides_archived=hides_archived)
        options = Options(
            budget, list_budget, exchanges, self._topic_of, _loaded(reader_model), reranker
        )
        return search(filters, question, self.embedding, options)

    @property
    def warnings(self) -> list[str]:
        return self.embedding.result().warnings + self.state.warnings

    @property
    def is_partial(self) -> bool:
        return bool(self.state.pending) or self.embedding.result().is_missed

    def log(self, filters: Filters, view_mode: str, evidence: Evidence, items: int) -> None:
        usage.log_query(
            filters.reader,
            self.query,
            project=filters.project,
            view_mode=view_mode,
            evidence=evidence,
            items=items,
            seconds=time.perf_counter() - self.started,
        )

    def _question(self, filters: Filters) -> Question:
        asked_at = filters.asked_at.astimezone(filters.reader.zone)
        slots = frozenset(slots_asked(self.query, filters.reader.author, asked_at))
        return replace(read_question(self.query, asked_at), slots=slots)

    def _topic_of(self, query: str) -> bytes:
        return self.topics_of((query,))[0]


def topics_of(sentences: Sequence[str]) -> list[bytes]:
    model = _loaded(tagger)
    return [tag.topic for tag in model.tag(Turn(sentences))] if model else [b""] * len(sentences)


def _loaded(model: LazyModel[Model]) -> Model | None:
    """These come with the package. If one is damaged, ranking does without it."""
    with suppress(ModelUnavailable):
        return model.get(LOADING_SECONDS)
    return None


@contextmanager
def recalling(reader: Principal, query: str) -> Iterator[Recall]:
    """The block runs in the tenant's scope, while the query is embedded on another thread."""
    started, query = time.perf_counter(), redact(query)
    begun = Embedding(reader, query)
    with tenant_scope(reader.tenant_id):
        state = state_of(reader)
        yield Recall(query, state, begun.in_space(state.space), started, cache(topics_of))


@dataclass(frozen=True)
class Finding:
    hits: list[Hit]
    evidence: Evidence
    pending: int
    warnings: list[str]


def find(
    reader: Principal,
    query: str,
    budget: int,
    *,
    looks_back: bool = False,
    with_archived: bool = False,
    is_logged: bool = True,
    **fields: Any,
) -> Finding:
    """`fields` are those of `Filters`. The reader's default project applies only if given."""
    with recalling(reader, query) as recall:
        filters = replace(recall.state.present, **fields)
        found = recall.search(filters, budget, looks_back=looks_back, with_archived=with_archived)
    if is_logged:
        recall.log(filters, "timeline" if looks_back else "ranked", found.evidence, len(found.hits))
    return Finding(found.hits, found.evidence, recall.state.pending, recall.warnings)


def mark_recalled(reader: Principal, shown: list[Hit]) -> None:
    usage.record_use(reader, [hit.best.fact_id for hit in shown], usage.RECALLED)
