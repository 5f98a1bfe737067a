"""How many web processes suit this machine, or this container's share of it."""

import os
from contextlib import suppress
from pathlib import Path

CGROUP = Path("/sys/fs/cgroup")
MAX_PROCESSES = 4
# A process keeps about two cores busy, since the models and PostgreSQL run outside Python's lock.
CORES_EACH, BYTES_EACH = 2, 2**29


def web_processes() -> int:
    has_affinity = hasattr(os, "sched_getaffinity")
    cores = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    bounds = [MAX_PROCESSES, cores // CORES_EACH]
    with suppress(OSError, ValueError):  # Without a limit, it says "max".
        quota, period = map(int, (CGROUP / "cpu.max").read_text().split())
        bounds.append(quota // period // CORES_EACH)
    with suppress(OSError, ValueError):
        bounds.append(int((CGROUP / "memory.max").read_text()) // BYTES_EACH)
    return max(1, min(bounds))
