"""Reads arguments as real clients send them, and refuses the rest by name."""

import difflib
import json
import math
import re
from collections.abc import Mapping
from datetime import UTC, datetime, tzinfo
from typing import Annotated, Any, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    ValidationInfo,
    WithJsonSchema,
    model_validator,
)
from pydantic_core import ErrorDetails

from accounts.errors import Failure, Invalid, TooLarge
from memory import ids
from memory.redaction import redact, redact_json, storable

DEEPEST_JSON = 64
METADATA_PAIRS, METADATA_CHARACTERS = 32, 2000
_JSON_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_BRACKET = re.compile(r"[\[\]{}]")


def parse_json(text: str | bytes, what: str) -> Any:
    try:
        text = text if isinstance(text, str) else text.decode("utf-8-sig")
        require_shallow(text, what)
        return json.loads(text)
    except ValueError as error:
        raise Invalid(f"{what}: is not JSON: {error}.") from error


def require_shallow(text: str, what: str) -> None:
    if text.count("[") + text.count("{") <= DEEPEST_JSON:
        return
    depth = 0
    for bracket in _BRACKET.finditer(_JSON_STRING.sub("", text)):
        depth += 1 if bracket[0] in "[{" else -1
        if depth > DEEPEST_JSON:
            raise TooLarge(f"{what}: is nested deeper than the limit of {DEEPEST_JSON}.")


def _as_text(value: Any) -> Any:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value)
    return storable(value) if isinstance(value, str) else value


def _not_blank(value: str) -> str:
    if not value.strip():
        raise ValueError("is blank")
    return value


def _as_label(value: Any) -> Any:
    """Labels are compared exactly, so one that cannot be stored is refused, not mended."""
    if isinstance(value, str) and storable(value) != value:
        raise ValueError("holds a NUL or a broken character")
    value = _as_text(value)
    return redact(value.strip()) if isinstance(value, str) else value


def _as_user_id(value: Any) -> Any:
    """Neither trimmed nor redacted, since either would make two people one."""
    if isinstance(value, str) and storable(value) != value:
        raise ValueError("holds a NUL or a broken character")
    return str(value) if type(value) is int else value


def _as_list(value: Any) -> Any:
    if isinstance(value, str):
        if value.lstrip().startswith(("[", "{")):
            value = parse_json(value, "a list argument")
        else:
            return [item.strip() for item in value.split(",") if item.strip()]
    return [value] if isinstance(value, dict) else value


def _as_metadata(value: Any) -> Any:
    pairs = parse_json(value, "metadata") if isinstance(value, str) else value
    if not isinstance(pairs, dict):
        raise ValueError('must be an object, such as {"topic": "travel"}')
    pairs = {name: item for name, item in pairs.items() if item is not None}
    for name, item in pairs.items():
        if not isinstance(item, str | int) and not (type(item) is float and math.isfinite(item)):
            raise ValueError(f"{redact(name)[:60]!r} must be a string, a number or a boolean")
    if (
        len(pairs) > METADATA_PAIRS
        or len(json.dumps(pairs, ensure_ascii=False)) > METADATA_CHARACTERS
    ):
        raise TooLarge(
            f"metadata: the limit is {METADATA_PAIRS} pairs and {METADATA_CHARACTERS:,} characters."
        )
    return redact_json(pairs)


def _as_moment(value: Any, info: ValidationInfo) -> datetime:
    try:
        if not isinstance(value, datetime):
            text = value.strip().upper()
            value = datetime.fromisoformat(text + "-01" * bool(re.fullmatch(r"\d{4}-\d\d", text)))
        zone = info.context["zone"] if info.context else UTC
        moment: datetime = (value if value.tzinfo else value.replace(tzinfo=zone)).astimezone(UTC)
    except (AttributeError, ValueError, OverflowError):
        raise ValueError(
            f"{redact(repr(value))[:60]} is not an ISO 8601 time, "
            "such as 2026-03-01 or 2026-03-01T09:30:00+01:00"
        ) from None
    if not 1 < moment.year < 9999:
        raise ValueError("must lie between the years 2 and 9998")
    return moment


