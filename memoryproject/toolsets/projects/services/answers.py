"""A question's answer, made of quotations and nothing else."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import takewhile

from accounts.principal import Principal
from accounts.scope import tenant_scope
from memoryproject.operations.browse.catalogue import Card, cards_of
from memoryproject.operations.recall import finding
from memoryproject.operations.write.repositories import filters_on, roots_of
from retrieval.index.terms import terms_of
from retrieval.ranking.evidence import Evidence
from retrieval.ranking.hits import Hit

DEEPEST = 100
MAX_CITED = 3
NEAR_THE_BEST = 0.8
NO_ANSWER = "Nothing that is remembered answers this."


@dataclass(frozen=True)
class Match:
    card: Card
    excerpt: str
    relevance: float
    tier: str
    signals: dict[str, float]
    repo_root: str


@dataclass(frozen=True)
class Answer:
    text: str
    cited: int  # how many of the leading matches it quotes
    matches: list[Match]
    evidence: Evidence
    pending: int
    warnings: list[str]

    @property
    def confidence(self) -> float:
        """The best match's relevance, if it is an answer at all."""
        return self.matches[0].relevance if self.cited else 0


def answer(
    reader: Principal,
    question: str,
    *,
    project: str,
    limit: int,
    with_past: bool = False,
    looks_back: bool = False,
    least_confidence: float = 0,
    fact_types: Collection[str] = (),
    tags: Collection[str] = (),
) -> Answer:
    """With no project, it searches all that the reader may read. Any one of `tags` is enough."""

    def is_wanted(card: Card) -> bool:
        return (
            (with_past or looks_back or card.status != "past")
            and card.confidence >= least_confidence
            and (not tags or not set(tags).isdisjoint(card.tags))
        )

    depth = DEEPEST if tags or least_confidence else min(2 * limit, DEEPEST)
    found = finding.find(
        reader, question, depth, looks_back=looks_back, project=project, fact_types=(*fact_types,)
    )
    with tenant_scope(reader.tenant_id):
        seen = cards_of(filters_on(reader, project), [hit.best.pk for hit in found.hits])
        wanted = {card.fact_id: card for card in seen if is_wanted(card)}
        roots = roots_of(reader, {card.project for card in wanted.values()})
    hits = [hit for hit in found.hits if hit.best.fact_id in wanted][:limit]
    finding.mark_recalled(reader, hits)
    matches = [
        Match(
            card=wanted[hit.best.fact_id],
            excerpt=hit.content,
            relevance=hit.relevance,
            tier=hit.tier,
            signals={name: round(gain, 2) for name, gain in hit.signals.items() if round(gain, 2)},
            repo_root=roots.get(hit.best.project, ""),
        )
        for hit in hits
    ]
    evidence = found.evidence if hits else "none"
    if hits and hits[0].relevance < found.hits[0].relevance * NEAR_THE_BEST:
        evidence = "weak"  # What made it `found` has been filtered out.
    cited = matches[: 1 + _count_rivals(question, hits)] if evidence == "found" else []
    quotations = (_quotation(match, number) for number, match in enumerate(cited, 1))
    text = "\n".join(quotations) or NO_ANSWER
    return Answer(text, len(cited), matches, evidence, found.pending, found.warnings)


def _count_rivals(question: str, hits: Sequence[Hit]) -> int:
    """Those after the best that are nearly as good by their own words, not as its neighbours."""
    best, *others = hits[:MAX_CITED]
    words, least = best.terms.intersection(terms_of(question)), best.relevance * NEAR_THE_BEST
    rivals = takewhile(lambda hit: hit.relevance >= least and words and words <= hit.terms, others)
    return len(list(rivals))


def _quotation(match: Match, number: int) -> str:
    caveat = "" if match.card.status == "current" else f" ({match.card.status})"
    return f"{' '.join(match.excerpt.split())}{caveat} [{number}]"
