"""`python -m benchmarks.faults`. Prints its findings as JSON, and exits with 1 on any breach."""

import argparse
import json
import logging
import os
import sys
import time
from dataclasses import asdict, replace
from pathlib import Path

from django.conf import settings

from benchmarks.faults import checks, run
from benchmarks.faults.deployment import Deployment, Laptop, deployed
from benchmarks.harness.processes import find_program
from benchmarks.harness.server import compile_packages
from memoryproject.datafolder import locations


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.faults")
    for name in asdict(run.Plan()):
        parser.add_argument(f"--{name}", type=int, default=argparse.SUPPRESS)
    parser.add_argument(
        "--laptop", action="store_true", help="Strike `up` and its files. It needs the network."
    )
    parser.add_argument("--logs", type=Path, default=Path("dist/benchmarks/faults"))
    parser.add_argument(
        "--unsafe-commits",
        action="store_true",
        help="Acknowledge writes before they reach the disk, to see the check fail.",
    )
    options = vars(parser.parse_args())
    logs, is_unsafe = options.pop("logs"), options.pop("unsafe_commits")
    is_laptop = options.pop("laptop")
    if not (is_laptop or find_program("pgbouncer")):
        parser.error("pgbouncer is not installed")
    settings.configure(CACHE_DIR=locations.cache_dir())
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s", datefmt="%X")
    compile_packages()
    plan = replace(run.ON_A_LAPTOP if is_laptop else run.Plan(), **options)
    # So that some suspensions outlast the idle transaction's timeout, which is half of this.
    os.environ["MEMORY_DATABASE_TIMEOUT_SECS"] = "20"
    with deployed(logs, Laptop if is_laptop else Deployment) as site:
        site.longest_suspension = 15
        tenants, began = run.tenants_of(site, plan), time.monotonic()
        if is_unsafe:
            _commit_lazily(site)
        record, struck = run.strike(site, tenants, plan)
        loaded, jobs_by_then = time.monotonic(), run.jobs(site)
        jobs = run.drain(site, plan.seconds)
        drained = time.monotonic()
        with site.as_superuser() as connection:
            judgements = connection.execute("SELECT FROM memory_judgement").rowcount
        breaches = checks.breaches(site, tenants, record)
        checked = time.monotonic()
    if struck.total() < plan.faults:
        breaches["too slow"] = [f"The plan was not carried out in {plan.seconds} s."]
    report = {
        "plan": asdict(plan),
        "writes": record.writes,
        "snapshots": len(record.sights),
        "erasures": len(record.erased),
        "judgements": judgements,
        "faults": struck,
        "calls repeated": dict(site.balancer.setbacks.most_common()),
        "jobs": {"when the load ended": jobs_by_then, "in the end": jobs},
        "seconds": {
            "load": round(loaded - began),
            "backlog": round(drained - loaded),
            "checks": round(checked - drained),
        },
        "breaches": {name: [len(cases), *cases[:5]] for name, cases in breaches.items()},
    }
    print(json.dumps(report, indent=2))
    sys.exit(bool(breaches))


def _commit_lazily(site: Deployment) -> None:
    with site.as_superuser() as connection:
        connection.execute("ALTER SYSTEM SET synchronous_commit = off")
        connection.execute("ALTER SYSTEM SET wal_writer_delay = '10s'")
        connection.execute("SELECT pg_reload_conf()")


if __name__ == "__main__":
    main()
