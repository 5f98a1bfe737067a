"""`add`, `update` and `batch_update`."""

from dataclasses import replace
from typing import Annotated, Any, Literal, NotRequired, Self

from django.db.models import Count
from pydantic import BeforeValidator, Field, model_validator
from typing_extensions import TypedDict

from accounts.end_users import acting_for
from accounts.errors import Conflict, Invalid
from accounts.principal import Principal, Trust
from accounts.scope import tenant_scope
from memory import facts, ids
from memory.clock import writing
from memory.models import Episode, Fact, Source
from memory.sources.drafts import Draft
from memory.sources.episodes import source_key
from memoryproject.operations.framework.arguments import (
    Arguments,
    Label,
    Many,
    Metadata,
    Moment,
    Text,
)
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.write import messages
from memoryproject.operations.write.replacing import link
from memoryproject.operations.write.storing import store_drafts
from memoryproject.operations.write.targets import facts_of
from memoryproject.toolsets.mem0.filters import LABELS, Whose, matches
from memoryproject.toolsets.mem0.reading import Call, OneMemory, Timestamp
from memoryproject.toolsets.mem0.records import Memory, id_of, locate, memory_of

MAX_BATCH = 1000
NOT_MEMORIES = (*messages.INSTRUCTIONS, "tool", "function")
LEFT_OUT = "System, developer and tool messages, and those with no text, were left out."


def _text_or_none(content: Any) -> Any:
    if isinstance(content, list):
        texts = [part.get("text") if isinstance(part, dict) else part for part in content]
        if not all(isinstance(text, str) for text in texts):
            raise ValueError("has a part that is not text, such as an image")
        content = "\n".join(map(str, texts))
    return None if isinstance(content, str) and not content.strip() else content


class Message(Arguments):
    """As chat APIs have it, since programs pass on their conversation as it is."""

    role: Label
    content: Annotated[Text | None, BeforeValidator(_text_or_none)] = None
    name: Label | None = None
    t_ref: Moment | None = None
    tool_calls: Any = None
    tool_call_id: Any = None
    function_call: Any = None
    annotations: Any = None
    refusal: Any = None
    audio: Any = None

    @property
    def is_memory(self) -> bool:
        return self.role not in NOT_MEMORIES and self.content is not None


class AddArguments(Call, Whose):
    messages: Annotated[Many[Message], Field(min_length=1, max_length=messages.MAX_MESSAGES)]
    metadata: Metadata = Field(default_factory=dict)
    timestamp: Timestamp | None = None
    # Either way the text is kept as it was said, and its claims are read without an LLM.
    infer: bool = True
    async_mode: bool = True


class UpdateArguments(OneMemory):
    text: Text | None = None
    metadata: Metadata | None = None
    timestamp: Timestamp | None = None

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if self.text is None and self.metadata is None and self.timestamp is None:
            raise ValueError("text, metadata, timestamp: give at least one of them")
        return self


class Updates(Arguments):
    memories: Annotated[list[UpdateArguments], Field(max_length=MAX_BATCH)]


class Outcome(TypedDict):
    id: str
    memory: str
    event: Literal["ADD", "NONE"]


class Added(TypedDict):
    status: str
    results: list[Outcome]
    warnings: NotRequired[list[str]]


class Done(TypedDict):
    message: str


