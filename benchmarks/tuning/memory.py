"""A memory held in lists. It stands in for the SQL alone: all else is the product's own code."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from benchmarks.tuning.data_sets import LATER, Passage
from benchmarks.tuning.models import Models
from extraction.changes.classifying import MIN_NEWS
from extraction.learned.inputs import Turn
from memory.models import Form
from retrieval.index.postings import POSTING, Postings
from retrieval.index.terms import term_id
from retrieval.question import Question, read_question
from retrieval.ranking import bm25, selection
from retrieval.ranking.candidates import (
    AFTER,
    BEFORE,
    FURTHEST,
    MAX_PERIODS,
    READ_PER_PERIOD,
    SAMPLE,
    Candidate,
    Pool,
    Sample,
)
from retrieval.ranking.hits import Hit, hit_of
from retrieval.ranking.scoring import WEIGHTS, rank
from retrieval.ranking.sentences import KINDS, SENTENCE
from retrieval.search import seeds_for


class Memory:
    def __init__(
        self, passages: Sequence[Passage], models: Models, *, is_lazy: bool = False
    ) -> None:
        """A lazy one embeds an assistant's turns only once they are near a question's words."""
        self.passages, self._models = passages, models
        self._places, self._lists, seen = [], defaultdict(list), Counter()
        for number, passage in enumerate(passages):
            thread, length = term_id(passage.first.thread), passage.terms.total()
            seen[thread] += 1
            self._places.append((thread, seen[thread]))
            for term, count in passage.terms.items():
                self._lists[term].append((number, thread, count, length))
        self._numbers = {place: number for number, place in enumerate(self._places)}
        self._size = len(passages), len(seen), np.mean([p.terms.total() for p in passages])
        self._vectors, self._sentences = {}, {}
        for number, passage in enumerate(passages):
            if not is_lazy or passage.first.speaker != "assistant":
                self._vector(number)

    def ask(self, query: str, asked_at: datetime) -> "Asked":
        topic = self._models.tag(Turn([query]))[0].topic
        question = replace(read_question(query, asked_at), topic=topic)
        lists = {term: np.array(self._lists.get(term, []), POSTING) for term in question.terms}
        words, probe = (
            bm25.match(question, Postings(*self._size, lists, {})),
            self._models.embed(query),
        )
        by_words, each = words.passages.best_first().tolist(), seeds_for(question)
        known = sorted({*self._vectors, *by_words[:each]})
        products = np.array([self._vector(number) for number in known]) @ probe
        cosines = dict(zip(known, products.tolist(), strict=True))
        seeds = by_words[:each] + sorted(cosines, key=cosines.get)[-each:]
        for period in question.periods[:MAX_PERIODS]:
            said = enumerate(passage.first.t_ref for passage in self.passages)
            within = [n for n, t_ref in said if period.start <= t_ref < period.end]
            read = within[-READ_PER_PERIOD:]
            seeds += sorted(read, key=lambda n: cosines.get(n, 0))[-each // 2 :]
        near = sorted({number for seed in seeds for number in self._around(seed)})
        candidates = [self._candidate(number, self._vector(number) @ probe) for number in near]
        latest = products[-SAMPLE:]
        sample = Sample(len(latest), float(latest.mean()), float(latest.var()))
        return Asked(question, Pool(candidates, words, sample), self.passages)

    def _around(self, seed: int) -> list[int]:
        (thread, place), speaker = self._places[seed], self.passages[seed].first.speaker

        def reach(step: int) -> int:
            """How far it is to another speaker."""
            for far in range(1, FURTHEST + 1):
                number = self._numbers.get((thread, place + step * far))
                if number is not None and self.passages[number].first.speaker != speaker:
                    return far
            return 0

        places = range(place - max(BEFORE, reach(-1)), place + max(AFTER, reach(1) + 1) + 1)
        return [self._numbers[thread, at] for at in places if (thread, at) in self._numbers]

    def _vector(self, number: int) -> np.ndarray:
        if number not in self._vectors:
            self._vectors[number] = self._models.embed(self.passages[number].text)
        return self._vectors[number]

    def _candidate(self, number: int, cosine: float) -> Candidate:
        passage, first = self.passages[number], self.passages[number].first
        if number not in self._sentences:
            self._sentences[number] = self._tagged(passage)
        own = [fact.pk for fact in passage.facts], *self._places[number], passage.traits
        said = first.speaker, first.t_ref, float(cosine), self._sentences[number]
        return Candidate(number, *own, *said)

    def _tagged(self, passage: Passage) -> bytes:
        is_document = passage.first.source_id.endswith(".md")
        facts = [fact for fact in passage.facts if fact.form != Form.ROW and not is_document]
        is_assistant = passage.first.speaker == "assistant"
        tags = self._models.tag(Turn([fact.text for fact in facts], is_assistant, passage.before))
        rows = []
        for fact, tag in zip(facts, tags, strict=True):
            fact.kind = tag.kind
            has_topic = fact.form == Form.SENTENCE and tag.news >= MIN_NEWS
            rows.append(
                (fact.pk, KINDS.index(tag.kind), np.frombuffer(tag.topic, np.int8) * has_topic)
            )
        return np.array(rows, SENTENCE).tobytes()


@dataclass(frozen=True)
class Asked:
    question: Question
    pool: Pool
    passages: Sequence[Passage]

    def hits(self, budget: int, weights: Mapping[str, float] = WEIGHTS) -> list[Hit]:
        facts = {
            fact.pk: fact
            for candidate in self.pool.candidates
            for fact in self.passages[candidate.passage_id].facts
        }
        hits = (hit_of(entry, facts, LATER) for entry in rank(self.question, self.pool, weights))
        return selection.choose(self.question, filter(None, hits), budget, folds=True)
