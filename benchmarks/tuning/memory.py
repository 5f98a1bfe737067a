"""A memory held in lists. It stands in for the SQL alone: all else is the product's own code."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import UTC, datetime

import numpy as np

from benchmarks.tuning.embeddings import Embeddings
from extraction.segmentation import split
from retrieval.facts import FactView
from retrieval.index.indexing import runs_of, text_of
from retrieval.index.postings import POSTING, Postings
from retrieval.index.terms import term_id, terms_in
from retrieval.index.traits import traits_of
from retrieval.question import Question, read_question
from retrieval.ranking import bm25, selection
from retrieval.ranking.candidates import (
    AFTER,
    BEFORE,
    MAX_PERIODS,
    READ_PER_PERIOD,
    SAMPLE,
    Candidate,
    Pool,
    Sample,
)
from retrieval.ranking.hits import Hit, hit_of
from retrieval.ranking.scoring import WEIGHTS, rank
from retrieval.search import MIN_SEEDS

NOW = datetime.now(UTC)


@dataclass(frozen=True)
class Passage:
    facts: list[FactView]
    text: str
    terms: Counter[str]
    traits: int

    @property
    def first(self) -> FactView:
        return self.facts[0]


def passages_of(turns: Sequence[dict[str, str]]) -> Iterator[Passage]:
    blank = dict.fromkeys((field.name for field in fields(FactView)), "")
    for number, turn in enumerate(turns):
        said = datetime.fromisoformat(turn["t_ref"])
        origin = blank | {name: turn[name] for name in ("speaker", "source_id", "thread")}
        origin |= {"source_pk": number, "t_ref": said, "valid_from": said, "valid_to": None}
        facts = [
            FactView(**origin | {"text": piece.text, "heading": piece.heading, "form": piece.form})
            for piece in split(turn["content"])
        ]
        for run in runs_of(facts):
            texts = [fact.text for fact in run]
            terms = Counter(terms_in(turn["speaker"], run[0].heading, *texts))
            yield Passage(run, text_of(turn["speaker"], run), terms, traits_of(" ".join(texts)))


class Memory:
    def __init__(self, passages: Sequence[Passage], embeddings: Embeddings | None) -> None:
        self.passages, self._embeddings = passages, embeddings
        self._places, self._lists, seen = [], defaultdict(list), Counter()
        for number, passage in enumerate(passages):
            thread, length = term_id(passage.first.thread), passage.terms.total()
            seen[thread] += 1
            self._places.append((thread, seen[thread]))
            for term, count in passage.terms.items():
                self._lists[term].append((number, thread, count, length))
        self._size = len(passages), len(seen), np.mean([p.terms.total() for p in passages])
        # An assistant writes nine words in ten. Its turns are embedded only when asked about.
        self._vectors = {}
        self._embed([n for n, p in enumerate(passages) if p.first.speaker != "assistant"])

    def ask(self, arguments: Mapping[str, str]) -> "Asked":
        asked_at = datetime.fromisoformat(arguments.get("asked_at", NOW.isoformat()))
        question = read_question(arguments["query"], asked_at)
        lists = {term: np.array(self._lists.get(term, []), POSTING) for term in question.terms}
        words = bm25.match(question, Postings(*self._size, lists, {}))
        seeds, cosines = words.passages.best_first()[:MIN_SEEDS].tolist(), {}
        if self._embeddings:
            self._embed(seeds if question.about_the_assistant else [])
            probe = self._embeddings.of([question.text])[question.text]
            products = np.array([*self._vectors.values()]).reshape(-1, len(probe)) @ probe
            cosines = dict(zip(self._vectors, products.tolist(), strict=True))
            seeds += sorted(cosines, key=cosines.get, reverse=True)[:MIN_SEEDS]
        for period in question.periods[:MAX_PERIODS]:
            said = enumerate(passage.first.t_ref for passage in self.passages)
            within = [n for n, t_ref in said if period.start <= t_ref < period.end]
            read = within[-READ_PER_PERIOD:]
            seeds += sorted(read, key=lambda n: cosines.get(n, 0))[-MIN_SEEDS // 2 :]
        near = {
            number
            for seed in seeds
            for number in range(max(seed - BEFORE, 0), min(seed + AFTER + 1, len(self.passages)))
            if self._places[number][0] == self._places[seed][0]
        }
        candidates = [self._candidate(number, cosines.get(number)) for number in sorted(near)]
        latest = [cosines[number] for number in sorted(cosines)[-SAMPLE:]]
        sample = Sample(len(latest), np.mean(latest), np.var(latest)) if latest else Sample()
        return Asked(question, Pool(candidates, words, sample), self.passages)

    def _embed(self, numbers: list[int]) -> None:
        if self._embeddings:
            vectors = self._embeddings.of(self.passages[number].text for number in numbers)
            self._vectors |= {number: vectors[self.passages[number].text] for number in numbers}

    def _candidate(self, number: int, cosine: float | None) -> Candidate:
        passage = self.passages[number]
        said = passage.first.speaker, passage.first.t_ref
        return Candidate(number, [], *self._places[number], int(passage.traits), *said, cosine)


@dataclass(frozen=True)
class Asked:
    question: Question
    pool: Pool
    passages: Sequence[Passage]

    def hits(self, budget: int, weights: Mapping[str, float] = WEIGHTS) -> list[Hit]:
        rarity = self.pool.words.rarity
        hits = (
            hit_of(entry, self.passages[entry.candidate.passage_id].facts, rarity, NOW)
            for entry in rank(self.question, self.pool, weights)
        )
        return selection.choose(self.question, hits, budget)
