"""`ingest`, and the arguments that every way of storing text shares."""

from typing import Annotated, Any, NotRequired, Self

from pydantic import Field, field_validator, model_validator

from accounts.principal import Principal
from accounts.scope import tenant_scope
from memory.sources.drafts import Draft
from memoryproject.operations.framework.arguments import (
    Arguments,
    Label,
    Many,
    Metadata,
    Moment,
    Text,
    id_of,
)
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import Envelope, iso
from memoryproject.operations.write.messages import (
    INSTRUCTIONS,
    MAX_MESSAGES,
    Message,
    store_turns,
    turns_of,
)
from memoryproject.operations.write.replacing import store_replacement
from memoryproject.operations.write.similar import Quote, may_replace, quotes
from memoryproject.operations.write.storing import store_draft
from memoryproject.operations.write.targets import MAX_LISTED, facts_named

GUIDANCE = {
    "similar": "Stored. If this makes any of `similar` out of date, repeat the call with "
    "replaces=[those fact_ids]. If all still hold, do nothing.",
    "trust": "Stored, but a more trusted caller stands by {}. Only a person can end that.",
}


class StatedClaim(Arguments):
    subject: Label = Field(description="Who or what it is about.")
    predicate: Label = Field(description="The attribute or relation, such as `employer`.")
    value: Label
    exclusive: bool | None = Field(None, description="Whether a new value replaces the old one.")
    valid_from: Moment | None = Field(None, description="When it began; by default `t_ref`.")
    valid_to: Moment | None = Field(None, description="When it ends.")

    @field_validator("value", mode="before")
    @classmethod
    def _yes_or_no(cls, value: Any) -> Any:
        return str(value).lower() if isinstance(value, bool) else value

    @field_validator("valid_to", mode="before")
    @classmethod
    def _never(cls, value: Any) -> Any:
        """Databases often write the year 9999 for no end."""
        return None if str(value).startswith("9999-") else value

    @model_validator(mode="after")
    def _runs_forwards(self) -> Self:
        if self.valid_from and self.valid_to and self.valid_to <= self.valid_from:
            raise ValueError("valid_to must be later than valid_from")
        return self

    def as_json(self) -> dict[str, Any]:
        times = {
            name: iso(at) for name in ("valid_from", "valid_to") if (at := getattr(self, name))
        }
        return self.model_dump(exclude_none=True) | times


class EpisodeArguments(Arguments):
    """What can be said about content when it is stored."""

    source_type: Label = Field("note", description="Such as note, chat, email or document.")
    source_id: Label | None = Field(
        None, description="Your id for the source. Changed content becomes its next revision."
    )
    t_ref: Moment | None = Field(
        None, description="When it was said or written, in ISO 8601; by default now."
    )
    project: Label | None = Field(None, description="The project that it belongs to.")
    thread: Label | None = Field(None, description="The conversation that it is a turn of.")
    speaker: Label | None = Field(None, description="Who said it: a name, user or assistant.")
    policy_tags: Annotated[Many[Label], Field(max_length=32)] = Field(
        [], description="Only a key that is allowed all of these tags can read it."
    )
    claims: Annotated[Many[StatedClaim], Field(max_length=100)] = Field(
        [], description="What the content states, if you want to spell it out."
    )
    metadata: Metadata = Field(default_factory=dict, description="Your own pairs, to filter by.")
    t_ingested: Text | None = Field(None, description="Ignored: the server records this itself.")

    def draft(self, actor: Principal, content: str) -> Draft:
        return Draft(
            content=content,
            source_type=self.source_type,
            source_id=self.source_id or "",
            project=actor.project_for(self.project, self.policy_tags),
            thread=self.thread or "",
            speaker=self.speaker or "",
            tags=self.policy_tags,
            t_ref=self.t_ref,
            claims=[claim.as_json() for claim in self.claims],
            metadata=self.metadata,
        )

    @property
    def warnings(self) -> list[str]:
        ignored = "t_ingested is ignored: the server records when it learns. Backdate with t_ref."
        return [ignored] if self.t_ingested else []


