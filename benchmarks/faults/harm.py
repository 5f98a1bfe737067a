"""The faults. Each returns whether it found something to hit."""

import os
import shutil
import signal
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from random import Random
from typing import Any

import psutil
import psycopg

from benchmarks.faults.deployment import Deployment, Laptop, Service

Fault = Callable[[Any, Random], bool]
LOOK_SECONDS = 0.1
AIM_SECONDS = 6
PORT_SECONDS = 60
LEASE_SECONDS = 120
WATCHER = "memoryproject.server.watcher"
# Taking a job moves its `due_at` on by the lease. One that was taken long ago has lost its worker.
TAKEN = f"""
    SELECT FROM memoryproject_job WHERE state = 'waiting' AND holder IS NOT NULL
    AND due_at > now() + interval '{LEASE_SECONDS - 2} s'
"""
IN_A_WRITE = """
    SELECT FROM pg_stat_activity WHERE state = 'idle in transaction' AND backend_xid IS NOT NULL
    AND now() - state_change BETWEEN interval '35 ms' AND interval '500 ms'
"""


def kill_web_process(site: Deployment, chance: Random) -> bool:
    return _kill([fork for web in _a_busy_web(site, chance) for fork in web.descendants()])


def kill_web_replica(site: Deployment, chance: Random) -> bool:
    for web in (webs := _a_busy_web(site, chance)):
        web.kill()
    return bool(webs)


def kill_busy_worker(site: Deployment, chance: Random) -> bool:
    """The busiest: a process that only passes tasks on uses the processor too, now and then."""
    used = _use_by_fork(site) if _catch(site, [], TAKEN) else {}
    return _kill(sorted(filter(used.get, used), key=used.__getitem__)[-1:])


def kill_judging_worker(site: Deployment, chance: Random) -> bool:
    """The forks of both clusters, since a job does not say which has taken it."""
    clusters = _awake(site.workers)
    if not _catch(site, clusters, f"{TAKEN} AND kind = 'judge'"):
        return False
    killed = _kill([fork for cluster in clusters for fork in cluster.descendants()])
    _signal(clusters, signal.SIGCONT)
    return killed


def suspend_web_replica(site: Deployment, chance: Random) -> bool:
    return _suspend_in_a_write(site, _a_busy_web(site, chance), chance)


def suspend_worker_cluster(site: Deployment, chance: Random) -> bool:
    return _suspend_in_a_write(site, _awake(site.workers), chance)


def delete_socket_folder(site: Deployment, chance: Random) -> bool:
    was_there = site.folder.sockets.exists()
    shutil.rmtree(site.folder.sockets, ignore_errors=True)
    return was_there


def kill_idle_worker(site: Deployment, chance: Random) -> bool:
    """Any waiting process of a cluster, including those that only pass tasks on."""
    idle = [fork for fork, seconds in _use_by_fork(site).items() if not seconds]
    return _kill(chance.sample(idle, min(1, len(idle))))


def kill_worker_cluster(site: Deployment, chance: Random) -> bool:
    if is_at_work := _catch(site, [], TAKEN):
        chance.choice(site.workers).kill()
    return is_at_work


def kill_postgresql(site: Deployment, chance: Random) -> bool:
    return _kill(_postgresql(site)[1:])


def fail_embeddings(site: Deployment, chance: Random) -> bool:
    site.endpoint.fails_until = time.monotonic() + chance.uniform(1, 4)
    return True


def hang_embeddings(site: Deployment, chance: Random) -> bool:
    site.endpoint.hangs_until = time.monotonic() + chance.uniform(1, 4)
    return True


