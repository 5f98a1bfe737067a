"""Turns the judge's probabilities into judgements."""

from extraction.changes.pairing import Pair
from extraction.learned.judge import Judge
from memory.kinds import LASTING, NEWS, Kind
from memory.models import Judgement
from retrieval.lazy_model import LazyModel

MIN_SURE, MIN_POSSIBLE = 0.92, 0.3
# The judge errs most where two sentences have little in common, so it has to be surer there.
NEAR_ENOUGH, DISCOUNT, MAX_BEHIND = 0.4, 0.5, 0.15
CAN_END = NEWS | {Kind.REQUEST}  # An order, or a request's aside, may be what changes things.
REVISION = 1  # of the weights
NAME = f"pair-judge/{REVISION} {MIN_SURE}/{MIN_POSSIBLE}"

judge = LazyModel("pair judge", Judge)


def judgement_of(pair: Pair) -> Judgement:
    """Runs the model, so call it outside any transaction."""
    relation = judge.get().compare(pair.earlier.sentence, pair.later.sentence)
    earlier, later = pair.earlier.fact, pair.later.fact
    doubt = DISCOUNT * max(NEAR_ENOUGH - pair.nearness.cosine, 0)
    can_end = pair.is_talk and pair.earlier.kind in LASTING and pair.later.kind in CAN_END
    if can_end and pair.nearness.behind <= MAX_BEHIND and relation.replaces >= MIN_SURE + doubt:
        outcome, score = Judgement.Outcome.REPLACES, relation.replaces
    else:
        score = relation.replaces + relation.replaces_part
        is_possible = score >= MIN_POSSIBLE + 3 * doubt
        outcome = Judgement.Outcome.MAYBE if is_possible else Judgement.Outcome.KEEPS
    return Judgement(
        earlier_id=earlier.pk,
        later_id=later.pk,
        outcome=outcome,
        authority=Judgement.Authority.MODEL,
        judge=NAME,
        score=round(score, 3),
        trust=later.episode.source.trust,
    )