class IngestArguments(EpisodeArguments):
    content: Text = Field(description="The text to remember. A path or URL in it is never opened.")


class ContentOrMessages(EpisodeArguments):
    content: Text | None = Field(
        None, description="The text to remember. A path or URL in it is never opened."
    )
    messages: Annotated[Many[Message], Field(max_length=MAX_MESSAGES)] = Field(
        [], description="Chat turns, in place of content."
    )
    replaces: Annotated[Many[Annotated[str, id_of("fact", "episode")]], Field(max_length=100)] = (
        Field([], description="Facts or episodes that the content ends, at its `t_ref`.")
    )

    @model_validator(mode="after")
    def _one_or_the_other(self) -> Self:
        if not (self.content or self.messages):
            raise ValueError("content: is required, unless you give messages")
        if self.messages and not self.said:
            raise ValueError("messages: has only system or developer prompts, which are not stored")
        for name in ("content", "source_id", "speaker", "claims", "replaces"):
            if self.messages and getattr(self, name):
                raise ValueError(f"{name}: is about one text, and does not go with messages")
        return self

    @property
    def said(self) -> list[Message]:
        return [message for message in self.messages if message.role not in INSTRUCTIONS]

    @property
    def warnings(self) -> list[str]:
        left_out = "System and developer messages are not memories, and were left out."
        return super().warnings + [left_out] * (len(self.said) < len(self.messages))

    def turns(self, actor: Principal) -> list[Draft]:
        shared = self.draft(actor, self.said[0].content)
        if "source_type" not in self.model_fields_set:
            shared.source_type = "chat"
        return turns_of(actor, self.said, shared)


class Ingested(Envelope):
    result: str
    episode_ids: NotRequired[list[str]]
    similar: NotRequired[list[Quote]]
    replaced: NotRequired[list[Quote]]


@operation(writes=True)
def ingest(actor: Principal, arguments: ContentOrMessages) -> Ingested:
    """Remember a note, a chat turn or a document, and get its episode id.

    It can be recalled at once, and sending it again stores nothing twice. Secrets are redacted.
    """
    if not arguments.content:
        ingested = _of_messages(actor, arguments)
    elif arguments.replaces:
        ingested = _of_replacement(actor, arguments, arguments.draft(actor, arguments.content))
    else:
        ingested = _of_content(actor, arguments.draft(actor, arguments.content))
    if arguments.warnings:
        ingested["warnings"] = arguments.warnings
    return ingested


def _of_messages(actor: Principal, arguments: ContentOrMessages) -> Ingested:
    episode_ids = [each.episode.public_id for each in store_turns(actor, arguments.turns(actor))]
    return {"status": "success", "result": episode_ids[-1], "episode_ids": episode_ids}


def _of_content(actor: Principal, draft: Draft) -> Ingested:
    episode = store_draft(actor, draft).episode
    ingested: Ingested = {"status": "success", "result": episode.public_id}
    if similar := may_replace(actor, draft, episode):
        ingested["similar"], ingested["guidance"] = similar, GUIDANCE["similar"]
    return ingested


def _of_replacement(actor: Principal, arguments: ContentOrMessages, draft: Draft) -> Ingested:
    """Unless it is told otherwise, the content goes where the facts that it replaces are."""
    with tenant_scope(actor.tenant_id):
        named = facts_named(actor, arguments.replaces, "replaces")
    if named:
        source = named[0].episode.source
        draft.project = draft.project if arguments.project else source.project
        draft.tags = draft.tags or source.tags
    done = store_replacement(actor, draft, named)
    ingested: Ingested = {
        "status": "partial" if done.standing else "success",
        "result": done.episode.public_id,
        "replaced": quotes(done.ended[:MAX_LISTED]),
    }
    if standing := ", ".join(fact.public_id for fact in done.standing[:MAX_LISTED]):
        ingested["guidance"] = GUIDANCE["trust"].format(standing)
    return ingested
