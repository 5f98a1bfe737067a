"""Chooses among ranked hits: no repeats, and not all from one source."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from memory.kinds import LASTING, Kind
from memory.speakers import is_assistant
from retrieval.question import Question
from retrieval.ranking.hits import Hit

# A hit loses this, times the square of how many better ones its source has, up to so many.
CROWDING, CROWD = 0.2, 4
LIST_WITHIN = 4.0


def choose(question: Question, hits: Iterable[Hit], budget: int, *, folds: bool) -> list[Hit]:
    """Reads no more of `hits`, which come best first, than it needs.

    If it `folds`, an exchange with an assistant is one hit, led by its better half.
    """
    chosen: dict[tuple[object, ...], Hit] = {}
    taken: Counter[int] = Counter()
    folded: set[int] = set()
    for hit in hits:
        if all(fact.pk in folded for fact in hit.excerpt):
            continue
        if folds and hit.exchange and hit.is_with_assistant:
            folded.update(fact.pk for fact in hit.exchange.excerpt)
        if twin := chosen.get(said := statement(question, hit)):
            if hit.best.t_ref > twin.best.t_ref:
                chosen[said] = replace(hit, score=twin.score, signals=twin.signals)
            continue
        crowd = min(taken[hit.best.source_pk], CROWD)
        taken[hit.best.source_pk] += 1
        chosen[said] = hit.plus("crowding", -CROWDING * crowd**2) if crowd else hit
        # No hit to come can score more than this one did.
        if sum(kept.score >= hit.score for kept in chosen.values()) >= budget:
            break
    return best_first(chosen.values())[:budget]


def list_length(hits: Sequence[Hit]) -> int:
    """How many score well enough to belong to the same list as the best."""
    best = max((hit.first_score for hit in hits), default=0)
    return sum(hit.first_score >= best - LIST_WITHIN for hit in hits)


def best_first(hits: Iterable[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: hit.score, reverse=True)


def statement(question: Question, hit: Hit) -> tuple[object, ...]:
    """Equal for repeats. Looking back, the same words on two days are two events."""
    fact, halves = hit.best, filter(None, [hit, hit.exchange])
    wording = tuple(" ".join(half.content.casefold().split()).rstrip(".!") for half in halves)
    day = fact.t_ref.date() if question.looks_back or question.periods else None
    return wording, fact.speaker, fact.project, hit.status, day


def with_own_words_first(question: Question, hit: Hit) -> Hit:
    """What the user laid down leads the assistant's reply to it, if it matches as well."""
    other, asked = hit.exchange, set(question.terms)
    if other is None or not is_assistant(hit.best.speaker):
        return hit
    is_order = other.best.kind == Kind.REQUEST and not other.best.text.endswith("?")
    is_statement = other.best.kind in LASTING or is_order
    is_report = hit.best.kind == Kind.EVENT or is_order
    says_more = is_statement and (not is_report or len(other.content) > len(hit.content))
    stands = other.status == hit.status == "current" and not other.best.maybe_superseded_by
    if hit.best.replaces or not (says_more and stands and set() < asked & hit.terms <= other.terms):
        return hit
    reply = Hit(hit.best, hit.excerpt, hit.status, hit.score, {})
    return replace(hit, best=other.best, excerpt=other.excerpt, exchange=reply)


def without_repeats(hits: Iterable[Hit]) -> list[Hit]:
    """An exchange does not say again what a better item has."""
    told: set[int] = set()
    kept = []
    for hit in hits:
        is_repeat = hit.exchange and hit.exchange.best.pk in told
        kept.append(replace(hit, exchange=None) if is_repeat else hit)
        told.update(fact.pk for fact in kept[-1].shown)
    return kept
