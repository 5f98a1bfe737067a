"""Answers hooks at a socket, each in a thread, in a process that is already running."""

import json
import logging
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from memoryproject.client.hooks import sockets
from memoryproject.client.hooks.answering import Host, answer
from memoryproject.client.hooks.clients import LocalMemory
from memoryproject.client.hooks.command import as_failure
from memoryproject.client.hooks.events import read_event
from memoryproject.datafolder.spool import Memory

logger = logging.getLogger(__name__)
READING_SECONDS = 10
PARTING_SECONDS = 3


class Listener:
    def __init__(
        self, listening: socket.socket, path: str, memory_of: Callable[[str], Memory]
    ) -> None:
        self.last_hook = time.monotonic()
        self._socket, self._path, self._memory_of = listening, Path(path), memory_of
        self._threads: set[threading.Thread] = set()
        self._is_closed = False
        threading.Thread(target=self._accept, daemon=True).start()

    @property
    def is_busy(self) -> bool:
        return bool(self._threads)

    @property
    def is_reachable(self) -> bool:
        self._stop_being_late()
        return self._path.exists()

    def close(self) -> None:
        """A capture that is cut short is on disk as due, and the next hook takes it up."""
        self._is_closed = True
        self._stop_being_late()
        with suppress(OSError), socket.socket(socket.AF_UNIX) as waker:
            waker.connect(str(self._path))
        self._path.unlink(missing_ok=True)
        deadline = time.monotonic() + PARTING_SECONDS
        while self.is_busy and time.monotonic() < deadline:
            time.sleep(0.05)

    def _stop_being_late(self) -> None:
        with suppress(OSError):
            Path(sockets.late(str(self._path))).rename(self._path)

    def _accept(self) -> None:
        with self._socket:
            while not self._is_closed:
                try:
                    connection, _ = self._socket.accept()
                except OSError:  # Out of open files, most likely.
                    time.sleep(1)
                    continue
                thread = threading.Thread(target=self._serve, args=[connection], daemon=True)
                self._threads.add(thread)
                thread.start()

    def _serve(self, connection: socket.socket) -> None:
        host = Host(connection)
        try:
            request = _read(connection)
            self._stop_being_late()  # By now, a hook that gave up on us has said so.
            if request:
                self.last_hook = time.monotonic()
                header, _, sent = request.partition(b"\n")
                flags = json.loads(header)
                if event := read_event(sent, flags["cwd"]):
                    answer(host, event, self._memory_of(flags["tenant"]), flags["timeout"])
        except Exception as error:
            host.answer(error=as_failure(error))
        finally:
            host.answer()
            self._threads.discard(threading.current_thread())


def _read(connection: socket.socket) -> bytes:
    connection.settimeout(READING_SECONDS)
    with suppress(OSError):  # A hook that gave up waiting has still left its request.
        connection.sendall(sockets.GREETING)
    with connection.makefile("rb") as file, suppress(ConnectionResetError):
        return file.read()
    return b""  # It closed its end with the greeting unread.


@contextmanager
def answering_hooks() -> Iterator[None]:
    """For a server on the local store, so that hooks need no process of their own."""
    with ExitStack() as stack:
        try:
            listening, path = sockets.listen(sockets.server_group())
            stack.enter_context(closing(Listener(listening, path, LocalMemory)))
        except OSError as error:
            logger.warning("Hooks will start a process of their own: %s", error)
        yield
