"""The envelope that every operation answers in."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Generic, Literal, NotRequired, TypeVar

from typing_extensions import TypedDict

Result = TypeVar("Result")


class Envelope(TypedDict):
    """To add fields, extend this: the schema of a subclass of `Reply` loses its result's type."""

    status: Literal["success", "partial"]
    guidance: NotRequired[str]
    warnings: NotRequired[list[str]]


class Reply(Envelope, Generic[Result]):
    result: Result


def reply(
    result: Result, *, partial: bool = False, guidance: str = "", warnings: Sequence[str] = ()
) -> Reply[Result]:
    envelope: Reply[Result] = {"status": "partial" if partial else "success", "result": result}
    if guidance:
        envelope["guidance"] = guidance
    if warnings:
        envelope["warnings"] = list(warnings)
    return envelope


def iso(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat().replace("+00:00", "Z")


def compact_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)
