"""Whether a table's cost follows its rows: `python -m benchmarks.tables`.

Imports, shows and erases a list of orders at each size, in a throwaway store. Times are the
processor's, parser and database included. It fails if a row costs twice as much in the largest.
"""

import argparse
import io
import resource
import time
from collections.abc import Callable
from random import Random

import psutil

from benchmarks.updates.tenants import new_owner, throwaway_store

CUSTOMERS = ("Acme", "Birch", "Corvid", "Delta", "Elm", "Fjord", "Garnet", "Halden")
PRODUCTS = ("Kiln", "Glaze", "Clay", "Wheel", "Brush", "Sponge")
STATUSES = ("pending", "shipped", "cancelled")
WORST_RATIO = 2


def orders(rows: int, *, numbered: bool) -> bytes:
    chance = Random(rows)
    lines = ["Order," * numbered + "Customer,Product,Quantity,Price,Status"]
    for number in range(rows):
        bought = f"{chance.choice(PRODUCTS)},{chance.randint(1, 99)},{chance.randint(5, 900)}"
        order = f"{chance.choice(CUSTOMERS)},{bought},{chance.choice(STATUSES)}"
        lines.append(f"SO-{number}," * numbered + order)
    return "\n".join(lines).encode()


def measure(table: bytes) -> dict[str, float]:
    from django.db import connection

    from memoryproject.operations.browse.overview import overview
    from memoryproject.operations.imports.uploads import import_upload
    from memoryproject.operations.jobs import runner
    from memoryproject.toolsets.native import OPERATIONS

    actor = new_owner()
    database = psutil.Process(connection.connection.info.backend_pid)

    def seconds(step: Callable[[], object]) -> float:
        def spent() -> float:
            parser = resource.getrusage(resource.RUSAGE_CHILDREN)
            return time.process_time() + sum(parser[:2]) + sum(database.cpu_times()[:2])

        start = spent()
        step()
        return spent() - start

    def importing() -> None:
        import_upload(actor, io.BytesIO(table), "orders.csv", {})
        while runner.work(actor.tenant_id):
            pass

    def showing() -> None:
        overview(actor, {})
        if proposals := OPERATIONS["list_proposals"](actor, {})["total"]:
            raise SystemExit(f"The table raised {proposals} proposals.")
        OPERATIONS["assemble_context"](actor, {"query": "What has Acme ordered?"})

    def erasing() -> None:
        OPERATIONS["erase"](actor, {"source_id": "orders.csv", "confirmed": True})

    return {"Import": seconds(importing), "Show": seconds(showing), "Erase": seconds(erasing)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[500, 5000])
    parser.add_argument("--numbered", action="store_true", help="Lead with an order's number.")
    options = parser.parse_args()
    with throwaway_store():
        measure(orders(20, numbered=options.numbered))  # This loads the models.
        print("| Rows | Import (s) | Show (s) | Erase (s) |\n| ---: | ---: | ---: | ---: |")
        per_row = []
        for rows in sorted(options.rows):
            times = measure(orders(rows, numbered=options.numbered))
            per_row.append({step: spent / rows for step, spent in times.items()})
            print(f"| {rows:,} | " + " | ".join(f"{spent:.2f}" for spent in times.values()) + " |")
    ratios = {step: per_row[-1][step] / per_row[0][step] for step in per_row[0]}
    print("| Ratio for a row | " + " | ".join(f"{ratio:.2f}" for ratio in ratios.values()) + " |")
    if slow := [step for step, ratio in ratios.items() if ratio > WORST_RATIO]:
        raise SystemExit(f"Grows faster than the table: {', '.join(slow)}.")


if __name__ == "__main__":
    main()
