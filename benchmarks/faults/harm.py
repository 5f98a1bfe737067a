"""The faults. Each returns whether it found something to hit."""

import os
import shutil
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from random import Random

import psutil
import psycopg

from benchmarks.faults.deployment import Deployment, Laptop

LOOK_SECONDS = 0.1
PORT_SECONDS = 60


def kill_web_process(site: Deployment, chance: Random) -> bool:
    return _kill(chance.choice(site.webs).descendants()[:1])


def kill_web_replica(site: Deployment, chance: Random) -> bool:
    chance.choice(site.webs).kill()
    return True


def kill_busy_worker(site: Deployment, chance: Random) -> bool:
    """The busiest: a process that only passes tasks on uses the processor too, now and then."""
    used = _use_by_fork(site)
    return _kill(sorted(filter(used.get, used), key=used.__getitem__)[-1:])


def kill_judging_worker(site: Deployment, chance: Random) -> bool:
    held = (
        "SELECT FROM memoryproject_job WHERE kind = 'judge' AND state = 'waiting' AND attempts > 0"
    )
    with suppress(psycopg.OperationalError), site.as_superuser() as connection:
        for _ in range(100):
            if connection.execute(f"{held} AND holder IS NOT NULL LIMIT 1").rowcount:
                return _kill([fork for one in site.workers for fork in one.descendants()])
            time.sleep(0.01)
    return False


def suspend_web_process(site: Deployment, chance: Random) -> bool:
    victims = chance.choice(site.webs).descendants()[:1]
    return _suspend(victims, chance.uniform(1, site.longest_suspension))


def suspend_worker_cluster(site: Deployment, chance: Random) -> bool:
    victims = chance.choice(site.workers).descendants()
    return _suspend(victims, chance.uniform(1, site.longest_suspension))


def delete_socket_folder(site: Deployment, chance: Random) -> bool:
    was_there = site.folder.sockets.exists()
    shutil.rmtree(site.folder.sockets, ignore_errors=True)
    return was_there


def kill_idle_worker(site: Deployment, chance: Random) -> bool:
    """Any waiting process of a cluster, including those that only pass tasks on."""
    idle = [fork for fork, seconds in _use_by_fork(site).items() if not seconds]
    return _kill(chance.sample(idle, min(1, len(idle))))


def kill_worker_cluster(site: Deployment, chance: Random) -> bool:
    chance.choice(site.workers).kill()
    return True


def kill_postgresql(site: Deployment, chance: Random) -> bool:
    with suppress(FileNotFoundError, ValueError, psutil.NoSuchProcess):
        pid = (site.folder.cluster / "postmaster.pid").read_text().partition("\n")[0]
        server = psutil.Process(int(pid))
        if str(site.folder.cluster) in server.cmdline():
            return _kill([server, *server.children()])
    return False


def fail_embeddings(site: Deployment, chance: Random) -> bool:
    site.endpoint.fails_until = time.monotonic() + chance.uniform(1, 4)
    return True


def hang_embeddings(site: Deployment, chance: Random) -> bool:
    site.endpoint.hangs_until = time.monotonic() + chance.uniform(1, 4)
    return True


FAULTS: list[Callable[[Deployment, Random], bool]] = [
    kill_web_process,
    kill_web_replica,
    kill_busy_worker,
    kill_judging_worker,
    suspend_web_process,
    suspend_worker_cluster,
    delete_socket_folder,
    kill_idle_worker,
    kill_worker_cluster,
    kill_postgresql,
    fail_embeddings,
    hang_embeddings,
]


def kill_up(site: Laptop, chance: Random) -> bool:
    """And not its children, which have to let go of the port by themselves."""
    site.up.process.kill()
    for _ in range(PORT_SECONDS):
        with suppress(OSError), socket.create_server(("127.0.0.1", site.ports[0])):
            return True
        time.sleep(1)
    site.troubles.append(f"The port was still held {PORT_SECONDS} s after `up` was killed.")
    return True


def suspend_up(site: Laptop, chance: Random) -> bool:
    """With PostgreSQL, as when the lid is closed."""
    return _suspend(site.up.descendants(), chance.uniform(1, site.longest_suspension))


def delete_cache_folder(site: Laptop, chance: Random) -> bool:
    was_there = site.cache.exists()
    shutil.rmtree(site.cache, ignore_errors=True)
    return was_there


def truncate_model_file(site: Laptop, chance: Random) -> bool:
    """Only a new process reads it, so `up` is started again."""
    loaded = "models/*--Xenova--all-MiniLM-L6-v2/blobs/*", "parser-*/**/tok2vec/model"
    files = sorted(file for pattern in loaded for file in site.cache.glob(pattern))
    if not (files := [file for file in files if file.stat().st_size > 1000]):
        return False
    os.truncate(chance.choice(files), 1000)
    site.up.process.terminate()
    return True


ACCIDENTS: list[Callable[[Laptop, Random], bool]] = [
    kill_up,
    suspend_up,
    kill_postgresql,
    delete_socket_folder,
    delete_cache_folder,
    truncate_model_file,
]


def _use_by_fork(site: Deployment) -> dict[psutil.Process, float]:
    """The clusters' processes, and for how long each used the processor just now."""
    before = {fork: _used(fork) for worker in site.workers for fork in worker.descendants()}
    time.sleep(LOOK_SECONDS)
    return {fork: max(0, _used(fork) - used) for fork, used in before.items()}


def _used(process: psutil.Process) -> float:
    with suppress(psutil.NoSuchProcess):
        return sum(process.cpu_times()[:2])
    return 0


def _kill(victims: list[psutil.Process]) -> bool:
    killed = False
    for victim in victims:
        with suppress(psutil.NoSuchProcess):
            victim.kill()
            killed = True
    return killed


def _suspend(victims: list[psutil.Process], seconds: float) -> bool:
    def each(act: Callable[[psutil.Process], None]) -> None:
        for victim in victims:
            with suppress(psutil.NoSuchProcess):
                act(victim)

    each(psutil.Process.suspend)
    threading.Timer(seconds, each, [psutil.Process.resume]).start()
    return bool(victims)
