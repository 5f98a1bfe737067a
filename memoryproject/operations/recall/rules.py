"""The standing rules that a query's task touches. Runs inside the tenant's scope."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial

from extraction.segmentation import split
from memory.kinds import RULES
from memory.models import Form
from memoryproject.operations.recall.briefing import now_and_author
from memoryproject.operations.recall.finding import Recall, reader_model
from retrieval.briefing import candidates, rules
from retrieval.briefing.choice import standing
from retrieval.briefing.entries import Entry
from retrieval.briefing.occasions import occasions
from retrieval.briefing.points import points_of
from retrieval.filters import Filters
from retrieval.ranking.hits import MIDDLING_SCORE, Hit
from retrieval.threads import model_threads

TASK_SENTENCES = 4  # that are read at each end of a prompt


@dataclass(frozen=True)
class Weighing:
    """The reader is at work on another thread, so that a search can go on meanwhile."""

    filters: Filters
    budget: int
    left_out: set[int]
    chances: Future[list[tuple[Entry, float]]] | None = None

    def hits(self) -> list[Hit]:
        if not (nearest := self.chances and self.chances.result()[: self.budget]):
            return []
        # Such a score makes an item's relevance its chance.
        scores = {rule.said.pk: MIDDLING_SCORE * chance / (1 - chance) for rule, chance in nearest}
        points = points_of(self.filters, [rule for rule, _ in nearest], self.left_out)
        return [point.hit.plus("topic", scores[point.hit.best.pk]) for point in points]


def weigh_rules(filters: Filters, recall: Recall, budget: int) -> Weighing:
    choice = standing(candidates.latest(filters, RULES), *now_and_author(filters))
    if not (given := [entry for entry in choice.entries if entry.said.kind in RULES]):
        return Weighing(filters, budget, choice.left_out)
    task = task_of(recall.query, recall.topics_of)
    alike = partial(occasions, filters, recall.embedding.result().probe)
    measured = rules.measure(given, task, alike, budget)
    read = partial(rules.logit, reader_model.get(), task)
    chances = model_threads.submit(rules.touched, measured, read)
    return Weighing(filters, budget, choice.left_out, chances)


def task_of(prompt: str, topics_of: Callable[[tuple[str, ...]], list[bytes]]) -> rules.Task:
    sentences = [piece.text for piece in split(prompt) if piece.form == Form.SENTENCE] or [prompt]
    if len(sentences) > 2 * TASK_SENTENCES:  # The order is seldom in the middle of a long prompt.
        del sentences[TASK_SENTENCES:-TASK_SENTENCES]
    return rules.Task(sentences, topics_of(tuple(sentences)))
