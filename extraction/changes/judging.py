"""Turns the judge's probabilities into judgements."""

from extraction.changes.pairing import Pair
from extraction.learned.judge import Judge
from memory.kinds import LASTING, NEWS, Kind
from memory.models import Judgement
from retrieval.lazy_model import LazyModel

MIN_SURE, MIN_POSSIBLE = 0.95, 0.6  # that some or all of the earlier is out of date
MAX_PARTIAL = 0.2  # the share of that which may be for "only some"
# The judge errs most where two sentences have little in common, so it has to be surer there.
NEAR_ENOUGH = 0.4
CAN_END = NEWS | {Kind.REQUEST}  # An order, or a request's aside, may be what changes things.
REVISION = 1  # of the weights
NAME = f"pair-judge/{REVISION} {MIN_SURE}/{MIN_POSSIBLE}"

judge = LazyModel("pair judge", Judge)


def judgement_of(pair: Pair) -> Judgement:
    """Runs the model, so call it outside any transaction."""
    relation = judge.get().compare(pair.earlier.sentence, pair.later.sentence)
    score = relation.replaces + relation.replaces_part
    distance = max(NEAR_ENOUGH - pair.nearness.cosine, 0)
    is_whole = relation.replaces_part <= MAX_PARTIAL * score
    if is_whole and _may_end(pair) and score >= MIN_SURE + distance / 4:
        outcome = Judgement.Outcome.REPLACES
    elif score >= MIN_POSSIBLE + distance:
        outcome = Judgement.Outcome.MAYBE
    else:
        outcome = Judgement.Outcome.KEEPS
    earlier, later = pair.earlier.fact, pair.later.fact
    return Judgement(
        earlier_id=earlier.pk,
        later_id=later.pk,
        outcome=outcome,
        authority=Judgement.Authority.MODEL,
        judge=NAME,
        score=round(score, 3),
        trust=later.episode.source.trust,
    )


def _may_end(pair: Pair) -> bool:
    are_right_kinds = pair.earlier.kind in LASTING and pair.later.kind in CAN_END
    return are_right_kinds and pair.is_talk
