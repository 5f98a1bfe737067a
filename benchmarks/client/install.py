"""From nothing to a first recall: `python -m benchmarks.client.install wheel|git`.

It installs the checkout with `uv tool install`, into a scratch home folder with empty caches.
From git, that is the last commit.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.client.host import RULE, Session, scratch

CHECKOUT = Path(__file__).resolve().parents[2]
MEGABYTE = 10**6
PATIENCE_SECONDS = 900
OWN_SETTINGS = ("XDG_", "MEMORY_", "DATABASE_URL", "CLAUDE_", "HF_HOME", "HF_HUB_CACHE", "PYTHON")


def measure(source: str) -> dict[str, float]:
    uv = shutil.which("uv") or sys.exit("This needs uv on the PATH.")
    with scratch() as folder:
        package = f"git+{CHECKOUT.as_uri()}"
        if source == "wheel":
            build = [uv, "build", "--quiet", "--wheel", "--out-dir", folder, CHECKOUT]
            subprocess.run(build, check=True)
            package = str(next(folder.glob("*.whl")))
        env = _empty_home(folder)

        def run(*command: object) -> None:
            subprocess.run(command, env=env, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        started = time.perf_counter()
        run(uv, "tool", "install", "--quiet", "--python", sys.executable, package)
        figures = {"install_seconds": time.perf_counter() - started}
        run(folder / "bin/memory_mcp", "init", "--target", "claude-code", "--write")
        settings = json.loads((folder / "home/.claude/settings.json").read_text())
        _hook_cycle(settings["hooks"]["Stop"][0]["hooks"][0]["command"], env, folder / "shop")
        figures["first_recall_seconds"] = time.perf_counter() - started
        doctor = subprocess.check_output([folder / "bin/memory_mcp", "doctor"], env=env, cwd=folder)
        if json.loads(doctor)["status"] != "success":
            raise SystemExit(f"The installation is not whole: {doctor.decode()}")
        for name in ("program", "cache", "data"):
            figures[f"{name}_mb"] = _size(folder / name) / MEGABYTE
        return {name: round(value) for name, value in figures.items()}


def _empty_home(folder: Path) -> dict[str, str]:
    env = {name: value for name, value in os.environ.items() if not name.startswith(OWN_SETTINGS)}
    places = {
        "HOME": "home",
        "UV_TOOL_DIR": "program",
        "UV_TOOL_BIN_DIR": "bin",
        "UV_CACHE_DIR": "uv",
        "MEMORY_DATA_DIR": "data",
        "MEMORY_CACHE_DIR": "cache",
    }
    return env | {name: str(folder / place) for name, place in places.items()}


def _hook_cycle(command: str, env: dict[str, str], repository: Path) -> None:
    """A session states a rule. Others start until the downloads are done and one is shown it."""
    first = Session(command, env, repository)
    first.say("user", RULE)
    first.hook("Stop")
    deadline = time.monotonic() + PATIENCE_SECONDS
    while "pnpm" not in Session(command, env, repository).hook("SessionStart")[0]:
        if time.monotonic() > deadline:
            raise SystemExit("The rule was never injected.")
        time.sleep(1)


def _size(folder: Path) -> int:
    """On disk, with each hard-linked file counted once."""
    files = {(found := path.lstat()).st_ino: found for path in folder.rglob("*")}
    return sum(file.st_blocks * 512 for file in files.values())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.client.install")
    parser.add_argument("source", choices=["wheel", "git"])
    print(json.dumps(measure(parser.parse_args().source)))
