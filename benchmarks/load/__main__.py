"""`python -m benchmarks.load`. Prints its figures as JSON, and exits with 1 on any breach."""

import argparse
import json
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from random import Random
from statistics import median
from typing import Any

import psutil

from benchmarks.harness import report
from benchmarks.harness.server import LARGEST_BODY, Server, Tenant, running
from benchmarks.load import crowd, requests

TENANTS, NOTES = 4, 500
CLIENTS = (1, 8, 32)
MAX_PROCESSES = 4  # Their connections must fit in the embedded server.
# A web process admits 256 requests, and the bytes of 8 of the largest bodies.
TOO_MANY, TOO_MANY_LARGE = 512, 64
MAX_GROWTH_MB = 512  # The large bodies that are on offer at any moment come to as much.
BACKLOG_SECONDS = 60
QUICK = 0.25  # The longest that a refusal may take, as a share of an answer in the same round.
# Eight clients get this many times one client's recalls, unless the processor is as busy as this.
MIN_GAIN, BUSY_PERCENT = 1.5, 90


class Run:
    def __init__(self, server: Server, seconds: float) -> None:
        self.server, self.seconds, self.chance = server, seconds, Random(1)
        with ThreadPoolExecutor() as threads:
            self.tenants = list(threads.map(lambda n: Tenant(server, f"t{n}"), range(TENANTS)))
        for tenant in self.tenants:
            tenant.load({"content": requests.note(self.chance)} for _ in range(NOTES))
        self.figures: dict[str, dict[str, Any]] = {}
        self.breaches: list[str] = []

    def send(
        self, request: Callable[[Random], bytes], clients: int, seconds: float
    ) -> crowd.Outcomes:
        return crowd.send(
            self.tenants, request, clients=clients, seconds=seconds, chance=self.chance
        )

    def measure(
        self, name: str, request: Callable[[Random], bytes], clients: int, *, fits: bool = True
    ) -> None:
        name, before = f"{name}, {clients} at once", self.server.memory_mb()["web_mb"]
        report.note(name)
        psutil.cpu_percent()
        with self.server.peak_mb() as peak:
            outcomes = self.send(request, clients, self.seconds * (1 if fits else 2))
        self.figures[name] = outcomes.figures() | {
            "processor_busy_percent": psutil.cpu_percent(),
            "web_mb": {"before": round(before), "peak": round(peak["web_mb"])},
            "backlog_seconds": self.catch_up(),
        }
        broken = {
            "some replies were neither answers nor refusals": outcomes.wrong,
            "nothing was answered": not outcomes.answered,
            "some were turned away": fits and (outcomes.refused or outcomes.put_off),
            "nothing was refused": not fits and not outcomes.refused,
            # Not asked of large bodies, whose refusals include the time to send them.
            "refusals were slow": clients >= TOO_MANY
            and outcomes.refused
            and median(outcomes.refused) > QUICK * median(outcomes.answered or [0]),
            "memory grew too much": peak["web_mb"] - before > MAX_GROWTH_MB,
        }
        self.breaches += [f"{name}: {breach}" for breach, holds in broken.items() if holds]

    def catch_up(self) -> float:
        """How long the worker needs to catch up. It also leaves the next round a quiet server."""
        began = time.monotonic()
        while any(one.call("assemble_context", query="x")["pending"] for one in self.tenants):
            if time.monotonic() - began > BACKLOG_SECONDS:
                self.breaches.append("The worker did not catch up.")
                break
            time.sleep(0.3)
        return round(time.monotonic() - began, 1)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.load")
    parser.add_argument("--seconds", type=float, default=5, help="For each round.")
    parser.add_argument(
        "--processes",
        type=int,
        default=min(os.cpu_count() or 1, MAX_PROCESSES),
        help="Web processes; by default one for each core, as a service has. A laptop has one.",
    )
    given = parser.parse_args()
    os.environ["WEB_CONCURRENCY"] = str(given.processes)
    with running() as server:
        run = Run(server, given.seconds)
        run.send(requests.mix, 8, seconds=2)  # Warms the caches and the worker's models.
        run.catch_up()
        for request in (requests.recall, requests.mix, requests.write):
            for clients in CLIENTS:
                run.measure(request.__name__, request, clients)
        one, eight = (run.figures[f"recall, {clients} at once"] for clients in (1, 8))
        has_gained = eight["answers_per_second"] >= MIN_GAIN * one["answers_per_second"]
        if not has_gained and eight["processor_busy_percent"] < BUSY_PERCENT:
            run.breaches.append("More clients got no more recalls, though a core was free.")
        run.measure("overload", requests.mix, TOO_MANY * given.processes, fits=False)
        large = requests.recall(run.chance).ljust(LARGEST_BODY)
        run.measure("large bodies", lambda _: large, TOO_MANY_LARGE, fits=False)
        run.measure("recall afterwards", requests.recall, 8)
    print(json.dumps(run.figures | {"breaches": run.breaches}, indent=2))
    sys.exit(bool(run.breaches))


if __name__ == "__main__":
    main()
