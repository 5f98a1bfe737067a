"""One recall, from question to hits. Runs inside the tenant's scope."""

from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, replace
from itertools import islice

from retrieval.embedders.query_embedding import Meaning
from retrieval.facts import read_facts
from retrieval.filters import Filters
from retrieval.graph import connections, paths
from retrieval.question import Question
from retrieval.ranking import answers, reranking, selection, succession
from retrieval.ranking.candidates import along_indexes, gather
from retrieval.ranking.evidence import Evidence, judge
from retrieval.ranking.hits import Hit, hit_of
from retrieval.ranking.reranking import CrossEncoder
from retrieval.ranking.scoring import Ranked, rank
from retrieval.ranking.small_scope import narrowed

MIN_SEEDS = 24
# However few items are asked for, the same hits compete for first place.
MIN_HITS = 6


@dataclass(frozen=True)
class Found:
    hits: list[Hit]
    evidence: Evidence


def search(
    filters: Filters,
    question: Question,
    meaning: Future[Meaning],
    budget: int,
    reranker: CrossEncoder | None = None,
) -> Found:
    depth = max(budget, reranking.DEPTH if reranker else MIN_HITS)
    with along_indexes():
        question = replace(question, alias_terms=paths.alias_terms(filters, question))
        claimed = answers.claiming(filters, question)
        pool = gather(narrowed(filters), question, meaning, each=max(MIN_SEEDS, depth))
    if pool is None:
        return Found([], "none")
    rarity, probe = pool.words.rarity, meaning.result().probe
    hits = selection.choose(
        question, _hits(filters, rank(question, pool), rarity, depth + 2), depth
    )
    evidence = judge(question, hits, rarity, trust_cosines=bool(probe and probe.is_calibrated))
    if reranker:
        hits = reranking.blended(hits, reranking.opinions(reranker, question, hits))
    hits = selection.latest_first(question, hits[: max(budget, MIN_HITS)], rarity)
    hits, is_joined = connections.join(filters, question, hits, budget)
    hits = answers.lead(filters, question, hits, claimed)[:budget]
    if is_joined or any(hit.best.pk in claimed for hit in hits):
        evidence = "found"
    elif hits and evidence == "none":
        evidence = "weak"
    return Found(succession.follow(filters, question, hits, budget), evidence)


def _hits(
    filters: Filters, ranked: Iterator[Ranked], rarity: Mapping[str, float], size: int
) -> Iterator[Hit]:
    """Reads the facts a page at a time; one page is enough unless there are repeats."""
    while page := list(islice(ranked, size)):
        beliefs = read_facts(filters, [pk for entry in page for pk in entry.candidate.fact_ids])
        for entry in page:
            # A passage may have been erased since it was ranked.
            if facts := [beliefs[pk] for pk in entry.candidate.fact_ids if pk in beliefs]:
                yield hit_of(entry, facts, rarity, filters.moment)
        size *= 4
