"""What an operation asks for before it changes much at once."""

from typing import Self

from pydantic import Field, model_validator

from memoryproject.operations.framework.arguments import Arguments


class Consent(Arguments):
    confirmed: bool = Field(False, description="Do it. Either this or dry_run is required.")
    dry_run: bool = Field(False, description="Only say what would be done, even if confirmed.")

    @model_validator(mode="after")
    def _is_given(self) -> Self:
        if not (self.confirmed or self.dry_run):
            raise ValueError("confirmed: is required, unless you ask for a dry_run")
        return self
