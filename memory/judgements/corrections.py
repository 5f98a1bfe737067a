"""A caller's corrections: that a fact has been replaced, still holds, or ends at another time."""

from collections.abc import Collection, Mapping
from datetime import datetime

from django.db.models import Max, Q

from accounts.errors import Conflict, Forbidden, Invalid
from memory import lifecycle
from memory.claims.fact_versions import recompute_versions
from memory.claims.slot_assignment import later_rivals
from memory.clock import Write
from memory.judgements.recording import Word, record_callers_words
from memory.judgements.rivals import standing
from memory.judgements.rule import Authority, Outcome
from memory.models import (
    EndDate,
    Fact,
    FactVersion,
    Judgement,
    Reinstatement,
    Verdict,
    standing_invalidations,
)
from memory.redaction import redact

MAX_SENTENCES = 50  # of the message that replaced a fact, which are all taken for its rivals
ASK_A_PERSON = "A signed-in person can do it from the pages."


def replace(write: Write, successors: Mapping[Fact, Fact], reason: str = "") -> list[Fact]:
    """Each fact ends when its successor was said. Lower trust makes no more than a maybe.

    Returns those that still stand.
    """
    pairs = {(earlier.pk, later.pk) for earlier, later in successors.items()}
    opposite = Judgement.objects.filter(earlier__in=successors.values(), later__in=successors)
    reversed_pairs = set(opposite.values_list("later_id", "earlier_id")) & pairs
    words = []
    for earlier, later in successors.items():
        words.append(Word(earlier.pk, later.pk, Outcome.REPLACES))
        # Otherwise the two could end each other.
        is_backwards = later.episode.t_ref <= earlier.episode.t_ref
        if (is_backwards or (earlier.pk, later.pk) in reversed_pairs) and _may(write, earlier):
            words.append(Word(later.pk, earlier.pk, Outcome.KEEPS))
    record_callers_words(write, words, reason)
    versions = FactVersion.objects.filter(fact__in=successors, known_to=None)
    held = {version.fact_id: version for version in versions}
    return [
        earlier
        for earlier, later in successors.items()
        if (end := held[earlier.pk].valid_to) is None
        or end > max(later.episode.t_ref, held[earlier.pk].valid_from)
    ]


def reinstate(write: Write, fact: Fact, reason: str) -> None:
    """Undoes all that ended the fact or cast doubt on it. Its rivals stand beside it."""
    version = fact.versions.get(known_to=None)
    is_invalidated = standing_invalidations().filter(fact=fact).exists()
    rivals = _rivals(write, version, is_invalidated)
    has_run_out = _has_run_out(write, fact, version)
    if is_invalidated or rivals or has_run_out:
        _require_trust(write, [fact], rivals)
        write.add([Reinstatement(fact=fact, **_signed(write, reason))])
        write.add([EndDate(fact=fact, **_signed(write, reason))] if has_run_out else [])
        record_callers_words(write, [Word(fact.pk, pk, Outcome.KEEPS) for pk in rivals], reason)
        recompute_versions(write, [fact.pk])
    lifecycle.restore(write, [fact.pk])


def undo_invalidations(write: Write, facts: Collection[Fact], reason: str) -> None:
    """The facts stand as they did before, which for some may be replaced."""
    _require_trust(write, facts)
    write.add([Reinstatement(fact=fact, **_signed(write, reason)) for fact in facts])
    recompute_versions(write, [fact.pk for fact in facts])


