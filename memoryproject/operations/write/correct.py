"""Putting a fact right: it is invalidated, and the right words are stored, in one transaction."""

from typing import Annotated

from pydantic import Field

from accounts.errors import Forbidden, Invalid
from accounts.principal import Principal
from memory import facts
from memory.clock import writing
from memory.erasure.extent import CORRECTION
from memory.models import Fact
from memory.sources.drafts import Draft
from memoryproject.operations.framework.arguments import Arguments, Moment, Text, id_of
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import Reply, reply
from memoryproject.operations.write.storing import store_drafts


class CorrectArguments(Arguments):
    fact_id: Annotated[str, id_of("fact")] = Field(description="The fact to put right.")
    content: Text = Field(max_length=4000, description="What it should say.")
    since: Moment | None = Field(
        None, description="When things changed. Without this, the fact was never true."
    )


@operation(writes=True, destructive=True)
def correct(actor: Principal, arguments: CorrectArguments) -> Reply[str]:
    """Replace a fact with better words, and get their episode id. The old ones stay in history."""
    with writing(actor) as write:
        fact = facts.find_fact(actor, arguments.fact_id, "fact_id")
        if arguments.content.split() == fact.text.split():
            raise Invalid("content: is what the fact already says.")
        ended = arguments.since or fact.versions.get(known_to=None).valid_from
        if not facts.invalidate(write, fact, reason="Corrected.", t_invalid=ended):
            raise Forbidden("fact_id: the fact is more trusted than this caller.")
        (stored,) = store_drafts(actor, [_draft(fact, arguments)])
    return reply(stored.episode.public_id)


def _draft(fact: Fact, arguments: CorrectArguments) -> Draft:
    """The same speaker, headings, project and tags, so that its claims land in the same slots."""
    titles = fact.heading.split(" > ") if fact.heading else []
    headings = [f"{'#' * min(level, 6)} {title}\n\n" for level, title in enumerate(titles, 1)]
    return Draft(
        content="".join(headings) + arguments.content,
        source_type=CORRECTION,
        source_id=fact.public_id,
        project=fact.episode.source.project,
        speaker=fact.episode.speaker,
        tags=fact.episode.source.tags,
        metadata=fact.episode.metadata,
        t_ref=arguments.since or fact.episode.t_ref,
    )
