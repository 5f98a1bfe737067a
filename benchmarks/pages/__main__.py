"""Times each page as one memory grows, in a store of its own and with no model.

It fails if a page takes more than twice as long at the largest size as at the smallest.
"""

import argparse
import os
import tempfile

import django

from benchmarks.harness.report import note

WORST_RATIO = 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--facts", type=int, nargs="+", default=[10_000, 100_000])
    sizes = sorted(parser.parse_args().facts)
    with tempfile.TemporaryDirectory(prefix="memory-pages-") as folder:
        os.environ.pop("DATABASE_URL", None)
        os.environ |= {
            "DJANGO_SETTINGS_MODULE": "memoryproject.settings",
            "MEMORY_DATA_DIR": folder,
            "EMBEDDINGS_ENABLED": "false",
            "LIFECYCLE_ARCHIVAL_AGE_DAYS": "0",  # So that the upkeep page has all to look through.
        }
        django.setup()
        timings = measure(sizes)
    print("| Page | " + " | ".join(f"{size:,} facts (ms)" for size in sizes) + " | Ratio |")
    print("| --- |" + " ---: |" * (len(sizes) + 1))
    ratios = {page: timings[-1][page] / first for page, first in timings[0].items()}
    for page, ratio in ratios.items():
        figures = " | ".join(f"{1000 * seconds[page]:,.0f}" for seconds in timings)
        print(f"| {page} | {figures} | {ratio:.2f} |")
    if slow := [page for page, ratio in ratios.items() if ratio > WORST_RATIO]:
        raise SystemExit(f"Grows with the memory: {', '.join(slow)}.")


def measure(sizes: list[int]) -> list[dict[str, float]]:
    from accounts.tenants import owner_of, principal_of
    from benchmarks.pages.filling import Filler
    from benchmarks.pages.timing import time_pages
    from memoryproject.server import store

    store.open_store()
    try:
        membership = owner_of("pages", create=True)
        filler, timings = Filler(principal_of(membership)), []
        for size in sizes:
            note(f"Growing to {size:,} facts")
            filler.grow_to(size)
            timings.append(time_pages(membership))
        return timings
    finally:
        store.close_store()


if __name__ == "__main__":
    main()
