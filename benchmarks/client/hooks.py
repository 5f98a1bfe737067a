"""How long hooks keep a host waiting: `python -m benchmarks.client.hooks OTHER_MEMORY_MCP`.

The other command is another release's, which gets the same history and prompts in the same run.
"""

import argparse
import json
import os
import shlex
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

import psutil

from benchmarks.client import host
from benchmarks.client.host import QUESTION, RULE, Session
from benchmarks.harness.server import COMMAND, compile_packages

TOOL_OUTPUT = [{"type": "tool_result", "content": "x" * (2**20 - 2**9)}]
# Worded apart, so that no cache can help the second.
OPENINGS = {"small": "Remind me:", "large": "Tell me:"}
LIMITS = {
    "prompt_of_other": 0.1,
    "prompt_ms_large_of_small": 1.25,
    "stop_ms_large_of_small": 1.25,
    "capture_processor_ms_large_of_small": 1.5,
}


@dataclass(frozen=True)
class Site:
    command: str
    folder: Path
    questions: list[str]

    @property
    def data(self) -> Path:
        return self.folder / "data"

    @property
    def env(self) -> dict[str, str]:
        env = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
        return env | {"MEMORY_DATA_DIR": str(self.data)}

    def session(self) -> Session:
        """Its hooks have been used once, and are seen to work."""
        hook = f"exec {shlex.quote(self.command)} hook"
        session = Session(f"{hook} --timeout 300", self.env, self.folder / "shop")
        if "pnpm" not in session.hook("UserPromptSubmit", prompt=QUESTION)[0]:
            raise SystemExit(f"{self.command} did not inject the rule. {session.trouble}")
        return replace(session, hook_command=hook)  # as `init` writes it

    @contextmanager
    def serving(self) -> Iterator[psutil.Process]:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
        with subprocess.Popen([self.command], env=self.env, cwd=self.folder, **pipes) as server:
            yield psutil.Process(server.pid)


@contextmanager
def site_of(command: str, turns: int, rounds: int) -> Iterator[Site]:
    """With one note, a recall would have nothing to rank, and cost a fraction of a real one."""
    messages, questions = host.coding_chat(turns)
    said = [{"content": one.text, "speaker": one.role, "thread": "earlier"} for one in messages]
    with host.scratch() as folder:
        site, file = Site(command, folder, questions[:rounds]), folder / "turns.jsonl"
        lines = (json.dumps(turn | {"project": "shop"}) for turn in [*said, {"content": RULE}])
        file.write_text("\n".join(lines))
        subprocess.run([command, "import", file], env=site.env, check=True, capture_output=True)
        yield site


def measure(
    site: Site, other: Session, mebibytes: int, server: psutil.Process | None = None
) -> dict[str, float]:
    """The other release and the two transcripts take turns, so that all meet the same machine."""
    sessions = {size: site.session() for size in OPENINGS}
    (warm,) = [server] if server else host.residents(site.data)
    for size, session in sessions.items():
        session.say("user", f"Please read the {size} log of build {session.id[:8]}.")
        for _ in range(mebibytes if size == "large" else 0):
            session.say("user", TOOL_OUTPUT)
        session.hook("Stop")  # The first reads the whole transcript, and loads the models.
    stored, runs = host.settled_turns(site.data), defaultdict(list)
    for number, question in enumerate(site.questions):
        runs["prompt_ms_other"].append(_prompt(other, "small", question))
        for size, session in sessions.items():
            runs[f"prompt_ms_{size}"].append(_prompt(session, size, question))
            session.say("user", f"Harbour {session.id[:8]} has {number + 2} cranes now.")
            before = sum(warm.cpu_times()[:4])
            runs[f"stop_ms_{size}"].append(session.hook("Stop")[1])
            stored += 1
            if host.settled_turns(site.data) != stored or session.trouble:
                raise SystemExit(f"A turn was not captured once. {session.trouble}")
            runs[f"capture_processor_ms_{size}"].append(sum(warm.cpu_times()[:4]) - before)
    return {name: round(1000 * median(times)) for name, times in sorted(runs.items())}


def _prompt(session: Session, size: str, question: str) -> float:
    _, seconds = session.hook("UserPromptSubmit", prompt=f"{OPENINGS[size]} {question}")
    if session.trouble:
        raise SystemExit(f"A hook failed: {session.trouble}")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.client.hooks")
    parser.add_argument("other", help="The path of another release's memory_mcp.")
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--turns", type=int, default=60, help="How many the store has at first.")
    parser.add_argument("--mebibytes", type=int, default=100, help="The large transcript's size.")
    given = parser.parse_args()
    compile_packages()
    with (
        site_of(given.other, given.turns, given.rounds) as other,
        site_of(COMMAND, given.turns, given.rounds) as site,
        other.serving(),
    ):
        own = {"alone": measure(site, other.session(), given.mebibytes)}
        with site.serving() as server:
            host.wait_for(lambda: not host.residents(site.data), "serve to take over")
            own["beside serve"] = measure(site, other.session(), given.mebibytes, server)
    for figures in own.values():
        ratio = figures["prompt_ms_small"] / figures["prompt_ms_other"]
        figures["prompt_of_other"] = round(ratio, 3)
        for name in ("prompt_ms", "stop_ms", "capture_processor_ms"):
            ratio = figures[f"{name}_large"] / figures[f"{name}_small"]
            figures[f"{name}_large_of_small"] = round(ratio, 2)
    print(json.dumps(own, indent=2))
    over = {name for name in LIMITS for figures in own.values() if figures[name] > LIMITS[name]}
    if over:
        raise SystemExit(f"Over the limit: {', '.join(sorted(over))}.")


if __name__ == "__main__":
    main()
