"""Answer a host's hook: inject recalled context, or capture the session's new turns.

It reads the host's JSON on standard input, and always exits 0.
"""

from __future__ import annotations

import json
import os
import signal
import socket
import sys
from contextlib import suppress

from accounts.errors import Failure, Internal, Invalid, Unavailable
from memoryproject.client.hooks import sockets
from memoryproject.datafolder import paths

TYPE_CHECKING = False  # Every hook loads this module, and `typing` is slow to import.
if TYPE_CHECKING:
    from typing import Any, NoReturn

SECONDS = 5


def main(arguments: list[str]) -> NoReturn:
    try:
        report = _ask(_read_flags(arguments))
    except Exception as error:  # A host reads any other exit code as an error, and 2 as a veto.
        report = {"output": None, "error": as_failure(error).reply()}
    for descriptor, said in ((1, report["output"]), (2, report["error"])):
        if said:
            with suppress(OSError):  # The host may have stopped listening.
                os.write(descriptor, f"{json.dumps(said)}\n".encode())
    os._exit(0)  # The host would also wait for the interpreter to be taken down.


def as_failure(error: Exception) -> Failure:
    if isinstance(error, Failure):
        return error
    if isinstance(error, OSError):
        return Internal(f"{error}.", guidance="Check MEMORY_DATA_DIR and the disk.")
    return Internal(f"Unexpected {type(error).__name__}.", guidance="Run `memory_mcp doctor`.")


def _read_flags(arguments: list[str]) -> dict[str, Any]:
    if not arguments:  # As `init` writes it. A parser would be an eighth of this process's time.
        return {"tenant": "local", "timeout": SECONDS}
    from memoryproject.client.standalone import Parser

    parser = Parser("hook", __doc__)
    parser.add_argument(
        "--timeout",
        type=float,
        default=SECONDS,
        metavar="SECONDS",
        help=f"The longest that the host is kept waiting; by default {SECONDS}.",
    )
    flags = parser.parse_args(arguments)
    if not 0 < flags.timeout <= 600:
        parser.error("--timeout: must be above 0 and at most 600")
    return vars(flags)


def _ask(flags: dict[str, Any]) -> dict[str, Any]:
    """A warm process does the work. So this one imports little, and nothing can hold it."""
    if sys.stdin.isatty():
        raise Invalid("A host's JSON is expected on stdin.", guidance="See `memory_mcp init`.")
    signal.signal(signal.SIGALRM, _give_up)
    signal.setitimer(signal.ITIMER_REAL, flags["timeout"])
    try:
        header = json.dumps(flags | {"cwd": _working_folder()})
        request = header.encode() + b"\n" + sys.stdin.buffer.read()
        # A host stops its server as a session ends, which is also when the last hook runs.
        answer = _answer_to(request) or _answer_to(request)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    if not answer:
        raise Unavailable("The process that answers hooks has stopped; the next hook starts one.")
    return dict(json.loads(answer))


def _answer_to(request: bytes) -> bytes:
    """Nothing if the process stops before it has answered."""
    groups = sockets.groups()
    with sockets.connect(groups) or _start_resident(groups) as connection, suppress(OSError):
        connection.settimeout(None)
        connection.sendall(request)
        connection.shutdown(socket.SHUT_WR)
        return connection.makefile("rb").read().strip()
    return b""


def _give_up(number: int, frame: object) -> NoReturn:
    raise Unavailable(
        "Memory did not answer in time, so the host goes on without it.",
        guidance="Nothing is lost. If it keeps happening, run `memory_mcp doctor`.",
    )


def _working_folder() -> str:
    with suppress(FileNotFoundError):  # The agent may have deleted it.
        return os.getcwd()
    return "/"


def _start_resident(groups: list[str]) -> socket.socket:
    """It inherits a socket that we have already connected to, so there is no wait for one."""
    import subprocess

    folders = {"MEMORY_DATA_DIR": paths.data(), "MEMORY_CACHE_DIR": paths.cache()}
    listener, path = sockets.listen(groups[-1])
    with listener:
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(path)
        module = "memoryproject.client.hooks.resident"
        subprocess.Popen(
            [sys.executable, "-P", "-m", module, str(listener.fileno()), path, *groups],
            # It outlives the session, whose folder may be deleted or unmounted.
            cwd="/",
            env=os.environ | folders,
            stdin=subprocess.DEVNULL,
            # The host waits for as long as anyone holds its pipes.
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[listener.fileno()],
            start_new_session=True,
        )
    return connection
