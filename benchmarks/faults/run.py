"""One run: the load with its faults, and then the wait for the backlog."""

import logging
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from random import Random

import psycopg

from benchmarks.faults.clients import Client, Pace, Record, Tenant
from benchmarks.faults.deployment import Deployment, Laptop
from benchmarks.faults.harm import ACCIDENTS, FAULTS, Fault

logger = logging.getLogger(__name__)
POLL_SECONDS = 0.5


@dataclass(frozen=True, kw_only=True)
class Plan:
    seed: int = 1
    tenants: int = 3
    clients: int = 12
    faults: int = 288
    burst: int = 6  # writes that begin just before each fault
    pause: int = 2  # seconds after each fault
    seconds: int = 3600  # for the load, and again for the backlog


# Each loss of the cache is followed by a download.
ON_A_LAPTOP = Plan(tenants=2, clients=6, faults=2 * len(ACCIDENTS), burst=12, pause=10)


def tenants_of(site: Deployment, plan: Plan) -> list[Tenant]:
    """The tenants, and then an end user of each, all with the same `user_id`."""
    with ThreadPoolExecutor() as threads:
        keys = threads.map(site.new_key, [f"tenant{n}" for n in range(plan.tenants)])
    own = [Tenant(n, key, site.balancer) for n, key in enumerate(keys)]
    return own + [Tenant(len(own) + one.number, one.key, one.balancer, "ann", one) for one in own]


def strike(site: Deployment, tenants: list[Tenant], plan: Plan) -> tuple[Record, Counter[str]]:
    """Each fault falls on a burst of writes. One that finds nothing to hit does not count."""
    record, struck, pace = Record(), Counter[str](), Pace(plan.clients)
    deadline, aim = time.monotonic() + plan.seconds, Random()
    faults = _in_rounds(ACCIDENTS if isinstance(site, Laptop) else FAULTS, struck, plan.seed)
    with ThreadPoolExecutor(plan.clients) as threads:
        running = [
            threads.submit(Client(tenants[n % len(tenants)], n, record, pace, plan.seed).run)
            for n in range(plan.clients)
        ]
        try:
            while site.recovers() and struck.total() < plan.faults and time.monotonic() < deadline:
                pace.allow(plan.burst)
                time.sleep(aim.uniform(0.01, 0.02 * plan.burst))
                if (fault := next(faults))(site, aim):
                    struck[fault.__name__] += 1
                    progress = struck.total(), record.writes, fault.__name__
                    logger.info("Fault %d, after %d writes: %s", *progress)
                site.revive()
                time.sleep(plan.pause)
        finally:
            pace.stop()
            while wait(running, POLL_SECONDS).not_done:
                site.revive()
        for one in running:
            one.result()
    return record, struck


def _in_rounds(kinds: Sequence[Fault], struck: Counter[str], seed: int) -> Iterator[Fault]:
    """Every kind in each round, and then once more those that have missed."""
    chance = Random(seed)
    for rounds in count(1):
        yield from chance.sample(kinds, len(kinds))
        yield from [kind for kind in kinds if struck[kind.__name__] < rounds]


def drain(site: Deployment, seconds: float) -> dict[str, int]:
    """Waits for the workers to recover by themselves, and counts the jobs in each state."""
    deadline = time.monotonic() + seconds
    while "waiting" in (states := jobs(site)) and time.monotonic() < deadline:
        logger.info("Jobs: %s", states)
        site.revive()
        time.sleep(POLL_SECONDS * 4)
    return states


def jobs(site: Deployment) -> dict[str, int]:
    with suppress(psycopg.OperationalError), site.as_superuser() as connection:
        return dict(connection.execute("SELECT state, count(*) FROM memoryproject_job GROUP BY 1"))
    return {"waiting": 1}  # for the database
