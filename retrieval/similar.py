"""The stored facts that are most like a text, from one search by words and meaning."""

from concurrent.futures import Future
from dataclasses import dataclass

import numpy as np

from memory.kinds import LASTING
from retrieval.embedders.query_embedding import Meaning
from retrieval.facts import FactView, read_facts
from retrieval.filters import Filters
from retrieval.index.terms import terms_of
from retrieval.question import Question
from retrieval.ranking.candidates import Candidate, Pool, along_indexes, gather
from retrieval.ranking.small_scope import narrowed

EACH = 8  # passages by words, and as many by meaning
UNKNOWN_COSINE = 0.3  # for a passage that has no vector yet
WORDS_WEIGHT = 0.5


@dataclass(frozen=True)
class Alike:
    fact: FactView
    likeness: float  # its passage's cosine, plus a share for the text's rare words that it holds

    @property
    def may_last(self) -> bool:
        return not self.fact.kind or self.fact.kind in LASTING


def facts_like(filters: Filters, text: str, meaning: Future[Meaning]) -> list[Alike]:
    """Most alike first. Runs inside the tenant's scope."""
    terms = tuple(dict.fromkeys(terms_of(text)))
    question = Question(text, terms, (), about_the_assistant=False, about_the_past=False)
    with along_indexes():
        pool = gather(narrowed(filters), question, meaning, each=EACH)
    if pool is None or not pool.candidates:
        return []
    cosines = {pk: passage.cosine for passage in _best(pool) for pk in passage.fact_ids}
    rarity = pool.words.rarity
    whole = sum(rarity.values()) or 1
    found = []
    for pk, fact in read_facts(filters, cosines).items():
        shared = sum(rarity.get(term, 0) for term in set(terms_of(fact.text))) / whole
        found.append(Alike(fact, (cosines[pk] or UNKNOWN_COSINE) + WORDS_WEIGHT * shared))
    return sorted(found, key=lambda alike: (-alike.likeness, -alike.fact.pk))


def _best(pool: Pool) -> list[Candidate]:
    """The pool has their neighbours too."""
    passages = pool.candidates
    scores = pool.words.passages.of(np.array([passage.passage_id for passage in passages]))
    by_words = [passages[at] for at in np.argsort(-scores)[:EACH] if scores[at]]
    embedded = [passage for passage in passages if passage.cosine]
    return by_words + sorted(embedded, key=lambda passage: -(passage.cosine or 0))[:EACH]
