"""When a question asks for a slot, the fact that fills it leads, however that was worded."""

from dataclasses import replace

from accounts import prepared
from retrieval.facts import read_facts
from retrieval.filters import Filters
from retrieval.question import Question
from retrieval.ranking.hits import MIDDLING_SCORE, Hit
from retrieval.ranking.selection import statement

MAX_ANSWERS = 3


def claiming(filters: Filters, question: Question) -> list[int]:
    """The facts whose claims hold in the slots asked for: the most trusted, latest first."""
    if not question.slots or question.about_the_past or question.periods:
        return []
    subjects, predicates = zip(*question.slots, strict=True)
    found = prepared.rows(
        f"""
        SELECT claim.fact_id, origin.trust
        FROM unnest(%(subjects)s::text[], %(predicates)s::text[]) AS slot (subject, predicate),
        LATERAL (
            SELECT id, fact_id FROM memory_claim
            WHERE tenant_id = %(tenant)s AND subject_key = slot.subject
              AND predicate = slot.predicate AND stance IN ('holds', 'unsure')
              AND qualifiers -> 'period' IS NULL OFFSET 0
        ) claim, LATERAL (
            SELECT valid_from FROM memory_claimversion
            WHERE claim_id = claim.id
              AND known_from <= %(known_at)s AND coalesce(known_to > %(known_at)s, true)
              AND valid_from <= %(moment)s AND coalesce(valid_to > %(moment)s, true) OFFSET 0
        ) holding, LATERAL (
            SELECT source.trust FROM memory_fact fact
            JOIN memory_episode episode ON episode.id = fact.episode_id
            JOIN memory_source source ON source.id = episode.source_id
            JOIN memory_factversion version ON version.fact_id = fact.id
            WHERE fact.id = claim.fact_id
              AND {filters.admits_origin("source")} AND {filters.admits_version("version")} OFFSET 0
        ) origin
        ORDER BY origin.trust DESC, holding.valid_from DESC, claim.fact_id DESC
        LIMIT {MAX_ANSWERS}
        """,
        filters.parameters
        | {"subjects": list(subjects), "predicates": list(predicates), "moment": filters.moment},
    )
    return [fact_id for fact_id, trust in found if trust == found[0][1]]


def lead(filters: Filters, question: Question, hits: list[Hit], claimed: list[int]) -> list[Hit]:
    """Of the `claimed` facts, the one that ranks best comes first."""
    if not claimed or (answer := _answer(filters, hits, claimed)) is None:
        return hits
    said = statement(question, answer)
    others = [hit for hit in hits if statement(question, hit) != said]
    if gain := (hits[0].score if hits else MIDDLING_SCORE) - answer.score:
        answer = answer.plus("claim", gain)
    return [answer, *others]


def _answer(filters: Filters, hits: list[Hit], claimed: list[int]) -> Hit | None:
    for hit in hits:
        for fact in hit.excerpt:
            if fact.pk in claimed:
                return replace(hit, best=fact)
    if latest := read_facts(filters, claimed[:1]).get(claimed[0]):
        return Hit(latest, [latest], latest.status_at(filters.moment), 0.0, {})
    return None  # It was erased a moment ago.
