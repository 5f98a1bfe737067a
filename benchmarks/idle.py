"""`python -m benchmarks.idle`: what `up` holds and uses after some work and a rest. Linux only."""

import argparse
import json
import time

import psutil

from benchmarks.harness.server import Server, Tenant, running

REST_SECONDS = 135  # A worker ends its cluster after two minutes.


def family_of(server: Server) -> dict[str, list[psutil.Process]]:
    up = psutil.Process(server.process.pid)
    everyone = [up, *up.children(recursive=True)]
    database = [one for one in everyone if one.name() == "postgres"]
    return {"ours": [one for one in everyone if one not in database], "postgresql": database}


def held_mb(processes: list[psutil.Process]) -> int:
    """Proportional set size, which counts a page that forks share once."""
    return round(sum(one.memory_full_info().pss for one in processes if one.is_running()) / 1e6)


def used_seconds(processes: list[psutil.Process]) -> float:
    """With that of their children who have ended."""
    return sum(sum(one.cpu_times()[:4]) for one in processes if one.is_running())


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.idle")
    parser.add_argument("--seconds", type=int, default=60, help="For how long to watch it.")
    seconds = parser.parse_args().seconds
    with running() as server:
        tenant = Tenant(server, "idle")
        tenant.call("ingest", content="I moved to Porto in March, and I now work at Acme.")
        while tenant.call("assemble_context", query="Where do I live?")["pending"]:
            time.sleep(0.5)
        working = {name: held_mb(own) for name, own in family_of(server).items()}
        time.sleep(REST_SECONDS)
        before = {name: used_seconds(own) for name, own in family_of(server).items()}
        time.sleep(seconds)
        report = {
            name: {
                "working_mb": working[name],
                "idle_mb": held_mb(own),
                "idle_percent_of_a_core": round(
                    100 * (used_seconds(own) - before[name]) / seconds, 2
                ),
            }
            for name, own in family_of(server).items()
        }
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
