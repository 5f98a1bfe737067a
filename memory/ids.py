"""Ids are keyed hashes of a record's identifying fields.

So a retry gets the same id, and an id confirms no guess at its text to anyone without the key.
"""

import hmac
import json
import re
from datetime import UTC, datetime

SHAPE = re.compile(r"(?P<kind>[a-z]+):[0-9a-f]{24}")


def digest(key: bytes, *parts: object) -> str:
    message = json.dumps(parts, default=_plain, sort_keys=True, separators=(",", ":"))
    return hmac.digest(key, message.encode(), "sha256")[:12].hex()


def public_id(key: bytes, kind: str, *parts: object) -> str:
    return f"{kind}:{digest(key, kind, *parts)}"


def number(key: bytes, *parts: object) -> int:
    """A digest that fits a bigint column."""
    return int(digest(key, *parts), 16) >> 33


def kind_of(text: str) -> str | None:
    found = SHAPE.fullmatch(text)
    return found["kind"] if found else None


def _plain(value: object) -> str:
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat()
    raise TypeError(f"{type(value).__name__} cannot be part of an id")