FAULTS: list[Fault] = [
    kill_web_process,
    kill_web_replica,
    kill_busy_worker,
    kill_judging_worker,
    suspend_web_replica,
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
    site.up.process.wait()
    for _ in range(PORT_SECONDS):
        with suppress(OSError), socket.create_server(("127.0.0.1", site.ports[0])):
            return True
        time.sleep(1)
    site.troubles.append(f"The port was still held {PORT_SECONDS} s after `up` was killed.")
    return True


def suspend_up(site: Laptop, chance: Random) -> bool:
    """With all that it started and PostgreSQL, as when the lid is closed."""

    def each(act: Callable[[psutil.Process], None]) -> None:
        for victim in victims:
            with suppress(psutil.NoSuchProcess):
                act(victim)

    victims = {psutil.Process(site.up.process.pid), *site.up.descendants(), *_postgresql(site)}
    each(psutil.Process.suspend)
    time.sleep(chance.uniform(1, site.longest_suspension))
    each(psutil.Process.resume)
    return True


def delete_cache_folder(site: Laptop, chance: Random) -> bool:
    """A new process must then work too, though it has none of the models in its memory."""
    shutil.rmtree(site.cache, ignore_errors=True)
    _must_succeed(site, "assemble-context", "--tenant", "tenant0", "--query", "Who has a Fiesta?")
    return True


def truncate_model_file(site: Laptop, chance: Random) -> bool:
    """Only a new process reads it, so `up` is started again."""
    name = chance.choice(["tokenizer.json", "onnx/model_quantized.onnx"])
    with _truncated(site, f"models/*--Xenova--all-MiniLM-L6-v2/snapshots/*/{name}") as is_hit:
        if is_hit:
            site.up.process.terminate()
            site.up.process.wait()
            site.recovers()
    return is_hit


def truncate_parser_file(site: Laptop, chance: Random) -> bool:
    """Few sentences need the parser, so it is left to `doctor --fix`."""
    with _truncated(site, "parser-*/**/tok2vec/model") as is_hit:
        if is_hit:
            _must_succeed(site, "doctor", "--fix")
    return is_hit


ACCIDENTS: list[Fault] = [
    kill_up,
    suspend_up,
    kill_postgresql,
    delete_socket_folder,
    delete_cache_folder,
    truncate_model_file,
    truncate_parser_file,
]


@contextmanager
def _truncated(site: Laptop, pattern: str) -> Iterator[bool]:
    """Says whether there is such a file. By the end of the block it has to be whole again."""
    if not (file := next(site.cache.glob(pattern), None)):
        yield False
        return
    whole = file.read_bytes()
    os.truncate(file, 1000)
    yield True
    if not (file.exists() and file.read_bytes() == whole):
        site.troubles.append(f"{file.name} was not mended.")


def _must_succeed(site: Deployment, *arguments: str) -> None:
    try:
        site.command(*arguments)
    except SystemExit as failure:
        site.troubles.append(str(failure))


def _postgresql(site: Deployment) -> list[psutil.Process]:
    """Its watcher, the server, and its backends."""
    with suppress(FileNotFoundError, ValueError, psutil.NoSuchProcess):
        pid = (site.folder.cluster / "postmaster.pid").read_text().partition("\n")[0]
        server = psutil.Process(int(pid))
        watcher = psutil.Process(server.ppid())
        # An orphan's parent is a process that is none of ours.
        if str(site.folder.cluster) in server.cmdline() and WATCHER in watcher.cmdline():
            return [watcher, server, *server.children()]
    return []


def _awake(services: list[Service]) -> list[Service]:
    return [service for service in services if service.suspended_until < time.monotonic()]


def _a_busy_web(site: Deployment, chance: Random) -> list[Service]:
    """One that has calls in hand, or none."""
    busy = _awake([site.webs[site.ports.index(port)] for port in site.balancer.busy()])
    return chance.sample(busy, min(1, len(busy)))


def _catch(site: Deployment, services: list[Service], query: str) -> bool:
    """Stops them again and again, until the query finds a row. They then stay stopped."""
    deadline = time.monotonic() + AIM_SECONDS
    with suppress(psycopg.OperationalError), site.as_superuser() as connection:
        while time.monotonic() < deadline:
            _signal(services, signal.SIGSTOP)
            time.sleep(0.04)
            if connection.execute(query).rowcount:
                return True
            _signal(services, signal.SIGCONT)
            time.sleep(0.04)
    _signal(services, signal.SIGCONT)
    return False


def _suspend_in_a_write(site: Deployment, services: list[Service], chance: Random) -> bool:
    if not (services and _catch(site, services, IN_A_WRITE)):
        return False
    seconds = chance.uniform(1, site.longest_suspension)
    for service in services:
        service.suspended_until = time.monotonic() + seconds
    threading.Timer(seconds, _signal, [services, signal.SIGCONT]).start()
    return True


def _signal(services: list[Service], number: int) -> None:
    for service in services:
        service.send(number)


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
