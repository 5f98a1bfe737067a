"""Files that hold a whole memory: written privately, and whole or not at all."""

import errno
import os
import signal
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from accounts.errors import Conflict, Invalid


@contextmanager
def creating(path: Path) -> Iterator[IO[bytes]]:
    """Never replaces a file that has anything in it."""
    try:
        if path.exists() and (not path.is_file() or path.stat().st_size):
            raise Conflict(f"{path}: it exists already.", guidance="Name a new file.")
        descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name[:100]}.")
        try:
            with _removed_if_ended(Path(draft)), os.fdopen(descriptor, "w+b") as file:
                yield file
                file.flush()
                os.fsync(descriptor)
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        mend = "Free some space, or name a file on another disk." if is_out_of_room(error) else ""
        raise Invalid(f"{path}: it cannot be written: {error.strerror}.", guidance=mend) from error


@contextmanager
def _removed_if_ended(draft: Path) -> Iterator[None]:
    """These signals end a process without running its `finally` clauses."""

    def end(number: int, frame: object) -> None:
        draft.unlink(missing_ok=True)
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    may_handle = threading.current_thread() is threading.main_thread()
    fatal = (signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT) if may_handle else ()
    unhandled = [number for number in fatal if signal.getsignal(number) is signal.SIG_DFL]
    for number in unhandled:
        signal.signal(number, end)
    try:
        yield
    finally:
        for number in unhandled:
            signal.signal(number, signal.SIG_DFL)


def is_out_of_room(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def opened(path: Path) -> IO[bytes]:
    try:
        if path.exists() and not path.is_file():
            raise Invalid(f"{path}: it is not an ordinary file.")
        return path.open("rb")
    except OSError as error:
        raise Invalid(f"{path}: it cannot be read: {error.strerror}.") from error
