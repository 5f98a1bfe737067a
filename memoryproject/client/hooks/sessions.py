"""What has been captured from each session and shown to it. Losing this loses no memory."""

import hashlib
import json
import time
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any, Literal

from memoryproject.datafolder.locations import make_private
from memoryproject.datafolder.spool import Spool, locked

Ledger = Literal["captured", "shown"]
Value = Literal["project", "bookmark", "unbriefed"]
KEPT_SECONDS = 60 * 24 * 3600
LOCK_SECONDS = 10
# "shown" holds what the model has before it: the ids of injected facts, the marks of the session's
# own turns, and this word once the earlier turns have gone.
LOST_CONTEXT = "lost-context"


def mark_of(name: str) -> str:
    """A name that the host chose, as one plain word."""
    return hashlib.sha256(ascii(name).encode()).hexdigest()[:24]


class Session:
    def __init__(self, spool: Spool, session_id: str) -> None:
        self._stem = spool.path / "sessions" / mark_of(session_id)

    def capturing(self) -> AbstractContextManager[None]:
        return locked(self._file("captured"), LOCK_SECONDS)

    def noted(self, ledger: Ledger) -> set[str]:
        try:
            return set(self._file(ledger).read_text("ascii", "replace").split())
        except FileNotFoundError:
            return set()

    def note(self, ledger: Ledger, keys: Iterable[str]) -> None:
        make_private(self._stem.parent)
        with self._file(ledger).open("a") as file:
            file.writelines(f"{key}\n" for key in keys)

    def saved(self, name: Value) -> Any:
        with suppress(FileNotFoundError, ValueError):  # Half-written, it is as good as none.
            return json.loads(self._file(name).read_bytes())
        return None

    def save(self, name: Value, value: object) -> None:
        make_private(self._stem.parent)
        self._file(name).write_text(json.dumps(value))

    def lose_context(self) -> None:
        self._file("shown").unlink(missing_ok=True)
        self.note("shown", [LOST_CONTEXT])

    def sweep_others(self) -> None:
        """Drops the ledgers of sessions that have long been quiet."""
        for file in self._stem.parent.glob("*"):
            with suppress(FileNotFoundError):
                if (
                    file.stem != self._stem.name
                    and file.stat().st_mtime < time.time() - KEPT_SECONDS
                ):
                    file.unlink()

    def _file(self, name: Ledger | Value) -> Path:
        return self._stem.with_suffix(f".{name}")
