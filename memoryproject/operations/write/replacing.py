"""Storing content together with its author's word on which facts it replaces."""

from collections.abc import Sequence
from dataclasses import dataclass

from accounts.errors import Invalid
from accounts.principal import Principal
from accounts.scope import tenant_scope
from memory.clock import Write, writing
from memory.judgements import corrections
from memory.models import Episode, Fact
from memory.sources.drafts import Draft
from memoryproject.operations.write.repeats import Repeats
from memoryproject.operations.write.storing import store_drafts
from memoryproject.operations.write.targets import facts_of, require_same_place
from retrieval.index.terms import terms_of

MAX_SUCCESSORS = 200  # of the new sentences, among which each fact's successor is looked for


@dataclass(frozen=True)
class Replacement:
    episode: Episode
    ended: list[Fact]
    standing: list[Fact]  # These are more trusted than the caller.


def store_replacement(actor: Principal, draft: Draft, named: Sequence[Fact]) -> Replacement:
    """In one transaction. Content that is already stored is only linked."""
    require_same_place(named, draft.project, draft.tags, "replaces")
    in_doubt = Repeats(actor).doubts([draft])
    with tenant_scope(actor.tenant_id):
        (stored,) = store_drafts(actor, [draft], repeats_are_news=in_doubt)
        with writing(actor) as write:
            said = facts_of(stored.episode)
            # Under the clock, so that none is erased meanwhile. A revision may carry some over.
            left = Fact.objects.filter(pk__in=[fact.pk for fact in named])
            kept = set(
                left.exclude(occurrences__episode=stored.episode).values_list("pk", flat=True)
            )
            outdated = [fact for fact in named if fact.pk in kept]
            if not (said and outdated):
                raise Invalid(
                    "replaces: the content says nothing in place of these.",
                    guidance="Name the earlier facts, and not the content's own.",
                )
            standing = link(write, outdated, said)
    ended = [fact for fact in outdated if fact not in standing]
    return Replacement(stored.episode, ended, standing)


def link(write: Write, outdated: Sequence[Fact], said: Sequence[Fact]) -> list[Fact]:
    """Ends each with the new sentence that shares most of its words. Returns those that stand."""
    terms = {fact: set(terms_of(fact.text)) for fact in said[:MAX_SUCCESSORS]}

    def successor(fact: Fact) -> Fact:
        own = set(terms_of(fact.text))
        return max(terms, key=lambda new: (len(own & terms[new]), len(terms[new])))

    return corrections.replace(write, {fact: successor(fact) for fact in outdated})
