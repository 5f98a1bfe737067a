"""The fields of a payload that make an episode the value of a key, and not just an event."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from accounts.errors import Invalid
from memory.models import Observation
from memoryproject.operations.framework.arguments import Label, Text

Projection = Observation.Projection
Share = Annotated[float, Field(ge=0, le=1)]
PREFIXES = {Projection.SNAPSHOT: "snapshot_", Projection.MERGE: "fact_"}


class Terms(BaseModel):
    """What follows `snapshot_` or `fact_`."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    key: Label | None = None
    content: Text | None = None
    summary: Text | None = None
    kind: Label | None = None
    status: Label = "active"
    importance: Share | None = None
    confidence: Share = 1.0
    attributes: dict[str, Any] = {}


@dataclass(frozen=True)
class Convention:
    projection: Projection
    terms: Terms

    def value_of(self, content: str) -> str:
        """Equal for texts that differ only in case, spacing or a last full stop."""
        return " ".join((self.terms.content or content).casefold().split()).rstrip(".")


def convention_of(payload: dict[str, Any]) -> Convention:
    given = {name: value for name, value in payload.items() if value not in (None, "")}
    if "snapshot_key" in given:
        projection = Projection.SNAPSHOT
    elif "fact_key" in given or given.get("fact_merge") in (True, "true"):
        projection = Projection.MERGE
    else:
        return Convention(Projection.DIGEST, Terms())
    prefix = PREFIXES[projection]
    own = {name.removeprefix(prefix): given[name] for name in given if name.startswith(prefix)}
    try:
        return Convention(projection, Terms.model_validate(own))
    except ValidationError as error:
        fault = error.errors()[0]
        raise Invalid(f"payload.{prefix}{fault['loc'][0]}: {fault['msg']}.") from None
