"""Who or what ended a fact, or cast doubt on it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from accounts.principal import Trust
from memory.models import Fact, FactVersion, Invalidation, Judgement, Verdict

RULE = "rule"  # the `judge` of a pair that needed no model

Decider = Literal["rule", "model", "chat model", "agent", "person"]
_DECIDERS: dict[int, Decider] = {
    Judgement.Authority.MODEL: "model",
    Judgement.Authority.CHAT_MODEL: "chat model",
    Judgement.Authority.AGENT: "agent",
    Judgement.Authority.PERSON: "person",
}


class Cause(NamedTuple):
    by: Decider
    judgement: Judgement | None = None


def causes_of(fact: Fact, versions: Sequence[FactVersion]) -> list[Cause | None]:
    """For each version, or None where the fact neither ends nor may have been replaced."""
    if not any(version.valid_to or version.maybe_superseded_by_id for version in versions):
        return [None] * len(versions)
    judgements = list(fact.judgements.order_by("-authority", "-pk"))
    retractions = list(fact.invalidations.filter(kind=Invalidation.Kind.RETRACTED))
    reinstated = list(fact.reinstatements.values_list("known_from", flat=True))
    end_dates = list(fact.end_dates.order_by("-pk"))
    verdicts = Verdict.objects.filter(proposal__fact=fact, decision=Verdict.Decision.ACCEPTED)
    accepted = dict(verdicts.values_list("proposal__candidate__fact", "trust"))

    def cause(version: FactVersion) -> Cause | None:
        later = version.superseded_by_id or version.maybe_superseded_by_id
        for each in retractions:
            is_undone = any(each.known_from < at <= version.known_from for at in reinstated)
            stood = each.known_from <= version.known_from and not is_undone
            if stood and max(each.t_invalid, version.valid_from) == version.valid_to:
                return Cause(_caller(each.trust))
        given = next((each for each in end_dates if each.known_from <= version.known_from), None)
        if given and given.ends and given.ends == version.valid_to and not later:
            return Cause(_caller(given.trust))
        if version.superseded_by_id and later in accepted:
            return Cause(_caller(accepted[later]))
        known = (
            j for j in judgements if j.later_id == later and j.known_from <= version.known_from
        )
        if (word := next(known, None)) and word.outcome != Judgement.Outcome.KEEPS:
            is_by_rule = (word.authority, word.judge) == (Judgement.Authority.MODEL, RULE)
            return Cause("rule") if is_by_rule else Cause(_DECIDERS[word.authority], word)
        return Cause("rule") if later or version.valid_to else None

    return [cause(version) for version in versions]


def _caller(trust: int) -> Decider:
    return "person" if trust == Trust.OPERATOR else "agent"
