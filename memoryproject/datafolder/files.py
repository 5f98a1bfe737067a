"""Files that hold a whole memory: written privately, and whole or not at all."""

import errno
import os
import tempfile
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
            with os.fdopen(descriptor, "w+b") as file:
                yield file
                file.flush()
                os.fsync(descriptor)
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        mend = "Free some space, or name a file on another disk." if is_out_of_room(error) else ""
        raise Invalid(f"{path}: it cannot be written: {error.strerror}.", guidance=mend) from error


def is_out_of_room(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def opened(path: Path) -> IO[bytes]:
    try:
        if path.exists() and not path.is_file():
            raise Invalid(f"{path}: it is not an ordinary file.")
        return path.open("rb")
    except OSError as error:
        raise Invalid(f"{path}: it cannot be read: {error.strerror}.") from error
