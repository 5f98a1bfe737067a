"""How long hooks keep a host waiting: `python -m benchmarks.client.hooks OTHER_MEMORY_MCP`.

The other command is another release's, which is measured in the same way in the same run.
"""

import argparse
import compileall
import json
import os
import shlex
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import psutil

from benchmarks.client.host import QUESTION, RULE, Session, scratch
from benchmarks.harness.server import COMMAND, PACKAGES

TOOL_OUTPUT = [{"type": "tool_result", "content": "x" * (2**20 - 2**9)}]


def measure(command: str, rounds: int, mebibytes: int, *, with_server: bool) -> dict[str, float]:
    with scratch() as folder, ExitStack() as stack:
        env = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
        env["MEMORY_DATA_DIR"] = str(folder / "data")
        store = [command, "ingest", "--content", RULE, "--project", "shop"]
        subprocess.run(store, env=env, check=True, capture_output=True)
        if with_server:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
            stack.enter_context(subprocess.Popen([command], env=env, cwd=folder / "shop", **pipes))
        hook = f"exec {shlex.quote(command)} hook --timeout 300"
        figures = {}
        for name, size in (("small", 0), ("large", mebibytes)):
            session = Session(hook, env, folder / "shop")
            session.say("user", "Please read the build's logs.")
            for _ in range(size):
                session.say("user", TOOL_OUTPUT)
            _round(session, 0)  # The first reads the whole transcript, and loads the models.
            runs = [_round(session, number + 1) for number in range(rounds)]
            for figure in runs[0]:
                figures[f"{figure}_{name}"] = round(1000 * median(run[figure] for run in runs))
        return figures


def _round(session: Session, number: int) -> dict[str, float]:
    session.say("user", f"The harbour has {number + 2} cranes now.")
    before = _settled_processor_time()
    _, stop = session.hook("Stop")
    work = _settled_processor_time() - before
    asking = Session(session.hook_command, session.env, session.folder)
    asking.hook("SessionStart")
    _settled_processor_time()
    # The start has shown the rule, so that is struck from the session's record.
    for shown in Path(session.env["MEMORY_DATA_DIR"]).glob("hooks/*/sessions/*.shown"):
        shown.unlink()
    output, prompt = asking.hook(
        "UserPromptSubmit", prompt=QUESTION, transcript_path=str(session.transcript)
    )
    if "pnpm" not in output:
        raise SystemExit(f"{session.hook_command} did not inject the rule.")
    return {"prompt_ms": prompt, "stop_ms": stop, "stop_processor_ms": work}


def _settled_processor_time() -> float:
    """The whole machine's, once the background work has ended; so nothing else may be running."""

    def busy() -> float:
        times = psutil.cpu_times()
        return times.user + times.nice + times.system

    latest = busy()
    for _ in range(20):
        time.sleep(1.5)
        earlier, latest = latest, busy()
        if latest - earlier < 0.15:
            break
    return latest


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.client.hooks")
    parser.add_argument("other", help="The path of another release's memory_mcp.")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--mebibytes", type=int, default=100, help="The large transcript's size.")
    given = parser.parse_args()
    for package in PACKAGES:
        compileall.compile_dir(package, quiet=1)
    sizes = given.rounds, given.mebibytes
    table = {
        "other, beside serve": measure(given.other, *sizes, with_server=True),
        "this, beside serve": measure(COMMAND, *sizes, with_server=True),
        "this, alone": measure(COMMAND, *sizes, with_server=False),
    }
    other, *own = table.values()
    for figures in own:
        figures["prompt_of_other"] = round(figures["prompt_ms_small"] / other["prompt_ms_small"], 3)
        for name in ("prompt_ms", "stop_ms"):
            ratio = figures[f"{name}_large"] / figures[f"{name}_small"]
            figures[f"{name}_large_of_small"] = round(ratio, 2)
    print(json.dumps(table, indent=2))


if __name__ == "__main__":
    main()