@operation(writes=True, per_user=False)
def add(caller: Principal, arguments: AddArguments) -> Added:
    """Store each message as a memory, in one transaction."""
    match matches(caller, arguments.filters):
        case [only] if not only.created_at:
            actor = acting_for(caller, only.user_id, create=True)
        case _:
            raise Invalid("filters: must say whose memory this is, with no alternatives or dates.")
    said = [
        messages.Message.read(
            {"role": each.name or each.role, "content": each.content, "t_ref": each.t_ref},
            caller.zone,
        )
        for each in arguments.messages
        if each.is_memory
    ]
    added: Added = {"status": "SUCCEEDED", "results": []}
    if len(said) < len(arguments.messages):
        added["warnings"] = [LEFT_OUT]
    if not said:
        return added
    shared = Draft(
        content=said[0].content,
        source_type="chat",
        # These calls cannot name a project, so a key that has only one uses that.
        project=min(actor.projects) if actor.projects and len(actor.projects) == 1 else "",
        thread=only.run_id or "",
        metadata=arguments.metadata | only.pairs,
        t_ref=arguments.timestamp,
    )
    turns = _named(actor, messages.turns_of(actor, said, shared))
    for turn, stored in zip(turns, messages.store_turns(actor, turns), strict=True):
        added["results"].append(
            {
                "id": id_of(actor, source_key(actor, turn)),
                "memory": turn.content,
                "event": "ADD" if stored.is_new else "NONE",
            }
        )
    return added


def _named(actor: Principal, turns: list[Draft]) -> list[Draft]:
    """Only a named source can be revised. One that has been is no longer this text's source."""
    unnamed = turns
    while unnamed:
        for turn in unnamed:
            said = turn.source_id, turn.speaker, turn.content, turn.metadata, turn.t_ref
            turn.source_id = ids.public_id(actor.id_key, "memory", said)
        by_key = {source_key(actor, turn): turn for turn in unnamed}
        sources = Source.objects.filter(tenant_id=actor.tenant_id, key__in=by_key)
        counted = sources.values_list("key").alias(texts=Count("episodes__digest", distinct=True))
        with tenant_scope(actor.tenant_id):
            unnamed = [by_key[key] for (key,) in counted.filter(texts__gt=1)]
    return turns


@operation(writes=True, per_user=False)
def update(caller: Principal, arguments: UpdateArguments) -> Memory:
    """Store a memory's next revision. What it no longer says is replaced, and leaves recall."""
    actor, latest = locate(caller, arguments.memory_id)
    _revise(actor, _revision(actor, latest, arguments))
    return memory_of(*locate(caller, arguments.memory_id))


@operation(writes=True, per_user=False)
def batch_update(caller: Principal, arguments: Updates) -> Done:
    """Update several memories, once all have been found and checked."""
    found = [(*locate(caller, each.memory_id), each) for each in arguments.memories]
    for actor, draft in [(actor, _revision(actor, latest, each)) for actor, latest, each in found]:
        _revise(actor, draft)
    return {"message": f"Updated {len(found)} memories."}


def _revision(actor: Principal, latest: Episode, arguments: UpdateArguments) -> Draft:
    source, content = latest.source, arguments.text or latest.content
    labels = {name: value for name, value in latest.metadata.items() if name in LABELS}
    draft = Draft(
        content=content,
        source_type=source.type,
        source_id=source.name,
        project=source.project,
        thread=source.thread,
        speaker=latest.speaker,
        tags=source.tags,
        trust_at_most=Trust(source.trust),
        metadata=latest.metadata if arguments.metadata is None else arguments.metadata | labels,
        t_ref=arguments.timestamp,
    )
    if latest.is_file or not source.name or source_key(actor, draft) != source.key:
        raise Conflict(
            f"memory_id: {arguments.memory_id} was not stored by `add`, and cannot be updated.",
            guidance="Delete it, and add the new text.",
        )
    # New labels on the same words do not say them again, which would undo a later change.
    is_relabelled = draft.content == latest.content and not arguments.timestamp
    return replace(draft, t_ref=latest.t_ref) if is_relabelled else draft


def _revise(actor: Principal, draft: Draft) -> None:
    with tenant_scope(actor.tenant_id):
        (stored,) = store_drafts(actor, [draft])
        earlier = Fact.objects.filter(
            episode__source=stored.episode.source_id,
            versions__known_to=None,
            versions__retracted_at=None,
        )
        with writing(actor) as write:
            dropped = earlier.exclude(occurrences__episode=stored.episode)
            gone = list(dropped.select_related("episode__source"))
            if said := facts_of(stored.episode):
                link(write, [fact for fact in gone if fact.text not in draft.content], said)
            facts.invalidate(write, gone, reason="Updated.", t_invalid=None)
