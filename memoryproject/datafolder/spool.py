"""Captured turns wait on disk until memory has them. Each file is a JSONL that `import` reads.

A turn is removed only after it was stored, and storing it twice adds nothing. So a crash at any
point neither loses nor doubles one.
"""

import fcntl
import json
import os
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Protocol

from accounts.errors import Conflict, Failure, Forbidden, Internal, Invalid, TooLarge, Unavailable
from memory.redaction import redact
from memoryproject.datafolder.locations import hooks_dir, local_name, make_private

# With these, waiting would not help, and would hold up every later turn.
REFUSALS = (Conflict, Forbidden, Internal, Invalid, TooLarge)
CHECKOUT = ".checkout"  # Beside a file of turns: the arguments of `find_project`.
LOCK_SECONDS = 60


class Memory(Protocol):
    @property
    def name(self) -> str:
        """Differs between memories, so that what was captured for one never reaches another."""

    def call(self, tool: str, arguments: Mapping[str, Any]) -> Mapping[str, Any]: ...


@dataclass(frozen=True)
class Spool:
    path: Path

    @classmethod
    def of(cls, memory: Memory) -> "Spool":
        return cls(hooks_dir() / memory.name)

    @classmethod
    def of_tenant(cls, slug: str) -> "Spool":
        return cls(hooks_dir() / local_name(slug))

    def add(self, lines: Sequence[str], checkout: Mapping[str, Any] | None = None) -> None:
        """Only the memory knows the project of a `checkout`, and is asked on delivery."""
        file = self._new_name("waiting")
        if checkout:
            write_lines(file.with_suffix(CHECKOUT), [json.dumps(checkout)])
        write_lines(file, lines)

    def waiting(self) -> list[Path]:
        return sorted(self.path.glob("waiting/*.jsonl"))

    def refused(self) -> list[Path]:
        """One turn to a file. The reason is beside it, with the suffix `.why`."""
        return sorted(self.path.glob("refused/*.jsonl"))

    def try_refused_again(self) -> None:
        with locked(self.path / "delivery.lock"):
            for file in self.refused():
                again = make_private(self.path / "waiting") / file.name
                _copy_checkout(file, again)
                file.rename(again)
                _remove(file)

    def await_delivery(self) -> None:
        """Lets one that is under way end."""
        if self.waiting() or self.refused():
            with locked(self.path / "delivery.lock"):
                pass

    def discard(self, is_erased: Callable[[dict[str, object]], bool]) -> None:
        """Drops turns, waiting or refused. A damaged one is offered as having no arguments."""
        self._remove_abandoned_drafts()
        if not (self.waiting() or self.refused()):
            return

        def stays(line: str) -> bool:
            turn = {}
            with suppress(Invalid):
                turn = _arguments(line)
            return not is_erased(turn)

        with locked(self.path / "delivery.lock"):
            for file in [*self.waiting(), *self.refused()]:
                if kept := list(filter(stays, lines_of(file))):
                    write_lines(file, kept)
                else:
                    _remove(file)

    def deliver(self, memory: Memory) -> None:
        """Oldest first, and one process at a time, since a thread's order is that of arrival."""
        if not self.waiting():
            return
        with locked(self.path / "delivery.lock"):
            while files := self.waiting():
                self._deliver_file(files[0], memory)

    def _deliver_file(self, file: Path, memory: Memory) -> None:
        lines, place = lines_of(file), dict[str, object]()
        for done, line in enumerate(lines):
            try:
                place = place or _place_of(file, memory)
                memory.call("capture", _arguments(line) | place)
            except REFUSALS as refusal:
                aside = self._new_name("refused")
                write_lines(aside.with_suffix(".why"), [redact(str(refusal))])
                _copy_checkout(file, aside)
                write_lines(aside, [line])
            except Failure:
                # Under a rate limit, starting from the top each time would never reach the end.
                write_lines(file, lines[done:])
                raise
        _remove(file)

    def _remove_abandoned_drafts(self) -> None:
        """A process that was killed in `write_lines` has left turns that nothing will read."""
        for draft in self.path.glob("*/.*"):
            with suppress(FileNotFoundError):
                if draft.stat().st_mtime < time.time() - LOCK_SECONDS:
                    draft.unlink()

    def _new_name(self, folder: str) -> Path:
        return self.path / folder / f"{time.time_ns()}-{os.urandom(4).hex()}.jsonl"


def _place_of(file: Path, memory: Memory) -> dict[str, object]:
    if not (checkout := file.with_suffix(CHECKOUT)).exists():
        return {}
    return {"project": memory.call("find_project", _arguments(checkout.read_text()))["result"]}


def _copy_checkout(file: Path, to: Path) -> None:
    if (checkout := file.with_suffix(CHECKOUT)).exists():
        write_lines(to.with_suffix(CHECKOUT), lines_of(checkout))


def _remove(file: Path) -> None:
    for suffix in (file.suffix, CHECKOUT, ".why"):
        file.with_suffix(suffix).unlink(missing_ok=True)


def lines_of(file: Path) -> list[str]:
    return [line for line in file.read_text("utf-8", "replace").split("\n") if line.strip()]


@contextmanager
def locked(path: Path, seconds: float | None = None) -> Iterator[None]:
    """Its holder may be a stdio server, which is suspended along with its host."""
    make_private(path.parent)
    deadline = time.monotonic() + (seconds or LOCK_SECONDS)
    with path.open("ab") as file:
        while not _has_locked(file):
            if time.monotonic() > deadline:
                raise Unavailable(
                    "Captured turns are held by another process, and are left as they were.",
                    guidance="If a host is suspended, resume or end it. Then call again.",
                )
            time.sleep(0.02)
        yield


def _has_locked(file: IO[bytes]) -> bool:
    with suppress(BlockingIOError):
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return True
    return False


def write_lines(path: Path, lines: Sequence[str]) -> None:
    """Whole or not at all, and readable by its owner alone."""
    descriptor, draft = tempfile.mkstemp(dir=make_private(path.parent), prefix=".")
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            file.writelines(f"{line}\n" for line in lines)
            file.flush()
            os.fsync(file.fileno())
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def _arguments(line: str) -> dict[str, object]:
    try:
        return dict(json.loads(line))
    except (TypeError, ValueError):
        raise Invalid("The spool's copy is damaged.") from None
