"""The embedded PostgreSQL: installed, initialised and started by whichever process comes first."""

import fcntl
import shutil
import stat
import subprocess
import sys
import time
from pathlib import Path
from typing import IO

import psycopg

from accounts.errors import Misconfigured, Unavailable
from memoryproject.datafolder.folder import DATABASE, ROLE, SUPERUSER, Folder, full_disk
from memoryproject.server.provisioning import provision
from memoryproject.server.watcher import LINGER_SECONDS
from retrieval.downloads import conda_prefix

MAJOR = "18"
START_SECONDS = 120  # Recovery after a crash can be slow.
FULL_DISK_SECONDS = 3  # A server that was stopped in good order may start even so.

_leases: dict[Folder, IO[bytes]] = {}


def programs() -> Path:
    return conda_prefix(f"postgresql-{MAJOR}", [f"postgresql {MAJOR}.*", "pgvector >=0.8"]) / "bin"


def attach(folder: Folder) -> None:
    """Returns once the server answers. It then runs for at least as long as this process."""
    if folder not in _leases:
        _leases[folder] = folder.lock("clients", fcntl.LOCK_SH)
    programs()  # Even a running server needs its libraries, and the cache may have been deleted.
    with folder.lock("start"):
        if vacancy := folder.try_lock("watcher"):
            with vacancy:
                _prepare(folder)
                _start_watcher(folder, vacancy)
        with _first_connection(folder) as admin:
            done = folder.cluster / "provisioned"
            if not done.exists():
                provision(admin, role=ROLE, password="", database=DATABASE)
                done.touch()


def detach(folder: Folder) -> None:
    """Lets go of the server, and sees it stop if nobody else is using it."""
    if lease := _leases.pop(folder, None):
        lease.close()
    deadline = time.monotonic() + LINGER_SECONDS + 10
    others = 0  # The watcher's own look at the lock can pass for a client, but not for long.
    while folder.is_held("watcher") and time.monotonic() < deadline and others < 10:
        others = others + 1 if folder.is_held("clients") else 0
        time.sleep(0.1)


def _prepare(folder: Folder) -> None:
    _require_reachable(folder, "MEMORY_DATA_DIR", folder.path)
    _require_reachable(folder, "MEMORY_CACHE_DIR", programs())
    folder.make_private(folder.sockets)
    if not folder.cluster.exists():
        _initialise(folder)
    written_by = (folder.cluster / "PG_VERSION").read_text().strip()
    if written_by != MAJOR:
        raise Misconfigured(
            f"MEMORY_DATA_DIR: {folder.cluster} was written by PostgreSQL {written_by}, "
            f"and this release runs {MAJOR}.",
            guidance="Open it with the release that wrote it.",
        )


def _require_reachable(folder: Folder, setting: str, path: Path) -> None:
    account = folder.account()
    if account is None:
        return
    if setting == "MEMORY_DATA_DIR":
        path.chmod(path.stat().st_mode | stat.S_IXOTH)  # What it holds is private by itself.
    if subprocess.run(["test", "-x", path], **folder.process_options()).returncode:
        raise Misconfigured(
            f"{setting}: under root PostgreSQL runs as {account.pw_name!r}, "
            f"who cannot reach {path}.",
            guidance="Choose a folder whose parents others may enter, such as one in /var/lib.",
        )


def _initialise(folder: Folder) -> None:
    """Built aside and renamed, so that an interrupted start leaves no half-made cluster."""
    draft = folder.path / "postgres.new"
    shutil.rmtree(draft, ignore_errors=True)
    folder.make_private(draft)
    command = [str(programs() / "initdb"), "-D", str(draft), "-U", SUPERUSER, "--auth=trust"]
    command += ["--encoding=UTF8", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
    done = subprocess.run(command, capture_output=True, text=True, **folder.process_options())
    if done.returncode:
        raise Unavailable(f"PostgreSQL could not make its data folder: {done.stderr.strip()}")
    draft.rename(folder.cluster)


def _start_watcher(folder: Folder, lock: IO[bytes]) -> None:
    """The watcher inherits the lock, and is in a session of its own so that it outlives us."""
    arguments = [str(folder.path), str(programs()), str(lock.fileno())]
    with folder.log.open("ab") as log:
        folder.log.chmod(0o600)
        subprocess.Popen(
            [sys.executable, "-P", "-m", "memoryproject.server.watcher", *arguments],
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=[lock.fileno()],
            start_new_session=True,
        )


def _first_connection(folder: Folder) -> psycopg.Connection:
    began = time.monotonic()
    while True:
        try:
            return psycopg.connect(**folder.address(), autocommit=True)
        except psycopg.OperationalError as error:
            waited = time.monotonic() - began
            has_given_up = not folder.is_held("watcher") or waited > START_SECONDS
            if (has_given_up or waited > FULL_DISK_SECONDS) and folder.is_full():
                raise full_disk() from error
            if has_given_up:
                last = " ".join(folder.log.read_text(errors="replace").splitlines()[-2:])
                raise Unavailable(
                    f"The embedded PostgreSQL did not start: {last}",
                    guidance=f"Its log is {folder.log}.",
                ) from error
            time.sleep(0.03)
