"""One run: the load with its faults, and then the wait for the backlog."""

import logging
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from random import Random
from threading import Event

import psycopg

from benchmarks.faults.clients import Balancer, Client, Record, Tenant
from benchmarks.faults.deployment import Deployment, Laptop
from benchmarks.faults.harm import ACCIDENTS, FAULTS

logger = logging.getLogger(__name__)
POLL_SECONDS = 0.2


@dataclass(frozen=True, kw_only=True)
class Plan:
    seed: int = 1
    tenants: int = 8
    clients: int = 32
    writes: int = 20_000
    faults: int = 300
    seconds: float = 1800  # for the load, and again for the backlog


# Each loss of the cache is followed by a download.
ON_A_LAPTOP = Plan(tenants=2, clients=6, writes=600, faults=12)


def tenants_of(site: Deployment, plan: Plan) -> list[Tenant]:
    """The tenants, and then an end user of each, all with the same `user_id`."""
    balancer = Balancer(site.ports)
    with ThreadPoolExecutor() as threads:
        keys = threads.map(site.new_key, [f"tenant{n}" for n in range(plan.tenants)])
    own = [Tenant(n, key, balancer) for n, key in enumerate(keys)]
    return own + [Tenant(len(own) + one.number, one.key, balancer, "ann", one) for one in own]


def strike(site: Deployment, tenants: list[Tenant], plan: Plan) -> tuple[Record, Counter[str]]:
    """Faults are spread over the writes, in rounds of every kind and of those that missed."""
    record, struck, stopping = Record(), Counter[str](), Event()
    chance, deadline = Random(plan.seed), time.monotonic() + plan.seconds
    clients = [Client(tenants[n % len(tenants)], n, record, plan.seed) for n in range(plan.clients)]
    kinds = ACCIDENTS if isinstance(site, Laptop) else FAULTS
    coming, missed = [], []
    with ThreadPoolExecutor(plan.clients) as threads:
        running = [threads.submit(client.run, stopping) for client in clients]
        try:
            while time.monotonic() < deadline and not all(one.done() for one in running):
                if struck.total() >= plan.faults and record.writes >= plan.writes:
                    break
                if record.writes * (plan.faults + 1) >= (struck.total() + 1) * plan.writes:
                    if not coming:
                        coming, missed = missed + chance.sample(kinds, len(kinds)), []
                    if (fault := coming.pop())(site, chance):
                        struck[fault.__name__] += 1
                        progress = struck.total(), record.writes, fault.__name__
                        logger.info("Fault %d, after %d writes: %s", *progress)
                    else:
                        missed.append(fault)
                site.revive()
                time.sleep(POLL_SECONDS)
        finally:
            site.revive()
            stopping.set()
        for one in running:
            one.result()
    return record, struck


def drain(site: Deployment, plan: Plan) -> dict[str, int]:
    """Waits for the workers to recover by themselves, and counts the jobs in each state."""
    deadline = time.monotonic() + plan.seconds
    while "waiting" in (states := jobs(site)) and time.monotonic() < deadline:
        logger.info("Jobs: %s", states)
        site.revive()
        time.sleep(POLL_SECONDS * 10)
    return states


def jobs(site: Deployment) -> dict[str, int]:
    with suppress(psycopg.OperationalError), site.as_superuser() as connection:
        return dict(connection.execute("SELECT state, count(*) FROM memoryproject_job GROUP BY 1"))
    return {"waiting": 1}  # for the database
