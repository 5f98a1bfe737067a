"""Brings the facts that the entity graph found in among the hits."""

from retrieval.facts import read_facts
from retrieval.filters import Filters
from retrieval.graph.paths import connected_facts
from retrieval.question import Question
from retrieval.ranking.hits import Hit
from retrieval.ranking.selection import best_first

# What a fact gains for naming the entity that is asked about.
MENTION = 0.5


def join(
    filters: Filters, question: Question, hits: list[Hit], budget: int
) -> tuple[list[Hit], bool]:
    """The hits, and whether a path joins two things that the question names. Paths lead."""
    paths = dict(connected_facts(filters, question, max(budget // 2, 2)))
    if not paths:
        return hits, False
    hits, top = list(hits), hits[0].score if hits else 0.0
    held = {fact.pk for hit in hits for fact in hit.excerpt}
    hits += [
        Hit(fact, [fact], fact.status_at(filters.moment), 0.0, {})
        for fact in read_facts(filters, paths.keys() - held).values()
    ]
    # Paths keep the graph's order, in which the two legs of one are side by side.
    targets = {pk: top + 1 + 1 / n for n, pk in enumerate(paths, 1) if len(paths[pk]) > 1}

    def lifted(hit: Hit) -> Hit:
        own = [fact.pk for fact in hit.excerpt if fact.pk in paths]
        gains = [targets[pk] - hit.score if pk in targets else MENTION for pk in own]
        return hit.plus("graph", max(gains)) if gains else hit

    return best_first(map(lifted, hits)), bool(targets)
