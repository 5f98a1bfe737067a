"""When an outdated fact is found, what holds now comes with it."""

from dataclasses import replace

from django.db import connection

from retrieval.facts import FactView, read_facts
from retrieval.filters import Filters
from retrieval.question import Question
from retrieval.ranking.hits import Hit

# A claim may hold while its fact is hidden or outdated by another clause, so look at a few.
LATEST_CLAIMS = 4
MAX_STEPS = 12
NEAR = 2.0  # in merit, which for a sentence that was read is its logit


def follow(filters: Filters, question: Question, hits: list[Hit], budget: int) -> list[Hit]:
    """Puts each successor before what it replaced, or after it if the past is asked about."""
    outdated = [(hit, fact) for hit in hits if (fact := _outdated_fact(hit, filters))]
    if not outdated:
        return hits
    successors = _successors(filters, [fact for _, fact in outdated])
    hits, paired = list(hits), set()
    for old, ended in outdated:
        if (fact := successors.get(ended.pk)) is None:
            continue
        new = next((hit for hit in hits if fact.pk in (f.pk for f in hit.shown)), None)
        if new is None:
            signals = {"succession": old.score}
            new = Hit(fact, [fact], fact.status_at(filters.moment), old.score, signals, old.cosine)
            hits.insert(_place(hits, old) + 1, new)
        paired |= {old.best.pk, new.best.pk}
        if _is_wanted(question, fact, ended):
            _lift(hits, new, above=old)
        elif _is_wanted(question, ended, fact):
            _lift(hits, old, above=new)
    if 2 < budget < len(hits):
        before, last, cut = (hit.best.pk for hit in hits[budget - 2 : budget + 1])
        # Rather than part the last pair, the hit before it gives way. No better one does.
        if last in successors and successors[last].pk == cut and before not in paired:
            del hits[budget - 2]
    return hits[:budget]


def _outdated_fact(hit: Hit, filters: Filters) -> FactView | None:
    """Its best fact, or the other half's if that matches as well: an order, say, and its echo."""
    facts = [hit.best]
    if hit.exchange and hit.merits[hit.exchange.best.pk] >= hit.merits.get(hit.best.pk, 0) - NEAR:
        facts.append(hit.exchange.best)
    return next((fact for fact in facts if _next_of(fact, filters)), None)


def _is_wanted(question: Question, fact: FactView, other: FactView) -> bool:
    """Whether the question asks for `fact` rather than for `other`, of the same slot."""
    if _held_when_asked(question, fact) != _held_when_asked(question, other):
        return _held_when_asked(question, fact)
    if fact.maybe_superseded_by and fact.t_ref <= other.t_ref:
        return False
    if other.maybe_superseded_by:
        return fact.trust >= other.trust and not question.about_the_past
    if question.wants_earlier:
        return fact.superseded_by is not None and other.superseded_by is None
    is_later = fact.valid_to is None or (other.valid_to or fact.valid_to) < fact.valid_to
    return is_later and not question.about_the_past


def _held_when_asked(question: Question, fact: FactView) -> bool:
    return any(
        fact.valid_from < period.end and (fact.valid_to is None or period.start < fact.valid_to)
        for period in question.periods
    )


def _place(hits: list[Hit], wanted: Hit) -> int:
    return next(at for at, hit in enumerate(hits) if hit.best.pk == wanted.best.pk)


def _lift(hits: list[Hit], hit: Hit, *, above: Hit) -> None:
    here, there = _place(hits, hit), _place(hits, above)
    if here > there:
        low, score = hits.pop(here), hits[there].score
        gain = low.signals.get("succession", 0) + score - low.score
        hits.insert(there, replace(low, score=score, signals=low.signals | {"succession": gain}))


def _next_of(fact: FactView, filters: Filters) -> str | None:
    is_past = fact.status_at(filters.moment) == "past"
    return fact.superseded_by if is_past else fact.maybe_superseded_by


def _successors(filters: Filters, outdated: list[FactView]) -> dict[int, FactView]:
    """For each fact, the end of its chain of replacements."""
    found = _next_steps(filters, outdated)
    for _ in range(MAX_STEPS):
        ended = [f for f in found.values() if f.superseded_by and _next_of(f, filters)]
        if not (further := _next_steps(filters, ended) if ended else {}):
            break
        found = {old: further.get(fact.pk, fact) for old, fact in found.items()}
    return {fact.pk: found[fact.pk] for fact in outdated if found.get(fact.pk, fact).pk != fact.pk}


def _next_steps(filters: Filters, outdated: list[FactView]) -> dict[int, FactView]:
    """For each fact, its slot's most trusted value, and of those the latest.

    If no value holds, it is whatever ended the fact.
    """
    with connection.cursor() as cursor:
        cursor.execute(
            """
            WITH versions AS NOT MATERIALIZED (
                SELECT slot, claim_id, known_to, valid_from, valid_to FROM memory_claimversion
                WHERE tenant_id = %(tenant)s AND exclusive
                  AND known_from <= %(known_at)s AND valid_from <= %(moment)s
            )
            SELECT old.fact, ARRAY(
                SELECT claim.fact_id FROM memory_claim own, LATERAL (
                    SELECT slot FROM memory_claimversion
                    WHERE claim_id = own.id AND known_from <= %(known_at)s
                      AND coalesce(known_to > %(known_at)s, true) OFFSET 0
                ) placed, LATERAL (
                    SELECT * FROM versions WHERE slot = placed.slot
                    AND known_to IS NULL AND valid_to IS NULL
                    UNION ALL SELECT * FROM versions WHERE slot = placed.slot
                    AND known_to IS NULL AND valid_to > %(moment)s
                    UNION ALL SELECT * FROM versions WHERE slot = placed.slot
                    AND known_to > %(known_at)s AND coalesce(valid_to > %(moment)s, true)
                ) holding, LATERAL (
                    SELECT claim.fact_id, source.trust FROM memory_claim claim
                    JOIN memory_fact fact ON fact.id = claim.fact_id
                    JOIN memory_episode episode ON episode.id = fact.episode_id
                    JOIN memory_source source ON source.id = episode.source_id
                    WHERE claim.id = holding.claim_id AND claim.stance = 'holds' OFFSET 0
                ) claim
                WHERE own.fact_id = old.fact AND own.exclusive AND holding.valid_from >= own.starts
                ORDER BY claim.trust DESC, holding.valid_from DESC, claim.fact_id DESC
                LIMIT %(latest)s
            ), (SELECT id FROM memory_fact WHERE tenant_id = %(tenant)s AND public_id = old.next)
            FROM unnest(%(facts)s::bigint[], %(next)s::text[]) AS old (fact, next)
            """,
            filters.parameters
            | {
                "moment": filters.moment,
                "latest": LATEST_CLAIMS,
                "facts": [fact.pk for fact in outdated],
                "next": [_next_of(fact, filters) for fact in outdated],
            },
        )
        rows = cursor.fetchall()
    facts = read_facts(filters, {pk for _, latest, direct in rows for pk in (*latest, direct)})
    holding = {pk for pk, fact in facts.items() if fact.status_at(filters.moment) != "past"}
    unsure = {fact.pk for fact in outdated if not fact.superseded_by}
    chosen = {
        old: next((pk for pk in latest if pk in holding - {old} and old not in unsure), direct)
        for old, latest, direct in rows
    }
    return {old: facts[pk] for old, pk in chosen.items() if pk in facts}
