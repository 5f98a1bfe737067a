"""`ingest`, and the arguments that every way of storing text shares."""

from typing import Annotated, Any, NotRequired, Self

from pydantic import Field, field_validator, model_validator

from accounts.principal import Principal
from memory.sources.drafts import Draft
from memoryproject.operations.framework.arguments import (
    Arguments,
    Label,
    Many,
    Metadata,
    Moment,
    Text,
)
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import Envelope, iso
from memoryproject.operations.write.messages import MAX_MESSAGES, Message, store_turns, turns_of
from memoryproject.operations.write.storing import store_draft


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

    @model_validator(mode="after")
    def _one_or_the_other(self) -> Self:
        if not (self.content or self.messages):
            raise ValueError("content: is required, unless you give messages")
        for name in ("content", "source_id", "speaker", "claims"):
            if self.messages and getattr(self, name):
                raise ValueError(f"{name}: is about one text, and does not go with messages")
        return self

    def turns(self, actor: Principal) -> list[Draft]:
        shared = self.draft(actor, self.messages[0].content)
        if "source_type" not in self.model_fields_set:
            shared.source_type = "chat"
        return turns_of(actor, self.messages, shared)


class Ingested(Envelope):
    result: str
    episode_ids: NotRequired[list[str]]


@operation(writes=True)
def ingest(actor: Principal, arguments: ContentOrMessages) -> Ingested:
    """Remember a note, a chat turn or a document, and get its episode id.

    It can be recalled at once, and sending it again stores nothing twice. Secrets are redacted.
    """
    if arguments.content:
        stored = [store_draft(actor, arguments.draft(actor, arguments.content))]
    else:
        stored = store_turns(actor, arguments.turns(actor))
    ingested: Ingested = {"status": "success", "result": stored[-1].episode.public_id}
    if arguments.messages:
        ingested["episode_ids"] = [each.episode.public_id for each in stored]
    if arguments.warnings:
        ingested["warnings"] = arguments.warnings
    return ingested
