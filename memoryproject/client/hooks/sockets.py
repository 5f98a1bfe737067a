"""The private sockets at which warm processes wait for hooks. Each process has its own.

A process greets whoever connects, so one that is suspended or stuck is passed over.
"""

import os
import socket
import stat
import time
from contextlib import suppress
from pathlib import Path

from memoryproject.client.hooks.address import server_key, server_url
from memoryproject.datafolder.locations import digest, hooks_dir, make_private

GREETING = b"\n"
GREETING_SECONDS = 0.5
# Sockets are tried in the order of their names, so servers come first, and then the oldest.
SERVER, RESIDENT = "a", "b"
LONGEST_FOLDER = 75  # A socket's whole path may have 103 bytes on macOS.


def folder() -> Path:
    """Whoever can enter it can read the memory."""
    path = make_private(hooks_dir()) / "sockets"
    if len(bytes(path)) > LONGEST_FOLDER:
        path = Path("/tmp", f"memory_mcp-hooks-{digest(str(path))}")
    path.mkdir(mode=0o700, exist_ok=True)
    found = path.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.geteuid() or found.st_mode & 0o077:
        raise PermissionError(f"{path} is not private")
    return path


def local_group() -> str:
    return _group(os.environ.get("DATABASE_URL", "").strip())


def chosen_group() -> str:
    if not (url := server_url()):
        return local_group()
    proxies = sorted(pair for pair in os.environ.items() if pair[0].lower().endswith("_proxy"))
    return _group(url, server_key(), repr(proxies))


def _group(*memory: str) -> str:
    """Starts the names of the sockets that serve one memory. After an upgrade it is another."""
    return digest(*memory, __file__, str(Path(__file__).stat().st_mtime_ns))[:12]


def listen(group: str, rank: str) -> tuple[socket.socket, Path]:
    path = folder() / f"{group}-{rank}{time.time_ns() // 1000:013x}"
    # Named last, since a socket that refuses connections is taken for a dead one and removed.
    draft = path.with_name(f".{path.name[1:]}")
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(str(draft))
    listener.listen(128)
    draft.rename(path)
    return listener, path


def connect(group: str, *, before: Path | None = None) -> socket.socket | None:
    """To the first process that greets us."""
    for path in sorted(folder().glob(f"{group}-*")):
        if before and path >= before:
            break
        connection = socket.socket(socket.AF_UNIX)
        connection.settimeout(GREETING_SECONDS)
        with suppress(OSError):
            try:
                connection.connect(str(path))
            except ConnectionRefusedError:  # Its process was killed.
                path.unlink()
            else:
                if connection.recv(1) == GREETING:
                    return connection
        connection.close()
    return None
