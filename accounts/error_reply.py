"""How a failure is sent. It is apart from `errors`, which every hook has to import quickly."""

from typing_extensions import TypedDict


class ErrorReply(TypedDict):
    error: str
    kind: str
    guidance: str
    retryable: bool