def id_of(*kinds: str) -> AfterValidator:
    def check(value: str) -> str:
        if ids.kind_of(value.strip()) not in kinds:
            forms = " or ".join(f"`{kind}:`" for kind in kinds)
            raise ValueError(f"must be {forms} and 24 hex digits, as in an earlier reply")
        return value.strip()

    return AfterValidator(check)


Item = TypeVar("Item")
Many = Annotated[list[Item], BeforeValidator(_as_list)]
Text = Annotated[str, BeforeValidator(_as_text), AfterValidator(_not_blank)]
Label = Annotated[str, StringConstraints(min_length=1, max_length=500), BeforeValidator(_as_label)]
UserId = Annotated[
    str,
    StringConstraints(max_length=500),
    BeforeValidator(_as_user_id),
    AfterValidator(_not_blank),
    WithJsonSchema({"type": "string"}),
]
Metadata = Annotated[
    dict[str, Any], BeforeValidator(_as_metadata), WithJsonSchema({"type": "object"})
]
Moment = Annotated[
    datetime,
    BeforeValidator(_as_moment),
    # Not `format: date-time`, which would have clients refuse a bare date.
    WithJsonSchema({"type": "string"}),
]


class Arguments(BaseModel):
    """The one declaration of an operation's arguments. Schemas and flags are made from it."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @classmethod
    def read(cls, raw: object, zone: tzinfo) -> Self:
        """Times without an offset are in `zone`."""
        if not isinstance(raw, Mapping):
            raise Invalid("The arguments must be a JSON object.")
        try:
            return cls.model_validate(raw, context={"zone": zone})
        except ValidationError as error:
            raise _refusal(error.errors()) from None

    @model_validator(mode="before")
    @classmethod
    def _known_and_given(cls, raw: Any) -> Any:
        if not isinstance(raw, Mapping):
            return raw
        fields = {field.alias or name: field for name, field in cls.model_fields.items()}
        for name in raw:
            if name not in fields:
                shown = redact(str(name))[:60]
                near = difflib.get_close_matches(shown, fields, 1)
                known = ", ".join(fields) or "none"
                hint = f"the nearest is `{near[0]}`" if near else f"this takes {known}"
                raise ValueError(f"{shown}: is not an argument; {hint}")
        return {
            name: value
            for name, value in raw.items()
            if value is not None and (value != "" or fields[name].is_required())
        }


class ForUser(Arguments):
    """Refuses a blank `user_id`: in an export, an erasure or a key, none means everybody."""

    user_id: UserId | None = Field(None, description="Your app's end user.", exclude=True)

    @classmethod
    def read(cls, raw: object, zone: tzinfo) -> Self:
        if isinstance(raw, Mapping) and raw.get("user_id") == "":
            raise Invalid("user_id: is blank.", guidance="Name the end user, or leave it out.")
        return super().read(raw, zone)


def _refusal(errors: list[ErrorDetails]) -> Failure:
    too_long = any(error["type"] in ("string_too_long", "too_long") for error in errors)
    return (TooLarge if too_long else Invalid)(" ".join(map(_describe, errors[:5])))


def _describe(error: ErrorDetails) -> str:
    place = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in error["loc"]).lstrip(".")
    cause = error["msg"].removeprefix("Value error, ")
    if error["type"] == "missing":
        cause = "is required"
    elif error["type"] == "too_long":
        unit, sizes = "characters" if isinstance(error["input"], str) else "items", error["ctx"]
        cause = f"must have at most {sizes['max_length']} {unit}, not {sizes['actual_length']}"
    elif error["type"] != "value_error":
        cause = re.sub(r"^(?:Input|String|List|Value) should", "must", cause)
    return f"{place}: {cause}." if place else f"{cause}."
