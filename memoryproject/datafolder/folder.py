"""The layout of a data folder, and the locks by which processes share it."""

import fcntl
import hashlib
import os
import pwd
import re
import shutil
import stat
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from accounts import file_locks
from accounts.errors import Misconfigured, Unavailable

SUPERUSER = "postgres"
ROLE = DATABASE = "memory"
PORT = 5432  # Only names the socket: nothing listens on TCP.
BACKUP_DAYS = 14
MIN_ROOM = 32 * 2**20  # Two segments of PostgreSQL's write-ahead log.
# A socket's whole path may have 103 bytes on macOS, and PostgreSQL splits the setting at commas.
_FIT_FOR_A_SOCKET = re.compile(r"[\w./-]{1,85}", re.ASCII)


@dataclass(frozen=True)
class Folder:
    path: Path

    @property
    def cluster(self) -> Path:
        return self.path / "postgres"

    @property
    def log(self) -> Path:
        return self.path / "postgres.log"

    @property
    def backups(self) -> Path:
        return self.path / "backups"

    @property
    def sockets(self) -> Path:
        inside = self.path / "run"
        if _FIT_FOR_A_SOCKET.fullmatch(str(inside)):
            return inside
        return Path("/tmp", f"memory_mcp-{hashlib.sha256(bytes(self.path)).hexdigest()[:20]}")

    def expire_backups(self) -> None:
        """The store took these by itself, and they hold whatever has been erased since."""
        oldest = time.time() - BACKUP_DAYS * 86_400
        for path in self.backups.glob("*before-migrating-*"):  # The drafts of a killed one too.
            with suppress(OSError):
                if path.stat().st_mtime < oldest:
                    path.unlink()

    def is_full(self) -> bool:
        with suppress(OSError):
            return shutil.disk_usage(self.path).free < MIN_ROOM
        return False

    def address(self, *, user: str = SUPERUSER, dbname: str = "postgres") -> dict[str, Any]:
        return {"host": str(self.sockets), "port": PORT, "user": user, "dbname": dbname}

    def account(self) -> pwd.struct_passwd | None:
        """Whom PostgreSQL runs as if we are root, which it refuses to be."""
        if os.geteuid() != 0:
            return None
        with suppress(FileNotFoundError, KeyError):
            if owner := self.cluster.stat().st_uid:
                return pwd.getpwuid(owner)
        with suppress(KeyError):
            return pwd.getpwnam("postgres")
        return pwd.getpwnam("nobody")

    def make_private(self, path: Path) -> None:
        """A folder for PostgreSQL alone. Whoever can enter the socket's can use the database."""
        account = self.account()
        path.mkdir(mode=0o700, exist_ok=True)
        found = path.lstat()
        owners = {os.geteuid(), account.pw_uid} if account else {os.geteuid()}
        if not stat.S_ISDIR(found.st_mode) or found.st_uid not in owners:
            raise Misconfigured(f"MEMORY_DATA_DIR: {path} belongs to someone else.")
        path.chmod(0o700)
        if account:
            os.chown(path, account.pw_uid, account.pw_gid)

    def process_options(self) -> dict[str, Any]:
        """For `subprocess`, to run one of PostgreSQL's programs untouched by our environment."""
        options: dict[str, Any] = {"cwd": "/", "env": {"PATH": os.defpath, "LC_ALL": "C"}}
        if account := self.account():
            options |= {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
        return options

    def lock(self, name: str, mode: int = fcntl.LOCK_EX) -> IO[bytes]:
        """Held until the file is closed or the process ends, however it ends."""
        path = self.path / f"{name}.lock"
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
        file = os.fdopen(descriptor, "rb")
        try:
            file_locks.take(descriptor, path, mode)
        except BaseException:
            file.close()
            raise
        return file

    def try_lock(self, name: str) -> IO[bytes] | None:
        try:
            return self.lock(name, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return None

    def is_held(self, name: str) -> bool:
        if lock := self.try_lock(name):
            lock.close()
        return lock is None


def full_disk() -> Unavailable:
    return Unavailable(
        "The database's disk is full.",
        guidance="Free some space, and call again. Nothing that was acknowledged is lost.",
    )
