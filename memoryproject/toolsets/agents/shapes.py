"""The arguments and the list that these operations share."""

import json
from typing import Annotated, Any, Generic, TypeVar

from pydantic import BeforeValidator, Field
from typing_extensions import TypedDict

from memory.redaction import redact_json
from memoryproject.operations.framework.arguments import Arguments, Label, parse_json

LARGEST_OBJECT = 64 * 1024
Item = TypeVar("Item")


def _as_object(value: Any) -> Any:
    if isinstance(value, str):
        value = parse_json(value, "an object argument")
    if len(json.dumps(value, allow_nan=False)) > LARGEST_OBJECT:
        raise ValueError(f"is larger than the limit of {LARGEST_OBJECT // 1024} KiB")
    return redact_json(value)


JsonObject = Annotated[dict[str, Any], BeforeValidator(_as_object)]


class TenantArguments(Arguments):
    tenant_id: Label | None = Field(None, description="Its id or slug; by default this server's.")


class LimitedArguments(TenantArguments):
    limit: int = Field(100, ge=1, le=500, description="The most to list.")


class Listing(TypedDict, Generic[Item]):
    count: int
    items: list[Item]


def listing(items: list[Item]) -> Listing[Item]:
    return {"count": len(items), "items": items}
