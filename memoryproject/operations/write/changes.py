"""An episode's claims, and what they did to other facts, as `extract` reports them."""

from typing import Literal, NotRequired

from django.conf import settings
from django.db.models import Q
from django.utils import timezone
from typing_extensions import TypedDict

from accounts.principal import Principal
from memory.claims.proposals import open_proposals
from memory.judgements.rivals import standing
from memory.models import Claim, ClaimVersion, Episode, Fact, Judgement, Status, status_at
from memoryproject.operations.framework.replies import iso


class ClaimEntry(TypedDict):
    claim_id: str
    fact_id: str
    kind: str
    subject: str
    predicate: str
    qualifiers: dict[str, str]
    value: str
    exclusive: bool
    stance: str
    quote: str
    span: list[int]
    valid_from: str
    valid_to: NotRequired[str]
    status: NotRequired[Status]


ChangeType = Literal[
    "supersedes", "may_supersede", "corrects", "superseded_by", "conflicts_with", "proposes"
]


class Change(TypedDict):
    """Read as a sentence: `fact_id` `type` `other_fact_id`."""

    type: ChangeType
    fact_id: str
    other_fact_id: str
    other_content: str
    proposal_id: NotRequired[str]


def claims_and_changes(
    reader: Principal, episode: Episode
) -> tuple[list[ClaimEntry], list[Change]]:
    own = Claim.objects.filter(fact__in=episode.occurrences.values("fact_id"), misreadings=None)
    claims = {claim.pk: claim for claim in own.select_related("fact").order_by("pk")}
    if settings.CLAIM_ROLLOUT_STAGE in ("disabled", "shadow"):
        return [_entry(claim, None) for claim in claims.values()], []
    if not claims:
        return [], _judged(episode)
    concerned = Q(claim__in=claims) | Q(superseded_by__in=claims)
    versions = list(ClaimVersion.objects.filter(concerned, known_to=None).order_by("claim_id"))
    held = {version.claim_id: version for version in versions}
    entries = [_entry(claim, held.get(pk)) for pk, claim in claims.items()]
    changes = _relations(claims, versions) + _proposals(reader, claims) + _judged(episode)
    return entries, list({tuple(change.values()): change for change in changes}.values())


def _entry(claim: Claim, version: ClaimVersion | None) -> ClaimEntry:
    start = version.valid_from if version else claim.starts
    entry: ClaimEntry = {
        "claim_id": claim.public_id,
        "fact_id": claim.fact.public_id,
        "kind": claim.kind,
        "subject": claim.subject,
        "predicate": claim.predicate,
        "qualifiers": claim.qualifiers,
        "value": claim.value,
        "exclusive": claim.exclusive,
        "stance": claim.stance,
        "quote": claim.fact.text[claim.span_start : claim.span_end],
        "span": [claim.span_start, claim.span_end],
        "valid_from": iso(start),
    }
    if end := version.valid_to if version else claim.stated_end:
        entry["valid_to"] = iso(end)
    if version:
        now = max(timezone.now(), version.known_from)
        entry["status"] = status_at(now, start, end, bool(version.conflicts_with))
    return entry


def _relations(own: dict[int, Claim], versions: list[ClaimVersion]) -> list[Change]:
    relations: list[tuple[int, ChangeType, int]] = []
    for version in versions:
        successor = version.superseded_by_id
        if successor and successor in own:
            never_held = version.valid_to == version.valid_from
            relations.append(
                (successor, "corrects" if never_held else "supersedes", version.claim_id)
            )
        elif successor:
            relations.append((version.claim_id, "superseded_by", successor))
        if version.claim_id in own:
            relations += [(version.claim_id, "conflicts_with", pk) for pk in version.conflicts_with]
    others = Claim.objects.select_related("fact").in_bulk({other for _, _, other in relations})
    return [_change(own[pk], type, others[other]) for pk, type, other in relations]


def _proposals(reader: Principal, own: dict[int, Claim]) -> list[Change]:
    changes = []
    proposals = open_proposals(reader).filter(Q(candidate__in=own) | Q(target__in=own))
    for proposal in proposals.select_related("target__fact", "candidate__fact").order_by("pk"):
        if proposal.candidate and proposal.target:
            change = _change(proposal.candidate, "proposes", proposal.target)
            change["proposal_id"] = proposal.public_id
            changes.append(change)
    return changes


def _judged(episode: Episode) -> list[Change]:
    own = set(episode.occurrences.values_list("fact_id", flat=True))
    judgements = Judgement.objects.filter(Q(earlier__in=own) | Q(later__in=own))
    changes: list[Change] = []
    for word in standing(judgements).select_related("earlier", "later"):
        is_sure = word.outcome == Judgement.Outcome.REPLACES
        if word.later_id in own and word.outcome != Judgement.Outcome.KEEPS:
            changes.append(
                _between(word.later, "supersedes" if is_sure else "may_supersede", word.earlier)
            )
        elif is_sure:
            changes.append(_between(word.earlier, "superseded_by", word.later))
    return changes


def _change(claim: Claim, type: ChangeType, other: Claim) -> Change:
    return _between(claim.fact, type, other.fact)


def _between(fact: Fact, type: ChangeType, other: Fact) -> Change:
    return {
        "type": type,
        "fact_id": fact.public_id,
        "other_fact_id": other.public_id,
        "other_content": other.text,
    }
