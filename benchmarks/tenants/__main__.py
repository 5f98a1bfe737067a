"""`python -m benchmarks.tenants`. Prints its figures as JSON, and exits with 1 on any breach."""

import argparse
import json
import subprocess
import sys
import time
from random import Random
from statistics import median

from benchmarks.harness.report import note
from benchmarks.harness.server import Tenant, content_of, running, tool_call
from benchmarks.load import requests

NOTES = 200
MAX_RATIO = 1.5
# A write that waited for the build would take about as long as it, or as its first step.
MAX_SHARE_OF_BUILD = 0.25
PAUSE_SECONDS = 0.2  # between writes, to stay within the default plan


def seconds_for(tenants: list[Tenant], request: bytes) -> list[float]:
    """Each in turn, so that a change in the machine's speed touches both."""
    responses = [tenant.send(request) for tenant in tenants]
    for response in responses:
        content_of(response.body.decode())
    return [response.seconds for response in responses]


def write(tenants: list[Tenant], chance: Random) -> list[float]:
    """`extract` returns once the vector is stored too."""
    time.sleep(PAUSE_SECONDS)
    return seconds_for(tenants, tool_call("extract", content=requests.note(chance)))


def compared(pairs: list[list[float]]) -> dict[str, float]:
    alone, beside = zip(*pairs, strict=True)
    return {
        "calls": len(pairs),
        "alone_ms": round(1000 * median(alone), 1),
        "beside_ms": round(1000 * median(beside), 1),
        "ratio": round(median(beside) / median(alone), 2),
        "slowest_alone_ms": round(1000 * max(alone)),
        "slowest_beside_ms": round(1000 * max(beside)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.tenants")
    parser.add_argument("--tenants", type=int, default=1000, help="Each has a vector index.")
    parser.add_argument("--vectors", type=int, default=10_000, help="In the one that is built.")
    parser.add_argument("--queries", type=int, default=100)
    given, chance = parser.parse_args(), Random(1)
    notes = [{"content": requests.note(chance)} for _ in range(NOTES)]
    with running() as quiet, running() as crowded:
        twins = [Tenant(quiet, "small"), Tenant(crowded, "small")]
        for twin in twins:
            twin.load(notes)
        note(f"Adding {given.tenants:,} tenants")
        command = [sys.executable, "-m", "benchmarks.tenants.crowd"]
        command += [str(given.tenants), str(given.vectors)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, env=crowded.env, **pipes) as crowd:
            if not crowd.stdout.readline():
                raise SystemExit("The other tenants could not be made.")
            for _ in range(3):  # Loads the models.
                write(twins, chance)
                seconds_for(twins, requests.recall(chance))
            recalls = [seconds_for(twins, requests.recall(chance)) for _ in range(given.queries)]
            crowd.stdin.write(b"build\n")
            crowd.stdin.flush()
            began, writes = time.monotonic(), [write(twins, chance)]
            while crowd.poll() is None:
                writes.append(write(twins, chance))
            build_ms = round(1000 * (time.monotonic() - began))
    recall, writing = compared(recalls), compared(writes)
    delay_ms = writing["slowest_beside_ms"] - writing["slowest_alone_ms"]
    broken = {
        "the index was not built": crowd.returncode,
        "recalls are slower beside the others": recall["ratio"] > MAX_RATIO,
        "writes are slower during the build": writing["ratio"] > MAX_RATIO,
        "a write waited for the build": delay_ms > MAX_SHARE_OF_BUILD * build_ms,
    }
    breaches = [breach for breach, holds in broken.items() if holds]
    figures = {"recalls": recall, "writes during a build": writing, "build_ms": build_ms}
    print(json.dumps(figures | {"breaches": breaches}, indent=2))
    sys.exit(bool(breaches))


if __name__ == "__main__":
    main()
