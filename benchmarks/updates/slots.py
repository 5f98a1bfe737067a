"""How long a new value takes in a slot that already has few values, or many.

    python -m benchmarks.updates.slots [SIZE...]

Each figure is the median time of a whole `extract`, from the sentence to its stored timeline.
"""

import argparse
import statistics
import time
from datetime import UTC, datetime, timedelta

from benchmarks.updates.tenants import Call, caller, new_owner, throwaway_store

FIRST_DAY = datetime(2000, 1, 1, tzinfo=UTC)
TRIES = 30


def reading(value: int, day: float) -> dict:
    return {
        "content": f"The Heron budget is ${value:,}.",
        "t_ref": FIRST_DAY + timedelta(days=day),
    }


def filled(size: int) -> Call:
    from memory.sources.drafts import Draft
    from memoryproject.operations.jobs import runner
    from memoryproject.operations.write.storing import store_drafts

    owner = new_owner()
    stored = store_drafts(owner, [Draft(**reading(day + 1, day)) for day in range(size)])
    if errors := runner.finish(owner.tenant_id, [each.episode.pk for each in stored]):
        raise SystemExit(" ".join(errors))
    return caller(owner)


def milliseconds(call: Call, value: int, day: float) -> float:
    began = time.perf_counter()
    if not call("extract", **reading(value, day))["changes"]:
        raise SystemExit("The new value did not reach the slot.")
    return 1000 * (time.perf_counter() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("sizes", nargs="*", type=int, default=[50, 5000], metavar="SIZE")
    sizes = parser.parse_args().sizes
    with throwaway_store():
        tenants = {size: filled(size) for size in sizes}
        for number, (place, share) in enumerate({"latest": 1, "middle": 0.5, "first": 0}.items()):
            times: dict[int, list[float]] = {size: [] for size in sizes}
            for step in range(1, TRIES + 1):  # The sizes take turns, so that noise hits them alike.
                for size, call in tenants.items():
                    day = int(size * share) - 1 + step / (TRIES + 1)
                    times[size].append(milliseconds(call, (number + 1) * 10**6 + step, day))
            medians = (f"{n:,} values {statistics.median(own):.1f} ms" for n, own in times.items())
            print(f"{place}: {'; '.join(medians)}")


if __name__ == "__main__":
    main()
