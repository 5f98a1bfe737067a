"""The process that a hook starts when no server is running. It stays warm for the next ones."""

import gc
import os
import socket
import sys
import time
from contextlib import ExitStack, closing, suppress
from functools import cache

from accounts.errors import Failure
from memoryproject.client.hooks import sockets
from memoryproject.client.hooks.address import server_url
from memoryproject.client.hooks.clients import chosen_memory, start_django
from memoryproject.client.hooks.listener import Listener
from memoryproject.datafolder.locations import hooks_dir

IDLE_SECONDS = 1800
LOOK_SECONDS = 1
PARTING_SECONDS = 10


def main(descriptor: str, path: str, groups: list[str]) -> None:
    gc.set_threshold(50_000)  # As `cli.main` does.
    listening, home, release = socket.socket(fileno=int(descriptor)), hooks_dir(), sockets.release()
    listening.set_inheritable(False)
    with (
        ExitStack() as working,
        closing(Listener(listening, path, cache(chosen_memory))) as listener,
    ):
        is_sound = _warm_up(working)
        while time.monotonic() < listener.last_hook + IDLE_SECONDS:
            time.sleep(LOOK_SECONDS)
            if listener.is_busy:
                continue
            is_wanted = is_sound and home.exists() and listener.is_reachable
            # Once the program is uninstalled `release` fails, which ends this process too.
            if not is_wanted or sockets.release() != release or _is_relieved(groups, path):
                return


def _warm_up(working: ExitStack) -> bool:
    """With a bad setting it must not stay, or mending a file or folder would have no effect."""
    if server_url():
        return True
    try:
        start_django(pooled=True)
    except Failure:
        return False
    from extraction.claims.syntax.parsing import parser_files
    from memoryproject.server.background import BackgroundWorker
    from retrieval.embedders import embedder

    worker = BackgroundWorker()
    worker.start()
    working.callback(worker.stop, PARTING_SECONDS)
    embedder.start()
    parser_files.start()  # On a new machine, this and PostgreSQL are then fetched side by side.
    return True


def _is_relieved(groups: list[str], path: str) -> bool:
    """Whether hooks now reach another process first."""
    if other := sockets.connect(groups, before=path):
        other.close()
    return other is not None


if __name__ == "__main__":
    with suppress(Exception):  # Nobody reads its output, and a hook has been told what it could.
        main(sys.argv[1], sys.argv[2], sys.argv[3:])
    os._exit(0)  # If a model is still loading in a thread, taking the interpreter down aborts.
