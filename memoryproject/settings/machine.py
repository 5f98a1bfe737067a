"""How many web processes suit this machine, or this container's share of it."""

import os
from contextlib import suppress
from pathlib import Path

CGROUP = Path("/sys/fs/cgroup")
MAX_PROCESSES = 4
BYTES_EACH = 2**29


def web_processes() -> int:
    """One for each core: a single process leaves two partly idle, waiting for Python's lock."""
    has_affinity = hasattr(os, "sched_getaffinity")
    cores = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    bounds = [MAX_PROCESSES, cores]
    with suppress(OSError, ValueError):  # Without a limit, it says "max".
        quota, period = map(int, (CGROUP / "cpu.max").read_text().split())
        bounds.append(quota // period)
    with suppress(OSError, ValueError):
        bounds.append(int((CGROUP / "memory.max").read_text()) // BYTES_EACH)
    return max(1, min(bounds))
