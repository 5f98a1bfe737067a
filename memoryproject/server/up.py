"""Runs the web server and a worker side by side, until it is told to stop."""

import logging
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress

from django.conf import settings
from django.db import connections

from accounts.errors import Failure, Misconfigured
from memoryproject.server import cluster, forking, lifeline

logger = logging.getLogger(__name__)
RESTART_SECONDS = 1


def listen(host: str, port: int) -> socket.socket:
    """We hold the port, so a clash is reported at once, and a restart refuses nobody."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=512)
    except (OSError, OverflowError) as error:
        raise Misconfigured(
            f"--port: cannot listen on {host}:{port}: {error}.",
            guidance="Stop what is using the port, or choose another with --port.",
        ) from error


def supervise(listener: socket.socket) -> None:
    python = [sys.executable, "-P", "-m"]
    web = ["memoryproject.server.web", "--config", "python:memoryproject.gunicorn"]
    commands = {
        "web server": [*python, *web, "--bind", f"fd://{listener.fileno()}"],
        "worker": [*python, "memoryproject.cli", "worker"],
    }

    def start(name: str) -> subprocess.Popen[bytes]:
        shared = [listener.fileno()] if name == "web server" else []
        # A terminal sends Ctrl-C to every process, and gunicorn would drop its requests for it.
        # Children inherit the mask, so they wait for our SIGTERM instead.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            return subprocess.Popen(
                commands[name],
                pass_fds=shared,
                stdin=subprocess.PIPE,
                stdout=sys.stderr,
                env=forking.environment() | {lifeline.VARIABLE: "1"},
            )
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.set())
    children = {name: start(name) for name in commands}

    def keep(name: str) -> None:
        while _is_wanted_again(name, children[name], stopping):
            try:
                children[name] = start(name)
            except OSError as error:
                logger.error("The %s could not be started: %s.", name, error)

    for name in commands:
        threading.Thread(target=keep, args=[name], name=name, daemon=True).start()
    stopping.wait()
    for child in children.values():
        child.terminate()
    for child in children.values():
        try:
            child.wait(settings.SHUTDOWN_GRACE_SECONDS + 5)
        except subprocess.TimeoutExpired:
            child.kill()


def _is_wanted_again(name: str, child: subprocess.Popen[bytes], stopping: threading.Event) -> bool:
    """Returns once it has exited. A worker with nothing to do is not kept just to wait for work."""
    child.wait()
    if child.stdin:
        child.stdin.close()  # That stops the forks that it left.
    if name == "worker" and child.returncode == cluster.RETIRED:
        with suppress(Failure):  # A worker meets the same failure, and reports it.
            cluster.rest(stopping)
        connections.close_all()
    elif not stopping.wait(RESTART_SECONDS):
        logger.error("The %s exited with %s; starting it again.", name, child.returncode)
    return not stopping.is_set()
