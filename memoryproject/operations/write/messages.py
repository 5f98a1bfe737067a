"""Several turns of one conversation, given in one call."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from accounts.principal import Principal
from memory import ids
from memory.sources.drafts import Draft
from memory.sources.episodes import Stored
from memory.speakers import speaks_as_author
from memoryproject.operations.framework.arguments import Arguments, Label, Moment, Text
from memoryproject.operations.write.repeats import Repeats
from memoryproject.operations.write.storing import store_drafts

MAX_MESSAGES = 1000
# The roles of an application's own prompts. These often quote what was recalled, and a stored copy
# would outlive its correction or erasure.
INSTRUCTIONS = ("system", "developer")


class Message(Arguments):
    role: Label
    content: Text
    t_ref: Moment | None = None


def turns_of(actor: Principal, messages: Sequence[Message], shared: Draft) -> list[Draft]:
    """`shared` has what the turns have in common, such as their project.

    Applications send a conversation again each time that it has grown. So its first turn names a
    thread that has no name, and what precedes the user's last turn is never news a second time.
    """
    first = messages[0]
    thread = shared.thread or ids.public_id(actor.id_key, "thread", first.role, first.content)
    spoken = [at for at, message in enumerate(messages) if speaks_as_author(message.role)]
    last_spoken = max(spoken, default=len(messages) - 1)
    said: Counter[tuple[str, str]] = Counter()
    turns = []
    for at, message in enumerate(messages):
        wording = message.role, message.content
        again = ids.public_id(actor.id_key, "turn", wording, said[wording]) if said[wording] else ""
        said[wording] += 1
        turn = replace(
            shared,
            content=message.content,
            speaker=message.role,
            thread=thread,
            source_id=again,
            t_ref=message.t_ref or (shared.t_ref and shared.t_ref + timedelta(microseconds=at)),
            once=at < last_spoken,
        )
        turns.append(turn)
    return turns


def store_turns(actor: Principal, turns: Sequence[Draft]) -> list[Stored]:
    """In one transaction, once whatever may have ended a repeated turn has been read."""
    return store_drafts(actor, turns, repeats_are_news=Repeats(actor).doubts(turns))
