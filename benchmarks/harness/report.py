"""A run's figures as JSON, as a Markdown table, and as a plot."""

import json
import os
import platform
import sys
from datetime import UTC, datetime
from pathlib import Path

import psutil

Table = dict[str, dict[str, float]]  # by column, then by figure
LABELS = {
    "questions": "Questions",
    "recall_at_10": "Recall@10 (%)",
    "scanned_recall_at_10": "Recall@10 with every vector scanned (%)",
    "whole_recall_at_10": "Recall@10 with every posting read (%)",
    "ambiguous": "Questions whose terms are all in over ten sentences (%)",
    "recall_at_5": "Recall@5 (%)",
    "update_first": "Update before what it replaced (%)",
    "median_ms": "Recall latency, median (ms)",
    "p95_ms": "Recall latency, 95th percentile (ms)",
    "floor_ms": "Floor, median (ms)",
    "turns_per_second": "Import (turns a second)",
    "import_start_seconds": "Import of a single turn (s)",
    "start_seconds": "Start-up (s)",
    "first_recall_seconds": "Start to first recall (s)",
    "largest_process_mb": "Largest process (MiB)",
    "web_mb": "Web process (MiB)",
    "worker_mb": "Worker process (MiB)",
    "stdio_mb": "stdio process (MiB)",
    "import_mb": "Import process (MiB)",
    "same_replies": "Replies unchanged, scores included (%)",
    "users_per_second": "End users stored and processed (a second)",
}


def note(progress: str) -> None:
    print(progress, file=sys.stderr, flush=True)


def write(table: Table, stem: Path) -> None:
    stem.parent.mkdir(parents=True, exist_ok=True)
    run = {
        "command": sys.argv[1:],
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "system": f"{platform.system()} {platform.machine()}, Python {platform.python_version()}",
        "cores": os.cpu_count(),
        "memory_gib": round(psutil.virtual_memory().total / 2**30),
        "figures": table,
    }
    Path(f"{stem}.json").write_text(json.dumps(run, indent=2) + "\n")
    Path(f"{stem}.md").write_text(markdown(table))
    print(markdown(table))


def markdown(table: Table) -> str:
    rows = [["", *table], ["---", *["---:"] * len(table)]]
    for name, label in LABELS.items():
        if any(name in column for column in table.values()):
            rows.append([label, *(_number(column.get(name)) for column in table.values())])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _number(value: float | None) -> str:
    if value is None:
        return ""
    places = 0 if value >= 100 or isinstance(value, int) else 1 if value >= 10 else 2
    return f"{value:,.{places}f}"


def plot(table: Table, title: str, path: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogLocator, NullFormatter, ScalarFormatter

    figure = Figure(figsize=(7, 4.2), dpi=150, layout="constrained")
    axes = figure.subplots()
    points = {name: column for name, column in table.items() if "recall_at_10" in column}
    for name, column in points.items():
        milliseconds, recall = column["median_ms"], column["recall_at_10"]
        label = f"{name}: {recall:.1f}% in {milliseconds:.0f} ms"
        axes.scatter(milliseconds, recall, s=70, label=label, zorder=2)
    times = [column["median_ms"] for column in points.values()]
    if "Floor" in table:
        times.append(table["Floor"]["median_ms"])
        axes.axvline(times[-1], color="grey", linestyle=":", label=f"Floor: {times[-1]:.1f} ms")
    axes.set(title=title, xscale="log", xlim=(min(times) / 2, max(times) * 2), ylim=(0, 102))
    axes.set(xlabel="Median latency (ms, log scale)", ylabel="Evidence recall@10 (%)")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter(ScalarFormatter())
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.grid(alpha=0.25)
    axes.legend(loc="lower right")
    figure.savefig(path)
