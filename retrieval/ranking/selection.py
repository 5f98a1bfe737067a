"""Chooses among ranked hits: no repeats, not all from one source, and the latest word first."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

from retrieval.index.traits import Trait, shows
from retrieval.question import Question
from retrieval.ranking.hits import Hit

# What a hit loses for each better one from its source, and the most of those that count.
CROWDING, CROWD = 0.5, 5
# How far behind the best hit a later statement may be, and still be taken for an update of it.
OWN_UPDATE_WITHIN = 2.5
UPDATE_WITHIN = 0.5


def choose(question: Question, hits: Iterable[Hit], budget: int) -> list[Hit]:
    """Reads no more of `hits`, which come best first, than it needs."""
    chosen: dict[tuple[object, ...], Hit] = {}
    taken: Counter[int] = Counter()
    for hit in hits:
        if twin := chosen.get(said := statement(question, hit)):
            if hit.best.t_ref > twin.best.t_ref:
                chosen[said] = replace(twin, best=hit.best, excerpt=hit.excerpt)
            continue
        crowd = min(taken[hit.best.source_pk], CROWD)
        taken[hit.best.source_pk] += 1
        chosen[said] = hit.plus("crowding", -CROWDING * crowd) if crowd else hit
        # No hit to come can score more than this one did.
        if sum(kept.score >= hit.score for kept in chosen.values()) >= budget:
            break
    return best_first(chosen.values())[:budget]


def best_first(hits: Iterable[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: hit.score, reverse=True)


def latest_first(question: Question, hits: list[Hit], rarity: Mapping[str, float]) -> list[Hit]:
    """Most changes are never read as claims, so of two near-equal answers the later leads."""
    if not hits or question.looks_back or question.periods:
        return hits
    leader, *others = hits
    updates = [hit for hit in others if _may_update(hit, leader, rarity)]
    if not updates:
        return hits
    latest = max(updates, key=lambda hit: hit.best.t_ref)
    lifted = latest.plus("recency", leader.score - latest.score)
    return [lifted, *(hit for hit in hits if hit is not latest)]


def statement(question: Question, hit: Hit) -> tuple[object, ...]:
    """Equal for repeats. Looking back, the same words on two days are two events."""
    fact, wording = hit.best, " ".join(hit.content.casefold().split()).rstrip(".!")
    day = fact.t_ref.date() if question.looks_back or question.periods else None
    return wording, fact.speaker, fact.project, hit.status, day


def _may_update(hit: Hit, leader: Hit, rarity: Mapping[str, float]) -> bool:
    new, old, behind = hit.best, leader.best, leader.score - hit.score
    if behind > OWN_UPDATE_WITHIN or hit.status != "current":
        return False
    if new.t_ref <= old.t_ref or new.speaker != old.speaker or new.trust < old.trust:
        return False
    matched = leader.terms & rarity.keys()
    # One person speaking of themselves has one subject. Other text must show that it has.
    if all(shows(Trait.FIRST_PERSON, each.content) for each in (hit, leader)):
        shared = sum(rarity[term] for term in matched & hit.terms)
        return shared >= sum(rarity[term] for term in matched) / 2
    return behind <= UPDATE_WITHIN and matched <= hit.terms
