"""The private sockets at which warm processes wait for hooks. Each process has its own.

A process greets whoever connects, so one that is suspended or stuck is passed over.
Every hook loads this module, so it does without `pathlib` and `hashlib`.
"""

import os
import socket
import stat
import time
import zlib
from collections.abc import Sequence
from contextlib import suppress

from memoryproject.client.hooks.address import SETTINGS, server_key, server_url
from memoryproject.datafolder import paths

GREETING = b"\n"
GREETING_SECONDS = 0.5
LATE = "~"  # Ends the name of a socket that was passed over, until its process is heard from.
LONGEST_FOLDER = 75  # A socket's whole path may have 103 bytes on macOS.
APPS = ("accounts", "memory", "memoryproject", "retrieval")


def folder() -> str:
    """Whoever can enter it can read the memory."""
    os.makedirs(hooks := paths.hooks(), 0o700, exist_ok=True)
    if len(os.fsencode(path := f"{hooks}/sockets")) > LONGEST_FOLDER:
        path = f"/tmp/memory_mcp-hooks-{_checksum(path)}"
    os.makedirs(path, 0o700, exist_ok=True)
    found = os.lstat(path)
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.geteuid() or found.st_mode & 0o077:
        raise PermissionError(f"{path} is not private")
    return path


def server_group() -> str:
    """Starts the names of the sockets of this release's servers on the local store."""
    return _checksum(release(), os.environ.get("DATABASE_URL", "").strip())


def groups() -> list[str]:
    """Who may answer this hook, best first. The last is a resident with the hook's own settings."""
    settings = [
        f"{name}={value}"
        for name, value in sorted(os.environ.items())
        if name.startswith((*SETTINGS, "SSL_CERT_")) or name.lower().endswith("_proxy")
    ]
    residents = _checksum(release(), "resident", *settings)
    return [residents] if server_url() and server_key() else [server_group(), residents]


def release() -> str:
    """Changes with an installation, and in a checkout with a new migration."""
    root = __file__.removesuffix("/memoryproject/client/hooks/sockets.py")
    shipped = (name for app in APPS for name in os.listdir(f"{root}/{app}/migrations"))
    migrations = sorted(name for name in shipped if name.endswith(".py"))
    return _checksum(__file__, str(os.stat(__file__).st_mtime_ns), *migrations)


def _checksum(*parts: str) -> str:
    """It has only to tell a few processes apart."""
    return f"{zlib.crc32(repr(parts).encode()):08x}"


def listen(group: str) -> tuple[socket.socket, str]:
    home, name = folder(), f"{group}-{time.time_ns() // 1000:013x}"
    # Named last, since a socket that refuses connections is taken for a dead one and removed.
    draft, path = f"{home}/.{name}", f"{home}/{name}"
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(draft)
    listener.listen(128)
    os.rename(draft, path)
    return listener, path


def late(path: str) -> str:
    return path.removesuffix(LATE) + LATE


def connect(groups: Sequence[str], *, before: str | None = None) -> socket.socket | None:
    """To the first process that greets us: by group and age, and the late ones last."""
    present = sorted(os.listdir(home := folder()))
    found = [f"{home}/{name}" for group in groups for name in present if name.startswith(group)]
    for path in sorted(found, key=lambda path: path == late(path)):
        if before and path in (before, late(before)):
            break
        if connection := _greeted_at(path):
            return connection
    return None


def _greeted_at(path: str) -> socket.socket | None:
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(GREETING_SECONDS)
    with suppress(OSError):
        try:
            connection.connect(path)
            if connection.recv(1) == GREETING:
                return connection
        except ConnectionRefusedError:  # Its process was killed.
            os.unlink(path)
        except TimeoutError:  # Otherwise every hook would wait for it again.
            os.rename(path, late(path))
    connection.close()
    return None
