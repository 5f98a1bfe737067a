"""Turns the judge's probabilities into judgements."""

from collections.abc import Sequence

from extraction.changes import tasks
from extraction.changes.pairing import Pair
from extraction.changes.topics import Nearness
from extraction.changes.weighing import Compared, Tagged, chances, fitted_weights
from extraction.learned.inputs import Sentence
from extraction.learned.judge import Judge, Relation
from memory.judgements.causes import RULE
from memory.kinds import Kind
from memory.models import Judgement
from retrieval.lazy_model import LazyModel

# Chances that some or all of the earlier is out of date. Outside a chat it takes more: someone
# chose to store a note, and the weights were not fitted on talk between people.
MIN_SURE_IN_CHAT, MIN_SURE_ELSEWHERE, MIN_POSSIBLE = 0.8, 0.92, 0.5
MAX_PARTIAL = 0.5  # the share of the judge's score that may be for "only some"
MIN_TO_REREAD = 0.6  # of the judge's score
REVISION = 2  # of the judge's weights, and of those in `weighing`
NAME = f"pair-judge/{REVISION} {MIN_SURE_IN_CHAT}/{MIN_SURE_ELSEWHERE}/{MIN_POSSIBLE}"

judge = LazyModel("pair judge", Judge)


def judgements_of(pairs: Sequence[Pair]) -> list[Judgement]:
    """Runs the model, so call it outside any transaction."""
    compared = [compare(pair.earlier, pair.later, pair.nearness) for pair in pairs]
    weighed = zip(pairs, compared, chances(compared, fitted_weights()), strict=True)
    made = [_judgement(pair, own, chance) for pair, own, chance in weighed]
    # A report that surely finishes one task is no reason to doubt the others.
    closing = [
        each
        for pair, each in zip(pairs, made, strict=True)
        if pair.earlier.kind == Kind.TASK and pair.later.kind in (Kind.DONE, Kind.EVENT)
    ]
    spent = {each.later_id for each in closing if each.outcome == Judgement.Outcome.REPLACES}
    for each in closing:
        if each.later_id in spent and each.outcome == Judgement.Outcome.MAYBE:
            each.outcome = Judgement.Outcome.KEEPS
    return made


def compare(earlier: Tagged, later: Tagged, nearness: Nearness) -> Compared:
    if earlier.kind == Kind.TASK and tasks.carries_out(earlier.sentence.text, later.sentence.text):
        closes = Relation(keeps=0, same=0, replaces_part=0, replaces=1)
        return Compared(earlier, later, nearness, closes, closes, is_by_rule=True)
    model, sentences = judge.get(), (earlier.sentence, later.sentence)
    relation = without_context = model.compare(*sentences)
    if relation.outdates >= MIN_TO_REREAD and model.reads_context(*sentences):
        without_context = model.compare(*(Sentence(each.text) for each in sentences))
    return Compared(earlier, later, nearness, relation, without_context)


def outcome_of(pair: Compared, chance: float) -> Judgement.Outcome:
    is_sure = chance >= (MIN_SURE_IN_CHAT if pair.earlier.is_in_chat else MIN_SURE_ELSEWHERE)
    if is_sure and pair.partial <= MAX_PARTIAL:
        return Judgement.Outcome.REPLACES
    return Judgement.Outcome.MAYBE if chance >= MIN_POSSIBLE else Judgement.Outcome.KEEPS


def _judgement(pair: Pair, compared: Compared, chance: float) -> Judgement:
    outcome = outcome_of(compared, chance)
    if outcome == Judgement.Outcome.REPLACES and not pair.is_talk:
        outcome = Judgement.Outcome.MAYBE
    return Judgement(
        earlier_id=pair.earlier.id,
        later_id=pair.later.id,
        outcome=outcome,
        authority=Judgement.Authority.MODEL,
        judge=RULE if compared.is_by_rule else NAME,
        score=round(chance, 3),
        trust=pair.later.fact.episode.source.trust,
    )
