"""The process that keeps the embedded PostgreSQL running while any client holds its lock."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from memoryproject.datafolder.folder import PORT, Folder

LINGER_SECONDS = 2.0  # Commands that follow one another then share one start.
POLL_SECONDS = 0.4
# Looks and not seconds: time that this process spent suspended says nothing of the server.
MAX_LOOKS_IN_VAIN = 20
TUNING = {
    "listen_addresses": "",
    "port": PORT,
    "shared_buffers": "256MB",
    "work_mem": "16MB",
    "maintenance_work_mem": "256MB",
    "max_wal_size": "512MB",
    "client_connection_check_interval": "2s",  # Ends the query of a process that has gone.
    "autovacuum_naptime": "20s",  # Each look starts a process for each database.
    # Parallel work needs more shared memory than containers have.
    "max_parallel_workers_per_gather": 0,
    "max_parallel_maintenance_workers": 0,
    # A failed statement and its details would put users' text in the log.
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_checkpoints": "off",
    "timezone": "UTC",
}


def watch(folder: Folder, programs: Path, own_lock: int) -> None:
    server = _adopt(folder)
    last_wanted, in_vain = time.monotonic(), 0
    while folder.cluster.exists() and in_vain < MAX_LOOKS_IN_VAIN:
        in_vain += 1
        if server is None or not _is_alive(server):
            server = _adopt(folder) or _start(folder, programs)
        elif _has_lost_its_socket(folder, server):
            _stop(server)  # It makes a socket only as it starts.
            in_vain = 0
        elif time.time() - server.create_time() > 2:
            in_vain = 0
        time.sleep(POLL_SECONDS)
        with suppress(FileNotFoundError):
            if (nobody := folder.try_lock("clients")) is None:
                last_wanted = time.monotonic()
                continue
            with nobody:
                if time.monotonic() - last_wanted > LINGER_SECONDS:
                    # A new client waits on `clients`, and must then find no watcher.
                    _stop(server)
                    os.close(own_lock)
                    return
    _stop(server)


def _adopt(folder: Folder) -> psutil.Process | None:
    """The server that an earlier watcher left running. Its pid may be another program's by now."""
    pid_file = folder.cluster / "postmaster.pid"
    with suppress(FileNotFoundError, ValueError, psutil.Error):
        process = psutil.Process(abs(int(pid_file.read_text().partition("\n")[0])))
        if _is_alive(process) and process.name() == "postgres":
            return process if str(folder.cluster) in " ".join(process.cmdline()) else None
        pid_file.unlink()
        (folder.sockets / f".s.PGSQL.{PORT}.lock").unlink()
    return None


def _has_lost_its_socket(folder: Folder, server: psutil.Process) -> bool:
    """Once it has made the socket, it names the folder on the fifth line of its pid file."""
    socket = folder.sockets / f".s.PGSQL.{PORT}"
    with suppress(OSError, IndexError):
        if not socket.exists():
            lines = (folder.cluster / "postmaster.pid").read_text().splitlines()
            return lines[0] == str(server.pid) and bool(lines[4]) and not socket.exists()
    return False


def _start(folder: Folder, programs: Path) -> psutil.Process:
    folder.make_private(folder.sockets)
    command = [str(programs / "postgres"), "-D", str(folder.cluster), "-k", str(folder.sockets)]
    command += [f"--{name}={value}" for name, value in TUNING.items()]
    return psutil.Process(subprocess.Popen(command, **folder.process_options()).pid)


def _is_alive(process: psutil.Process) -> bool:
    try:
        process.wait(0)
    except psutil.TimeoutExpired:
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE
    return False


def _stop(server: psutil.Process | None) -> None:
    if server is not None:
        with suppress(psutil.NoSuchProcess):
            server.send_signal(signal.SIGINT)
        while _is_alive(server):
            time.sleep(0.02)


if __name__ == "__main__":
    watch(Folder(Path(sys.argv[1])), Path(sys.argv[2]), int(sys.argv[3]))