def change_end(write: Write, fact: Fact, ends: datetime | None, reason: str) -> None:
    """An invalidation that has yet to take effect gives way to the new date."""
    _require_trust(write, [fact])
    version = fact.versions.get(known_to=None)
    if ends and ends <= version.valid_from:
        raise Invalid(
            "t_invalid: must be later than the fact's start.",
            guidance="To say that it was never true, use invalidate.",
        )
    invalidations = standing_invalidations().filter(fact=fact)
    if invalidations.filter(t_invalid__lte=write.stamp).exists():
        raise Conflict("fact_id: it has already ended.", guidance="Reinstate it first.")
    if invalidations.exists():
        write.add([Reinstatement(fact=fact, **_signed(write, reason))])
    elif ends == version.valid_to:
        return
    write.add([EndDate(fact=fact, ends=ends, **_signed(write, reason))])
    recompute_versions(write, [fact.pk])
    version = fact.versions.get(known_to=None)
    if version.valid_to != ends and version.superseded_by_id:
        raise Conflict(
            "t_invalid: another fact replaces it before then.", guidance="Reinstate it first."
        )
    if version.valid_to != ends:
        raise Conflict(
            "t_invalid: its own words say that it was over already.", guidance="Correct its words."
        )


def _rivals(write: Write, version: FactVersion, is_invalidated: bool) -> set[int]:
    """All that could end it by now, since the next would take the place of the first.

    A change that is yet to come is denied only where there is nothing else to undo.
    """
    fact = version.fact_id
    words = standing(Judgement.objects.filter(earlier=fact)).select_related("later")
    opposed = [word for word in words if word.outcome != Outcome.KEEPS]
    # A caller names the fact that a message replaces, and any of its sentences may be why.
    messages = [word.later.episode_id for word in opposed if word.authority >= Authority.AGENT]
    sentences = Fact.objects.filter(episode__in=messages).exclude(pk=fact).order_by("pk")
    rivals = {
        *(word.later_id for word in opposed),
        *sentences.values_list("pk", flat=True)[:MAX_SENTENCES],
        *later_rivals(write.actor, fact, until=max(write.stamp, version.valid_from)),
        *version.conflicts_with,
        version.maybe_superseded_by_id,
    }
    is_past = version.valid_to and version.valid_to <= write.stamp
    if not is_invalidated and (is_past or not version.maybe_superseded_by_id):
        rivals.add(version.superseded_by_id)
    kept = {
        w.later_id for w in words if w.outcome == Outcome.KEEPS and w.authority >= Authority.AGENT
    }
    return {pk for pk in rivals - kept if pk}


def _has_run_out(write: Write, fact: Fact, version: FactVersion) -> bool:
    """Whether a date that was still to come when it was said has ended it."""
    if version.valid_to is None or version.valid_to > write.stamp:
        return False
    if given := fact.end_dates.order_by("pk").last():
        return given.ends is not None and given.ends <= write.stamp
    if fact.classifications.filter(passes_at__lte=write.stamp).exists():
        return True
    passed = Q(stated_end__gt=fact.episode.t_ref, stated_end__lte=write.stamp)
    return fact.claims.filter(passed, misreadings=None).exists()


def _require_trust(write: Write, facts: Collection[Fact], rivals: Collection[int] = ()) -> None:
    """Nobody overrides a more trusted fact, or what a more trusted caller did to one."""
    verdicts = Verdict.objects.filter(
        Q(proposal__fact__in=facts, proposal__candidate__fact__in=rivals)
        | Q(proposal__fact__in=rivals, proposal__candidate__fact__in=facts)
    )
    deeds = (
        standing_invalidations().filter(fact__in=facts),
        EndDate.objects.filter(fact__in=facts),
        Judgement.objects.filter(earlier__in=facts, later__in=rivals),
        verdicts,
    )
    concerned = Fact.objects.filter(pk__in=[*(fact.pk for fact in facts), *rivals])
    most = concerned.aggregate(most=Max("episode__source__trust", default=0))["most"]
    trust = write.actor.trust
    if most > trust or any(rows.filter(trust__gt=trust).exists() for rows in deeds):
        raise Forbidden(
            "fact_id: the fact, or what ended it, is more trusted than this caller.",
            guidance=ASK_A_PERSON,
        )


def _may(write: Write, fact: Fact) -> bool:
    return write.actor.trust >= fact.episode.source.trust


def _signed(write: Write, reason: str) -> dict[str, object]:
    return {"reason": redact(reason), "trust": write.actor.trust, "author": write.actor.author}
