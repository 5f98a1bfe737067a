"""Times each page on a small memory and on a large one, with no model.

It fails if a page takes more than twice as long on the large one.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.pages.stores import open_stores

WORST_RATIO, TRIES = 2, 7


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--facts", type=int, nargs=2, default=[10_000, 100_000])
    parser.add_argument("--keep", type=Path, help="a folder in which to keep and reuse the stores")
    asked = parser.parse_args()
    sizes, slow = sorted(asked.facts), []
    with (
        tempfile.TemporaryDirectory(prefix="memory-pages-") as scratch,
        open_stores(asked.keep or Path(scratch), sizes) as stores,
    ):
        print("| Page | " + " | ".join(f"{size:,} facts (ms)" for size in sizes) + " | Ratio |")
        print("| --- | ---: | ---: | ---: |")
        for page in stores[0].pages():
            # By turns, so that whatever else the machine does falls on both alike.
            tries = [[store.seconds(page) for store in stores] for _ in range(TRIES)]
            small, large = (1000 * min(own) for own in zip(*tries, strict=True))
            print(f"| {page} | {small:,.0f} | {large:,.0f} | {large / small:.2f} |", flush=True)
            if large > WORST_RATIO * small:
                slow.append(page)
    if slow:
        raise SystemExit(f"Grows with the memory: {'; '.join(slow)}.")


if __name__ == "__main__":
    main()
