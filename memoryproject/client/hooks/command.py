"""Answer a host's hook: inject recalled context, or capture the session's new turns.

It reads the host's JSON on standard input, and always exits 0.
"""

import argparse
import json
import os
import select
import subprocess
import sys
import time
from contextlib import suppress
from typing import Any

from accounts.errors import Failure, Internal, Invalid, Unavailable
from memoryproject.client.standalone import Parser

SECONDS = 5


def main(arguments: list[str]) -> None:
    try:
        report = _ask(arguments)
    except Exception as error:  # A host reads any other exit code as an error, and 2 as a veto.
        failure = error if isinstance(error, Failure) else Internal(f"Unexpected {error!r}.")
        report = {"output": None, "error": failure.reply()}
    for descriptor, said in ((1, report["output"]), (2, report["error"])):
        if said:
            # Unbuffered, or a host that has stopped listening would make the exit itself fail.
            with suppress(OSError):
                os.write(descriptor, f"{json.dumps(said)}\n".encode())


def read_flags(arguments: list[str]) -> argparse.Namespace:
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
    return flags


def _ask(arguments: list[str]) -> dict[str, Any]:
    """Another process does the work. So nothing can hold this one, or is cut short with it."""
    timeout = read_flags(arguments).timeout
    if sys.stdin.isatty():
        raise Invalid("A host's JSON is expected on stdin.", guidance="See `memory_mcp init`.")
    ours, theirs = os.pipe()
    subprocess.Popen(
        [sys.executable, "-P", "-m", "memoryproject.client.hooks.process", str(theirs), *arguments],
        # The host waits for as long as anyone holds its pipes.
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        pass_fds=[theirs],
        start_new_session=True,
    )
    os.close(theirs)
    return dict(json.loads(_read_until(ours, time.monotonic() + timeout)))


def _read_until(pipe: int, deadline: float) -> bytes:
    with os.fdopen(pipe, "rb", buffering=0) as source:
        heard = b""
        while select.select([source], [], [], max(deadline - time.monotonic(), 0))[0]:
            if not (chunk := source.read(2**16)):
                return heard
            heard += chunk
    raise Unavailable(
        "Memory did not answer in time, so the host goes on without it.",
        guidance="Nothing is lost. If it keeps happening, run `memory_mcp doctor`.",
    )
