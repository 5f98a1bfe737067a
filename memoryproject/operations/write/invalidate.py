"""`invalidate`: ends a fact or a whole episode, proposes that to a person, or erases it."""

from collections.abc import Sequence
from typing import Annotated, NotRequired, Self

from django.db.models import Q
from pydantic import Field, model_validator

from accounts.principal import Principal
from accounts.scope import tenant_scope
from memory import facts, ids
from memory.clock import Write, writing
from memory.models import Fact
from memoryproject.operations.erasure.erase import EraseArguments, Erased, erase, facts_reached
from memoryproject.operations.framework.arguments import Arguments, Moment, Text, id_of
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import Envelope
from memoryproject.operations.write.similar import Quote, near_copies, quotes
from memoryproject.operations.write.targets import MAX_LISTED, facts_named
from retrieval.models import Passage

GUIDANCE = {
    "proposed": "The fact is more trusted than this caller, so it stands until a person agrees.",
    "beside": "`still_standing` was said with it, and is still recalled. If that should go too, "
    "invalidate the whole message: fact_id={episode}.",
    "preview": "Nothing has been erased. Erasing cannot be undone: show the user `would_erase`, "
    "and if they agree, repeat this call with confirmed=true.",
    "copies": "`near_copies` say much the same and are left. Any that should go too needs a call "
    "of its own.",
}


class InvalidateArguments(Arguments):
    fact_id: Annotated[str, id_of("fact", "episode")] = Field(
        description="The fact that has ended, or an episode for all of its facts."
    )
    reason: Text | None = Field(
        None, max_length=2000, description="Why; kept in the history. Required, unless you erase."
    )
    t_invalid: Moment | None = Field(
        None,
        description="When it stopped being true; by default now. "
        "At or before its start, this means that it was never true.",
    )
    erase: bool = Field(False, description="Preview removing the text for good, as `erase` does.")
    confirmed: bool = Field(False, description="With erase: do it.")

    @model_validator(mode="after")
    def _ends_or_erases(self) -> Self:
        if not (self.reason or self.erase):
            raise ValueError("reason: is required")
        if self.erase and self.t_invalid:
            raise ValueError("t_invalid: does not go with erase, which leaves no history")
        return self


class Invalidated(Envelope):
    result: str  # invalidated, proposed, preview or erased
    ended: NotRequired[list[Quote]]
    still_standing: NotRequired[list[Quote]]
    would_erase: NotRequired[list[Quote]]
    omitted: NotRequired[int]  # from `ended` or `would_erase`
    counts: NotRequired[Erased]
    near_copies: NotRequired[list[Quote]]


@operation(writes=True, destructive=True)
def invalidate(actor: Principal, arguments: InvalidateArguments) -> Invalidated:
    """Mark a fact, or a whole episode, as no longer true or as never true.

    It leaves ordinary recall, but stays in history for `valid_at`, `known_at` and `explain`.
    With `erase` and `confirmed`, it leaves history too.
    """
    if arguments.erase:
        return _erase(actor, arguments)
    with writing(actor) as write:
        named = facts_named(actor, [arguments.fact_id], "fact_id")
        reason, t_invalid = arguments.reason or "", arguments.t_invalid
        if not facts.invalidate(write, named, reason=reason, t_invalid=t_invalid):
            return {"status": "partial", "result": "proposed", "guidance": GUIDANCE["proposed"]}
        answer: Invalidated = {
            "status": "success",
            "result": "invalidated",
            "ended": quotes(named[:MAX_LISTED]),
        }
        if ids.kind_of(arguments.fact_id) == "fact" and (beside := _beside(write, named[0])):
            answer["still_standing"] = quotes(beside)
            answer["guidance"] = GUIDANCE["beside"].format(episode=named[0].episode.public_id)
    if not t_invalid and (echoes := _echoes(actor, named, answer.get("still_standing", []))):
        answer["near_copies"] = echoes
        answer["guidance"] = f"{answer.get('guidance', '')} {GUIDANCE['copies']}".lstrip()
    if arguments.confirmed:
        answer["warnings"] = ["confirmed: ignored without erase, so the text stays in history."]
    return _with_omitted(answer, named)


def _beside(write: Write, fact: Fact) -> list[Fact]:
    """The sentences of its passage that a recall goes on showing as true."""
    passages = Passage.objects.filter(episode=fact.episode_id, fact_ids__contains=[fact.pk])
    near = {pk for pks in passages.values_list("fact_ids", flat=True) for pk in pks} - {fact.pk}
    holds = Q(versions__valid_to=None) | Q(versions__valid_to__gt=write.stamp)
    standing = Fact.objects.filter(holds, pk__in=near, versions__known_to=None)
    return list(standing.order_by("pk")[:MAX_LISTED])


def _echoes(actor: Principal, forgotten: Sequence[Fact], listed: list[Quote]) -> list[Quote]:
    """A reply often repeats what it answers, and would bring the forgotten thing back."""
    copies = near_copies(actor, forgotten, with_invalidated=False)
    return [copy for copy in copies if copy not in listed]


def _erase(actor: Principal, arguments: InvalidateArguments) -> Invalidated:
    is_preview = not arguments.confirmed
    target = {f"{ids.kind_of(arguments.fact_id)}_id": arguments.fact_id}
    asked = EraseArguments.read(target | {"confirmed": True, "dry_run": is_preview}, actor.zone)
    with tenant_scope(actor.tenant_id):
        reached = facts_reached(actor, asked)
    copies = near_copies(actor, reached, with_invalidated=True)
    erased = erase.run(actor, asked)
    answer: Invalidated = {
        "status": "success",
        "result": "preview" if is_preview else "erased",
        "counts": erased["result"],
        "near_copies": copies,
    }
    if advice := [GUIDANCE["preview"]] * is_preview + [GUIDANCE["copies"]] * bool(copies):
        answer["guidance"] = " ".join(advice)
    if "warnings" in erased:
        answer["warnings"] = erased["warnings"]
    if not is_preview:
        return answer
    answer["would_erase"] = quotes(reached[:MAX_LISTED])
    return _with_omitted(answer, reached)


def _with_omitted(answer: Invalidated, listed: Sequence[Fact]) -> Invalidated:
    if len(listed) > MAX_LISTED:
        answer["omitted"] = len(listed) - MAX_LISTED
    return answer
