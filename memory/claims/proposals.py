"""Changes that wait for a person, and that person's verdicts."""

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from accounts.errors import Conflict, Forbidden, Invalid, NotFound
from accounts.principal import Principal
from memory import facts
from memory.claims.fact_versions import recompute_versions
from memory.clock import Write
from memory.judgements.rivals import settled
from memory.models import (
    ClaimVersion,
    Invalidation,
    Proposal,
    Verdict,
    reinstated_since,
    standing_invalidations,
)


def open_proposals(reader: Principal) -> QuerySet[Proposal]:
    """Those with no verdict, unless later news has made the question moot."""
    believed = ClaimVersion.objects.filter(known_to=None)
    unended = Q(valid_to=None)
    target_holds = believed.filter(
        unended | Q(valid_to__gt=OuterRef("valid_from")),
        claim=OuterRef(OuterRef("target")),
        slot=OuterRef("slot"),
    )
    candidate_holds = believed.filter(
        unended | Q(valid_to__gt=F("valid_from")), Exists(target_holds), claim=OuterRef("candidate")
    )
    in_conflict = believed.filter(claim=OuterRef("candidate")).exclude(conflicts_with=[])
    retracted = standing_invalidations().filter(kind=Invalidation.Kind.RETRACTED)
    replacement = (
        Exists(candidate_holds)
        & ~Exists(retracted.filter(fact=OuterRef("candidate__fact")))
        & ~_is_settled()
        & (~Q(cause=Proposal.Cause.CONFLICT) | Exists(in_conflict))
    )
    waiting = _readable(reader).filter(
        (Q(candidate=None) & ~reinstated_since()) | replacement,
        ~Exists(Verdict.objects.filter(proposal=OuterRef("pk"))),
        ~Exists(retracted.filter(fact=OuterRef("fact"))),
    )
    # Two sentences may meet in several slots, and a person is asked about them once.
    same_facts = {"fact": OuterRef("fact"), "candidate__fact": OuterRef("candidate__fact")}
    return waiting.exclude(Exists(waiting.filter(pk__lt=OuterRef("pk"), **same_facts)))


def decide(write: Write, public_id: str, decision: Verdict.Decision) -> None:
    actor = write.actor
    proposal = _readable(actor).filter(public_id=public_id).first()
    if proposal is None:
        raise NotFound(f"proposal_id: there is no {public_id}.")
    if earlier := proposal.verdicts.first():
        if earlier.decision != decision:
            raise Conflict(f"proposal_id: it has already been {earlier.decision}.")
        return
    if Proposal.objects.filter(_is_settled(), pk=proposal.pk).exists():
        raise Conflict("proposal_id: one of its facts has since been reinstated or replaced.")
    if decision == Verdict.Decision.REVERSED and proposal.cause != Proposal.Cause.CONFLICT:
        raise Invalid("decision: only a conflict can be reversed; reject this one instead.")
    concerned = [proposal.fact, *([proposal.candidate.fact] if proposal.candidate else [])]
    if any(actor.trust < fact.episode.source.trust for fact in concerned):
        raise Forbidden(
            "proposal_id: it concerns a fact that is more trusted than this caller.",
            guidance="A signed-in person has to decide it.",
        )
    judged = {"decision": decision, "trust": actor.trust, "author": actor.author}
    write.add([Verdict(proposal=each, **judged) for each in _about_the_same_facts(proposal)])
    if proposal.candidate:
        recompute_versions(write, [fact.pk for fact in concerned])
    elif decision == Verdict.Decision.ACCEPTED:
        facts.invalidate(
            write, [proposal.fact], reason=proposal.reason, t_invalid=proposal.t_invalid
        )


def _is_settled() -> Exists:
    """A condition on a proposal: a caller has given their word on its two facts."""
    target, candidate = OuterRef("fact"), OuterRef("candidate__fact")
    either_way = Q(earlier=target, later=candidate) | Q(earlier=candidate, later=target)
    return Exists(settled().filter(either_way))


def _about_the_same_facts(proposal: Proposal) -> list[Proposal]:
    if proposal.candidate is None:
        return [proposal]
    undecided = proposal.fact.proposals.filter(verdicts=None)
    return list(undecided.filter(candidate__fact=proposal.candidate.fact))


def _readable(reader: Principal) -> QuerySet[Proposal]:
    """Checks the target's source only: claims in one slot have the same project and tags."""
    return Proposal.objects.filter(reader.readable("fact__episode__source"))
