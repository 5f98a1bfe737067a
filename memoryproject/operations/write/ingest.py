"""`ingest`, and the arguments that every way of storing text shares."""

from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from accounts.principal import Principal
from memory.sources.drafts import Draft
from memoryproject.operations.framework.arguments import Arguments, Label, Many, Moment, Text
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import Reply, iso, reply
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
    t_ingested: Text | None = Field(None, description="Ignored: the server records this itself.")

    def draft(self, actor: Principal, content: str) -> Draft:
        return Draft(
            content=content,
            source_type=self.source_type,
            source_id=self.source_id or "",
            project=self.project or actor.default_project,
            thread=self.thread or "",
            speaker=self.speaker or "",
            tags=self.policy_tags,
            t_ref=self.t_ref,
            claims=[claim.as_json() for claim in self.claims],
        )

    @property
    def warnings(self) -> list[str]:
        ignored = "t_ingested is ignored: the server records when it learns. Backdate with t_ref."
        return [ignored] if self.t_ingested else []


class IngestArguments(EpisodeArguments):
    content: Text = Field(description="The text to remember. A path or URL in it is never opened.")


@operation(writes=True)
def ingest(actor: Principal, arguments: IngestArguments) -> Reply[str]:
    """Remember a note, a chat turn or a document, and get its episode id.

    It can be recalled at once, and sending it again stores nothing twice. Secrets are redacted.
    """
    stored = store_draft(actor, arguments.draft(actor, arguments.content))
    return reply(stored.episode.public_id, warnings=arguments.warnings)
