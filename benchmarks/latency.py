"""A recall's time beside another release's: `python -m benchmarks.latency OTHER_MEMORY_MCP FILE`.

Both servers hold the same conversation and are asked each question in turn, so that the machine's
changes of pace fall on both alike.
"""

import argparse
import json
from pathlib import Path
from statistics import median, quantiles

from benchmarks.harness.corpora import Corpus, read_corpora
from benchmarks.harness.server import COMMAND, Tenant, running

WARM_UP = 20  # questions that are asked once beforehand, while models load and plans are made


def measure(other: str, corpus: Corpus) -> dict[str, float]:
    with running(other) as theirs, running(COMMAND) as ours:
        tenants = {"other": Tenant(theirs, "timed"), "this": Tenant(ours, "timed")}
        for tenant in tenants.values():
            tenant.load(corpus.turns)
        times: dict[str, list[float]] = {name: [] for name in tenants}
        for question in corpus.questions[:WARM_UP] + corpus.questions:
            for name, tenant in tenants.items():
                times[name].append(1000 * tenant.ask(**question.arguments).seconds)
    figures = {}
    for name, each in times.items():
        timed = each[-len(corpus.questions) :]
        figures[f"{name}_median_ms"] = median(timed)
        figures[f"{name}_p95_ms"] = quantiles(timed, n=20)[-1]
    return figures | {"ratio_of_medians": figures["this_median_ms"] / figures["other_median_ms"]}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.latency")
    parser.add_argument("other", help="The path of another release's memory_mcp.")
    parser.add_argument("file", type=Path, help="LoCoMo's JSON. Its first conversation is used.")
    given = parser.parse_args()
    figures = measure(given.other, read_corpora(given.file)[0])
    print(json.dumps({name: round(value, 2) for name, value in figures.items()}, indent=2))


if __name__ == "__main__":
    main()
