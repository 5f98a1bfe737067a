"""Mem0's `filters`, as alternatives that each select from one end user's memory."""

from collections.abc import Mapping
from datetime import tzinfo
from itertools import product
from math import prod
from typing import Any, Self

from pydantic import Field

from accounts.errors import Invalid, TooLarge
from accounts.principal import Principal
from memory.redaction import MARK, redact
from memoryproject.operations.framework.arguments import Arguments, ForUser, Label, Metadata, Moment

# These are kept in an episode's metadata. Only `user_id` has a memory of its own.
LABELS = ("agent_id", "app_id", "run_id")
MAX_ALTERNATIVES = 20

# A field, or a field and a key inside it; and its value.
Condition = tuple[tuple[str, ...], Any]


class Period(Arguments):
    gte: Moment | None = None
    gt: Moment | None = None
    lte: Moment | None = None
    lt: Moment | None = None


class Match(ForUser):
    agent_id: Label | None = None
    app_id: Label | None = None
    run_id: Label | None = None
    metadata: Metadata = Field(default_factory=dict)
    created_at: Period | None = None

    @property
    def labels(self) -> dict[str, str]:
        return {name: value for name in LABELS if (value := getattr(self, name))}

    @property
    def pairs(self) -> dict[str, Any]:
        return self.metadata | self.labels


class Whose(Arguments):
    """For the calls that take the ids beside `filters` as well as in them."""

    filters: dict[str, Any] = Field(default_factory=dict)

    @classmethod
    def read(cls, raw: object, zone: tzinfo) -> Self:
        if isinstance(raw, dict):
            ids = {name: raw[name] for name in ("user_id", *LABELS) if name in raw}
            rest = {name: value for name, value in raw.items() if name not in ids}
            raw = rest | {"filters": {"AND": [raw.get("filters", {}), ids]}}
        return super().read(raw, zone)


def matches(caller: Principal, filters: Mapping[str, Any], **beside: Any) -> list[Match]:
    """`beside` are conditions that came as arguments of their own."""
    found = [Match.read(_nested(each), caller.zone) for each in _all_of([dict(filters), beside])]
    for match in found:
        if not (caller.user_id or match.user_id or match.labels):
            raise Invalid("filters: must name a user_id, agent_id, app_id or run_id.")
        if hidden := [name for name, value in match.labels.items() if MARK in value]:
            raise Invalid(f"{hidden[0]}: looks like a secret, which cannot be stored.")
    return found


def _all_of(filters: list[Any]) -> list[list[Condition]]:
    if not all(isinstance(each, dict) for each in filters):
        raise Invalid("filters: must be an object, and so must each part of an AND or an OR.")
    given = [(name, value) for each in filters for name, value in each.items() if value is not None]
    return _combined([_alternatives(name, value) for name, value in given])


def _combined(parts: list[list[list[Condition]]]) -> list[list[Condition]]:
    if prod(map(len, parts)) > MAX_ALTERNATIVES:
        raise TooLarge(f"filters: has more than {MAX_ALTERNATIVES} alternatives.")
    return [[condition for part in chosen for condition in part] for chosen in product(*parts)]


def _alternatives(name: str, value: Any) -> list[list[Condition]]:
    match name, value:
        case "AND", list():
            return _all_of(value)
        case "OR", list():
            return [each for one in value for each in _all_of([one])]
        case "metadata", dict():
            return _combined([_values((name, str(key)), item) for key, item in value.items()])
        case "created_at", dict():
            return [[((name, str(bound)), moment) for bound, moment in value.items()]]
        case "user_id" | "agent_id" | "app_id" | "run_id", _:
            return _values((name,), value)
    raise Invalid(
        f"filters: {redact(str(name))[:60]} is not supported in this form.",
        guidance="Use user_id, agent_id, app_id, run_id, metadata and created_at, with AND and OR.",
    )


def _values(path: tuple[str, ...], value: Any) -> list[list[Condition]]:
    match value:
        case {"in": list() as listed, **rest} if not rest:
            values = listed
        case {"eq": only, **rest} if not rest:
            values = [only]
        case _:
            values = [value]
    name = redact(".".join(path))[:60]
    if any(each == "*" or isinstance(each, dict | list) for each in values):
        raise Invalid(f'filters: {name} takes a value or {{"in": […]}}; nothing else is supported.')
    if None in values or (len(path) == 1 and "" in values):
        raise Invalid(f"{name}: is blank.")
    return [[(path, each)] for each in values]


def _nested(conditions: list[Condition]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for (*outer, name), value in conditions:
        within = fields.setdefault(outer[0], {}) if outer else fields
        if within.setdefault(name, value) != value:
            raise Invalid(f"filters: gives {redact(name)[:60]} two values at once.")
    return fields
