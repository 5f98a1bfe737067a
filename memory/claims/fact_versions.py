"""Keeps each fact's open version equal to what its claims and invalidations imply."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.db.models import F

from memory.claims import slots
from memory.claims.statements import Stance
from memory.clock import Write
from memory.models import Claim, ClaimVersion, FactType, FactVersion, Invalidation

BELIEF = ("type", "valid_from", "valid_to", "retracted_at", "superseded_by_id", "conflicts_with")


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
    terms = _terms(fact_ids) if settings.CLAIM_ROLLOUT_STAGE == "evidence" else {}
    endings = defaultdict(list)
    for ending in Invalidation.objects.filter(fact_id__in=fact_ids):
        endings[ending.fact_id].append(ending)
    held = FactVersion.objects.filter(fact_id__in=fact_ids, known_to=None)
    outdated, successors = [], []
    for version in held.annotate(t_ref=F("fact__episode__t_ref")):
        implied = _from_claims(terms.get(version.fact_id, []), version.t_ref)
        _apply_endings(implied, endings[version.fact_id])
        implied.fact_id, implied.archived = version.fact_id, version.archived
        implied.type = (types or {}).get(version.fact_id, version.type)
        if any(getattr(implied, name) != getattr(version, name) for name in BELIEF):
            outdated.append(version)
            successors.append(implied)
    write.close(outdated)
    write.add(successors)


def _terms(fact_ids: Collection[int]) -> dict[int, list[_Term]]:
    versions = ClaimVersion.objects.filter(claim__fact__in=fact_ids, known_to=None)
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


def _from_claims(terms: list[_Term], t_ref: datetime) -> FactVersion:
    """A fact holds from its first clause's start, until all of its clauses have ended."""
    if not terms:
        return FactVersion(valid_from=t_ref)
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


def _apply_endings(version: FactVersion, endings: list[Invalidation]) -> None:
    for ending in endings:
        end = max(ending.t_invalid, version.valid_from)
        version.valid_to = min(end, version.valid_to or end)
        if ending.kind == Invalidation.Kind.RETRACTED:
            # What was never true leaves recall at once, even if it was to start in the future.
            never_true = ending.t_invalid <= version.valid_from
            hidden = min(ending.t_invalid, ending.known_from) if never_true else ending.t_invalid
            version.retracted_at = min(hidden, version.retracted_at or hidden)
