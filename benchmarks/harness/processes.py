"""Finds a program and ports for it, runs it to its end, and sees what it took."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass

import psutil

MEGABYTE = 2**20


@dataclass(frozen=True)
class Finished:
    output: str
    seconds: float
    peak_mb: float


def find_program(name: str) -> str | None:
    """Debian puts PgBouncer where an ordinary user's PATH does not reach."""
    return shutil.which(name, path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [listener.getsockname()[1] for listener in held]


def free_port() -> int:
    return free_ports(1)[0]


def resident_mb(pid: int) -> float:
    return psutil.Process(pid).memory_info().rss / MEGABYTE


def run(command: list, env: dict[str, str]) -> Finished:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started, peak = time.perf_counter(), 0.0
        process = subprocess.Popen(command, env=env, stdout=output, stderr=errors)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, resident_mb(process.pid))
            time.sleep(0.02)
        seconds = time.perf_counter() - started
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise SystemExit(f"{command} failed:\n{errors.read()[-3000:]}")
        return Finished(output.read(), seconds, peak)
