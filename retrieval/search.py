"""One recall, from question to hits. Runs inside the tenant's scope."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, replace
from itertools import islice

from retrieval.embedders.query_embedding import Meaning
from retrieval.facts import read_facts
from retrieval.filters import Filters
from retrieval.graph import connections, paths
from retrieval.language import shows_english
from retrieval.question import Question
from retrieval.ranking import answers, reading, recency, reranking, selection, succession
from retrieval.ranking.candidates import along_indexes, gather
from retrieval.ranking.evidence import Evidence, judge
from retrieval.ranking.hits import Hit, hit_of
from retrieval.ranking.reading import Reader
from retrieval.ranking.reranking import CrossEncoder
from retrieval.ranking.scoring import Ranked, rank
from retrieval.ranking.small_scope import narrowed
from retrieval.threads import model_threads

MIN_SEEDS, LIST_SEEDS = 24, 60
# However few items are asked for, the same hits compete for first place.
MIN_HITS = reading.DEPTH


@dataclass(frozen=True)
class Found:
    hits: list[Hit]
    evidence: Evidence


@dataclass(frozen=True)
class Options:
    budget: int
    list_budget: int = 0  # for a question that lists or counts, if that may have more
    exchanges: bool = False  # whether the caller shows them
    topic_of: Callable[[str], bytes] | None = None  # the tagger's
    reader: Reader | None = None
    reranker: CrossEncoder | None = None


def search(
    filters: Filters, question: Question, meaning: Future[Meaning], options: Options
) -> Found:
    most = max(options.budget, options.list_budget * question.lists)
    depth = max(most, reranking.DEPTH if options.reranker else MIN_HITS)
    topic = model_threads.submit(_topic, question, options)
    with along_indexes():
        question = replace(question, alias_terms=paths.alias_terms(filters, question))
        claimed = answers.claiming(filters, question)
        pool = gather(narrowed(filters), question, meaning, each=max(seeds_for(question), depth))
    if pool is None:
        return Found([], "none")
    probe = meaning.result().probe
    is_multilingual = bool(probe and not probe.knows_only_english)
    # A few words may be of any language, and then only such a model is sure to know them.
    if is_multilingual and not shows_english(question.text):
        question = replace(question, is_foreign=True)
    else:
        question = replace(question, topic=topic.result())
    ranked = _hits(filters, rank(question, pool), depth + 4)
    hits = selection.choose(question, ranked, depth, folds=options.exchanges)
    if options.reader:
        hits = reading.reread(question, hits, options.reader, filters.moment, model_threads.map)
    hits = recency.latest_first(question, hits)
    evidence = judge(question, hits, pool.words.rarity, is_multilingual=is_multilingual)
    if options.reranker:
        hits = reranking.blended(hits, reranking.opinions(options.reranker, question, hits))
    budget = max(options.budget, selection.list_length(hits[:most]))
    hits, is_joined = connections.join(filters, question, hits[: max(budget, MIN_HITS)], budget)
    hits = answers.lead(filters, question, hits, claimed)[:budget]
    if is_joined or any(hit.best.pk in claimed for hit in hits):
        evidence = "found"
    elif hits and evidence == "none":
        evidence = "weak"
    hits = succession.follow(filters, question, hits, budget)
    hits = [selection.with_own_words_first(question, hit) for hit in hits]
    if not options.exchanges:
        return Found([replace(hit, exchange=None) for hit in hits], evidence)
    return Found(selection.without_repeats(hits), evidence)


def seeds_for(question: Question) -> int:
    """A list's items are often mentioned in passing, so more passages are looked at."""
    return LIST_SEEDS if question.lists else MIN_SEEDS


def _topic(question: Question, options: Options) -> bytes:
    return options.topic_of(question.text) if options.topic_of and not question.is_foreign else b""


def _hits(filters: Filters, ranked: Iterator[Ranked], size: int) -> Iterator[Hit]:
    """Reads the facts a page at a time; one page is enough unless there are repeats."""
    while page := list(islice(ranked, size)):
        halves = [half for entry in page for half in (entry.candidate, entry.other_half) if half]
        facts = read_facts(filters, {pk for half in halves for pk in half.fact_ids})
        yield from filter(None, (hit_of(entry, facts, filters.moment) for entry in page))
        size *= 4
