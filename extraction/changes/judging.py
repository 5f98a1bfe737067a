"""Turns the judge's probabilities into judgements."""

from extraction.changes.pairing import Pair
from extraction.learned.judge import Judge
from memory.models import Judgement
from retrieval.lazy_model import LazyModel

MIN_SURE, MIN_POSSIBLE = 0.8, 0.4
REVISION = 1  # of the weights
NAME = f"pair-judge/{REVISION} {MIN_SURE}/{MIN_POSSIBLE}"

judge = LazyModel("pair judge", Judge)


def judgement_of(pair: Pair) -> Judgement:
    """Runs the model, so call it outside any transaction."""
    relation = judge.get().compare(pair.earlier.sentence, pair.later.sentence)
    earlier, later = pair.earlier.fact, pair.later.fact
    if relation.replaces >= MIN_SURE and pair.is_talk:
        outcome, score = Judgement.Outcome.REPLACES, relation.replaces
    else:
        score = relation.replaces + relation.replaces_part
        outcome = Judgement.Outcome.MAYBE if score >= MIN_POSSIBLE else Judgement.Outcome.KEEPS
    return Judgement(
        earlier_id=earlier.pk,
        later_id=later.pk,
        outcome=outcome,
        authority=Judgement.Authority.MODEL,
        judge=NAME,
        score=round(score, 3),
        trust=later.episode.source.trust,
    )
