"""The arguments that narrow a recall or a listing."""

from dataclasses import replace
from typing import Literal, Self

from pydantic import Field, model_validator

from memoryproject.operations.framework.arguments import Arguments, Label, Many, Metadata, Moment
from retrieval.filters import Filters

FactTypeName = Literal["note", "decision", "metric", "promise", "experience"]


class FilterArguments(Arguments):
    project: Label | None = Field(None, description="Only this project; * for all.")
    thread: Label | None = Field(None, description="Only this conversation.")
    metadata: Metadata = Field(
        default_factory=dict, description="Only what has all of these pairs."
    )
    fact_types: Many[FactTypeName] = Field([], description="Only facts of these types.")
    valid_at: Moment | None = Field(None, description="Only what was true at this time.")
    known_at: Moment | None = Field(None, description="Only what was known at this time.")
    as_of: Moment | None = Field(None, description="Sets both valid_at and known_at.")
    window_start: Moment | None = Field(None, description="Only facts that began at or after this.")
    window_end: Moment | None = Field(None, description="Only facts that began before this.")

    @model_validator(mode="after")
    def _window_runs_forwards(self) -> Self:
        if self.window_start and self.window_end and self.window_end <= self.window_start:
            raise ValueError("window_end: must be later than window_start")
        return self

    def applied_to(self, present: Filters) -> Filters:
        """All but `project`, which takes a query: see `retrieval.projects`."""
        return replace(
            present,
            known_at=min(self.known_at or self.as_of or present.known_at, present.known_at),
            valid_at=self.valid_at or self.as_of,
            thread=self.thread or "",
            metadata=tuple(self.metadata.items()),
            fact_types=tuple(self.fact_types),
            window_start=self.window_start,
            window_end=self.window_end,
        )
