"""`python -m benchmarks quality|speed|size|scale|users FILE`, from the project's root."""

import argparse
import os
from pathlib import Path

from benchmarks.compare import compare
from benchmarks.end_users import end_users
from benchmarks.harness import report
from benchmarks.harness.corpora import read_corpora, read_text
from benchmarks.size import size
from benchmarks.updates.tenants import store_in, throwaway_store


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def existing(text: str) -> Path:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"{text} is not a file")
    return Path(text)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    runs = parser.add_subparsers(dest="run", required=True)
    quality = runs.add_parser("quality", help="Recall and its latency.")
    speed = runs.add_parser("speed", help="Those, and the floor, import, start-up and memory.")
    growth = runs.add_parser("scale", help="One tenant as it grows.")
    disk = runs.add_parser("size", help="What is stored for each byte of chat.")
    for run in (quality, speed, disk):
        run.add_argument("file", type=existing, help="LoCoMo's or LongMemEval's JSON; may be .gz.")
        run.add_argument("--first", type=count, metavar="N", help="Only the first N conversations.")
    for run in (quality, speed):
        run.add_argument(
            "--rerank",
            type=count,
            nargs="?",
            const=1,
            default=0,
            metavar="N",
            help="Also measure rerank=true, on every Nth question.",
        )
        run.add_argument("--mem0", type=existing, metavar="PYTHON", help="A Python with mem0ai.")
    crowd = runs.add_parser("users", help="One end user, alone and among many.")
    crowd.add_argument("--users", type=count, default=10_000, metavar="N")
    growth.add_argument("--sizes", type=count, nargs="+", default=[10_000, 100_000], metavar="N")
    growth.add_argument("--keep", type=Path, metavar="FOLDER", help="The store, for the next run.")
    for run in (growth, crowd):
        run.add_argument("file", type=existing, help="A sentence on each line; may be .gz.")
        run.add_argument("--queries", type=count, default=200, metavar="N")
    for run in (quality, speed, growth, crowd):
        run.add_argument("--out", type=Path, default=Path("dist/benchmarks"), metavar="FOLDER")
    return parser


def main() -> None:
    parser = build_parser()
    given = parser.parse_args()
    if given.run == "size":
        print(size(read_corpora(given.file)[: given.first]))
        return
    name = given.file.name.partition(".")[0]
    stem = given.out / f"{given.run}-{name}"
    if given.run in ("scale", "users"):
        sentences = [line for line in read_text(given.file).split("\n") if line.strip()]
        if given.run == "users":
            report.write(end_users(sentences, given.users, given.queries), stem)
            return
        if len(sentences) < max(given.sizes):
            parser.error(f"--sizes: {given.file} has only {len(sentences):,} sentences")
        os.environ["MEMORY_CLAIM_ROLLOUT_STAGE"] = "disabled"  # Judging them would take hours.
        with store_in(given.keep) if given.keep else throwaway_store():
            from benchmarks.scale.measuring import scale

            report.write(scale(sentences, sorted(set(given.sizes)), given.queries), stem)
        return
    corpora = read_corpora(given.file)[: given.first]
    table = compare(corpora, rerank_every=given.rerank, speed=given.run == "speed", mem0=given.mem0)
    report.write(table, stem)
    report.plot(table, name, Path(f"{stem}.png"))


main()
