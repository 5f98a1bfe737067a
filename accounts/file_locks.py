"""Locks on files, which the kernel frees when their holder dies but not when it is suspended."""

import fcntl
import time
from contextlib import suppress
from pathlib import Path

from accounts.errors import Unavailable

WAIT_SECONDS = 180
LOOK_SECONDS = 0.02


def take(descriptor: int, path: Path, mode: int = fcntl.LOCK_EX) -> None:
    """As `flock`, but the wait ends."""
    if mode & fcntl.LOCK_NB:
        return fcntl.flock(descriptor, mode)
    for _ in range(round(WAIT_SECONDS / LOOK_SECONDS)):
        with suppress(BlockingIOError):
            return fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
        time.sleep(LOOK_SECONDS)
    raise Unavailable(
        f"Another process has held {path} for {WAIT_SECONDS} seconds.",
        guidance="If it is suspended, resume or end it. If it is only slow, try again.",
    )
