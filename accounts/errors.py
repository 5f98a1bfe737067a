"""Every failure that a caller can be told about, each with a stable `kind`."""

from __future__ import annotations

TYPE_CHECKING = False  # Every hook loads this module, and `typing` is slow to import.
if TYPE_CHECKING:
    from typing import ClassVar

    from accounts.error_reply import ErrorReply


class Failure(Exception):
    """The message names the argument and the cause; `guidance` says what to do next."""

    kind: ClassVar[str]
    http_status: ClassVar[int]
    retryable: ClassVar[bool] = False
    guidance: str
    retry_after: int | None = None

    def __init__(self, message: str, *, guidance: str = "", retry_after: int | None = None) -> None:
        super().__init__(message)
        self.guidance = guidance or self.guidance
        self.retry_after = retry_after or self.retry_after

    @property
    def exit_code(self) -> int:
        return 2 if self.http_status < 500 else 1

    def reply(self) -> ErrorReply:
        return {
            "error": str(self),
            "kind": self.kind,
            "guidance": self.guidance,
            "retryable": self.retryable,
        }


class Invalid(Failure):
    kind, http_status = "Validation", 400
    guidance = "Correct the argument and call again."


class Unauthenticated(Failure):
    kind, http_status = "Unauthenticated", 401
    guidance = "Send a valid key in the header `Authorization: Bearer mem_sk_...`."


class Forbidden(Failure):
    kind, http_status = "Forbidden", 403
    guidance = "Stay within this key's limits, or ask its owner for a wider key."


class NotFound(Failure):
    kind, http_status = "NotFound", 404
    guidance = "Use an id from an earlier reply of this memory."


class Conflict(Failure):
    kind, http_status = "Conflict", 409
    guidance = "Look at what is stored now, then decide again."


class TooLarge(Failure):
    kind, http_status = "TooLarge", 413
    guidance = "Send less at a time."


class QuotaExceeded(Failure):
    kind, http_status, retryable = "QuotaExceeded", 429, True
    guidance = "Wait and call again."
    retry_after = 60


class Misconfigured(Failure):
    kind, http_status = "Config", 500
    guidance = "Correct the setting and start again."


class Internal(Failure):
    kind, http_status = "Internal", 500
    guidance = "This is a fault in the server; its log has the details."


class Unavailable(Failure):
    kind, http_status, retryable = "Unavailable", 503, True
    guidance = "Call again shortly; repeating a write is safe."
    retry_after = 2
