"""`python -m benchmarks.limits`. Prints its findings as JSON, and exits with 1 on any breach."""

import argparse
import json
import resource
import sys
from random import Random

from benchmarks.harness import report
from benchmarks.harness.server import Tenant, running
from benchmarks.limits.trials import MIB, TRIALS, Trial
from benchmarks.load.requests import note

NOTES = 200  # Enough to fill the largest budget.


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.limits")
    parser.add_argument("--cap", type=int, default=1536, metavar="MIB", help="For each process.")
    cap = parser.parse_args().cap
    if not _cap_memory(cap * MIB):
        parser.error("this system does not enforce RLIMIT_DATA")
    findings, breaches, chance = {}, [], Random(1)
    with running() as server:
        tenant = Tenant(server, "limits")
        tenant.load({"content": note(chance)} for _ in range(NOTES))
        for trial in TRIALS:
            report.note(trial.name)
            with server.peak_mb() as peak:
                findings[trial.name], broken = _try(trial, tenant)
            findings[trial.name]["web_mb"] = round(peak["web_mb"])
            breaches += [f"{trial.name}: {breach}" for breach in broken]
    print(json.dumps({"cap_mib": cap, **findings, "breaches": breaches}, indent=2))
    sys.exit(bool(breaches))


def _cap_memory(size: int) -> bool:
    """Every process that we start inherits the cap, PostgreSQL too. Says whether it bites."""
    resource.setrlimit(resource.RLIMIT_DATA, (size, size))
    try:
        bytes(size)
    except MemoryError:
        return True
    return False


def _try(trial: Trial, tenant: Tenant) -> tuple[dict[str, object], list[str]]:
    at, past = trial.attempt(tenant, trial.limit), trial.attempt(tenant, trial.limit + 1)
    refusal = past.reply.get("error", "")
    broken = [] if at.worked and "error" not in at.reply else [f"failed at the limit: {at.reply}"]
    if trial.named_as is None:
        broken += [] if past.worked else [f"failed past the limit: {past.reply}"]
    elif past.worked or trial.named_as not in refusal:
        broken.append(f"no refusal that names the limit: {past.reply}")
    seconds = {"at": round(at.seconds, 3), "past": round(past.seconds, 3)}
    return {"seconds": seconds, "kind": past.reply.get("kind"), "refusal": refusal}, broken


if __name__ == "__main__":
    main()
