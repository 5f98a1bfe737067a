"""Keeps each fact's open version equal to what its claims, dates, judgements and endings imply."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.db.models import Exists, F, OuterRef, Subquery

from memory.claims import slots
from memory.claims.statements import Stance
from memory.clock import Write
from memory.judgements.rivals import judged_against, rivals_of
from memory.judgements.rule import Authority, Outcome, Rival, effect_of
from memory.models import (
    Claim,
    ClaimVersion,
    Classification,
    FactType,
    FactVersion,
    Invalidation,
    Proposal,
    end_dates,
    standing_invalidations,
)
from memory.plans import Dates

_FIELDS = (
    *("type", "valid_from", "valid_to", "planned_for", "retracted_at"),
    *("superseded_by_id", "maybe_superseded_by_id", "conflicts_with"),
)


@dataclass(frozen=True)
class _Term:
    """A claim's time on its timeline, with the other claims given as their facts."""

    clause: object  # Equal for the claims that were read from one clause.
    denies: bool
    start: datetime
    end: datetime | None
    successor: int | None
    rivals: list[int]


def recompute_versions(
    write: Write, fact_ids: Collection[int], types: Mapping[int, FactType] | None = None
) -> None:
    """Call when an input of these facts has changed. Facts that share their slots follow."""
    if not fact_ids:
        return
    claim_ids = list(Claim.objects.filter(fact__in=fact_ids).values_list("pk", flat=True))
    fact_ids = {*fact_ids, *slots.recompute_timelines(write, claim_ids)}
    fact_ids |= judged_against(fact_ids)
    is_trusted = settings.CLAIM_ROLLOUT_STAGE == "evidence"
    terms = _terms(fact_ids) if is_trusted else {}
    doubted = _doubted(terms.keys())
    plans = _plans(fact_ids) if is_trusted else {}
    rivals = rivals_of(fact_ids)
    endings = defaultdict(list)
    for ending in standing_invalidations().filter(fact_id__in=fact_ids):
        endings[ending.fact_id].append(ending)
    held = FactVersion.objects.filter(fact_id__in=fact_ids, known_to=None)
    outdated, successors = [], []
    given_end = Subquery(end_dates().values("ends")[:1])
    for version in held.annotate(t_ref=F("fact__episode__t_ref"), given_end=given_end):
        own = terms.get(version.fact_id, [])
        judged = [
            r for r in rivals[version.fact_id] if is_trusted or r.authority >= Authority.AGENT
        ]
        implied = _from_claims(own, version.t_ref, version.given_end)
        # A slot that has moved on from one of its clauses, or that may have.
        hints = [*doubted.get(version.fact_id, ()), *(term.successor for term in own)]
        _apply_judgements(implied, judged, hints)
        if plan := plans.get(version.fact_id):
            _apply_plan(implied, plan, version.t_ref)
        _apply_endings(implied, endings[version.fact_id])
        implied.fact_id, implied.archived = version.fact_id, version.archived
        implied.type = (types or {}).get(version.fact_id, version.type)
        if any(getattr(implied, name) != getattr(version, name) for name in _FIELDS):
            outdated.append(version)
            successors.append(implied)
    write.close(outdated)
    write.add(successors)


def _terms(fact_ids: Collection[int]) -> dict[int, list[_Term]]:
    versions = ClaimVersion.objects.filter(
        claim__fact__in=fact_ids, claim__misreadings=None, known_to=None
    )
    rows = versions.order_by("claim__public_id").values_list(
        *("claim__fact", "claim", "claim__span_start", "claim__span_end", "claim__stance"),
        *("valid_from", "valid_to", "superseded_by__fact", "conflicts_with"),
    )
    rivals = Claim.objects.filter(pk__in={pk for row in rows for pk in row[-1]})
    fact_of = dict(rivals.values_list("pk", "fact_id"))
    terms = defaultdict(list)
    for fact, claim, first, last, stance, start, end, successor, conflicts in rows:
        clause = (first, last) if last > first else claim
        rival_facts = [fact_of[pk] for pk in conflicts]
        terms[fact].append(_Term(clause, stance == Stance.ENDS, start, end, successor, rival_facts))
    return terms


