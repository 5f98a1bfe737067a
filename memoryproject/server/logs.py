"""Logs go to stderr or a file, never to stdout, and hold neither secrets nor anyone's text.

A terminal gets plain lines, and anything else gets one JSON object a line.
"""

import json
import logging
import sys
import traceback
import warnings
from datetime import UTC, datetime
from typing import Any

from accounts.errors import Misconfigured
from memory.redaction import printable, redact
from memoryproject.operations.framework import tracing

QUIET = (
    *("django.request", "django-q", "httpx", "httpx2", "huggingface_hub", "mcp", "psycopg"),
    "uvicorn.access",  # It would write whole addresses.
)


class Formatter(logging.Formatter):
    """A record may bring `fields`, which must be safe as they are."""

    def __init__(self, *, plain: bool) -> None:
        super().__init__()
        self.plain = plain

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        head = {"time": time, "level": record.levelname.lower(), "logger": record.name}
        message = _message(record)
        fields: dict[str, Any] = dict(getattr(record, "fields", {}))
        if trace := tracing.current.get():
            fields["request_id"] = trace.request_id
        error = record.exc_info[1] if record.exc_info else None
        if self.plain:
            pairs = [f"{name}={value}" for name, value in fields.items()]
            line = printable(" ".join([*head.values(), message, *pairs]), one_line=True)
            return f"{line}\n{_traceback(error)}" if error else line
        fields |= {"traceback": _traceback(error)} if error else {}
        return json.dumps(head | {"message": message, "pid": record.process} | fields)


def _message(record: logging.LogRecord) -> str:
    if hasattr(record, "fields"):
        return str(record.msg)
    # Django's messages end with the path, and the path of a one-use link is a secret.
    if hasattr(record, "request"):
        return redact(record.getMessage().partition(": /")[0])
    return redact(record.getMessage())


def _traceback(error: BaseException | None) -> str:
    """Where each error in the chain was raised, but not its message, which may quote a row."""
    parts: dict[int, str] = {}
    while error and id(error) not in parts:
        kind = f"{type(error).__module__}.{type(error).__qualname__}".removeprefix("builtins.")
        parts[id(error)] = "".join(traceback.format_tb(error.__traceback__)) + kind
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    return "\nwhich led to\n".join(reversed(parts.values()))


def configure(options: dict[str, str]) -> None:
    handler: logging.StreamHandler[Any] = logging.StreamHandler(sys.stderr)
    if options["file"]:
        try:
            handler = logging.FileHandler(options["file"], encoding="utf-8")
        except OSError as error:
            raise Misconfigured(f"MEMORY_LOG_FILE: cannot be written: {error}.") from error
    handler.setFormatter(Formatter(plain=handler.stream.isatty()))
    logging.basicConfig(level=logging.INFO, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for name in QUIET:
        logging.getLogger(name).setLevel(logging.ERROR)
    # Django's own handlers would print or mail a request's details beside ours.
    logging.getLogger("django").handlers.clear()
    # WhiteNoise's files are small, and reading them whole is what we want.
    warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous iterators")
