"""Stops the processes that `up` started when `up` has gone, even if it was killed.

Their standard input is a pipe that only `up` can write to, so it ends when `up` does.
"""

import os
import signal
import threading

VARIABLE = "MEMORY_SUPERVISED"


def is_supervised() -> bool:
    return bool(os.environ.get(VARIABLE))


def follow() -> None:
    """Does nothing in a process that something else started. A fork must call it again."""
    if is_supervised():
        threading.Thread(target=_stop_at_its_end, name="lifeline", daemon=True).start()


def _stop_at_its_end() -> None:
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)