def _doubted(fact_ids: Collection[int]) -> dict[int, list[int]]:
    """By fact, the later ones that the rules cannot tell from a replacement, latest first."""
    proposals = Proposal.objects.filter(
        ~Exists(standing_invalidations().filter(fact=OuterRef("candidate__fact"))),
        fact__in=fact_ids,
        cause=Proposal.Cause.UNSURE,
        verdicts=None,
        target__misreadings=None,
        candidate__misreadings=None,
    )
    doubted = defaultdict(list)
    latest_first = proposals.order_by("-candidate__starts", "public_id")
    for fact, later in latest_first.values_list("fact", "candidate__fact"):
        doubted[fact].append(later)
    return doubted


def _plans(fact_ids: Collection[int]) -> dict[int, Dates]:
    """Where someone has given a fact an end, or said that it has none, its day is not its end."""
    dated = Classification.objects.filter(fact__in=fact_ids, planned_for__isnull=False)
    rows = dated.values_list("fact", "planned_for", "passes_at", Exists(end_dates()))
    return {pk: Dates(start, None if is_given else end) for pk, start, end, is_given in rows}


def _from_claims(terms: list[_Term], t_ref: datetime, given_end: datetime | None) -> FactVersion:
    """A fact holds from its first clause's start, until all of its clauses have ended."""
    if not terms:
        return FactVersion(valid_from=t_ref, valid_to=given_end and max(given_end, t_ref))
    # "Left A and joined B" is over when B is, though A stays left.
    terms = [term for term in terms if not term.denies] or terms
    # "An engineer at Acme" is out of date as soon as either the title or the employer is.
    clauses = {term.clause: term for term in sorted(terms, key=_ending, reverse=True)}
    held = [term for term in clauses.values() if term.end != term.start]
    last = max(held or clauses.values(), key=_ending)
    return FactVersion(
        valid_from=min(term.start for term in held or [last]),
        valid_to=last.end,
        superseded_by_id=last.successor,
        conflicts_with=sorted({rival for term in terms for rival in term.rivals}),
    )


def _ending(term: _Term) -> tuple[bool, datetime, bool]:
    return term.end is None, term.end or term.start, term.successor is not None


def _apply_judgements(version: FactVersion, rivals: list[Rival], hints: list[int | None]) -> None:
    successor, possible = effect_of(rivals)
    if successor:
        end = max(successor.said_at, version.valid_from)
        ties = end == version.valid_to and (
            successor.authority >= Authority.AGENT or version.superseded_by_id is None
        )
        if version.valid_to is None or end < version.valid_to or ties:
            version.valid_to, version.superseded_by_id = end, successor.fact
    elif version.superseded_by_id is None:
        kept = {
            r.fact for r in rivals if r.outcome == Outcome.KEEPS and r.authority > Authority.MODEL
        }
        doubts = [*hints, possible.fact if possible else None]
        version.maybe_superseded_by_id = next((pk for pk in doubts if pk and pk not in kept), None)


def _apply_plan(version: FactVersion, plan: Dates, said_at: datetime) -> None:
    """A plan passes with its day, unless it was replaced sooner or a claim of its begins then."""
    version.planned_for = plan.start
    if plan.end and version.valid_from <= said_at:
        version.valid_to = min(plan.end, version.valid_to or plan.end)


def _apply_endings(version: FactVersion, endings: list[Invalidation]) -> None:
    for ending in endings:
        end = max(ending.t_invalid, version.valid_from)
        version.valid_to = min(end, version.valid_to or end)
        if ending.kind == Invalidation.Kind.RETRACTED:
            # What was never true leaves recall at once, even if it was to start in the future.
            never_true = ending.t_invalid <= version.valid_from
            hidden = min(ending.t_invalid, ending.known_from) if never_true else ending.t_invalid
            version.retracted_at = min(hidden, version.retracted_at or hidden)
