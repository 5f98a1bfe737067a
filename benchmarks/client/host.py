"""Plays a host's part: keeps a transcript, and calls hooks."""

import json
import shutil
import subprocess
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

import psutil
import psycopg

from benchmarks.training import examples
from memoryproject.datafolder.folder import DATABASE, Folder

RULE = "We decided to always use pnpm to install packages in this repository."
QUESTION = "What do we use to install packages?"


@dataclass
class Session:
    hook_command: str
    env: dict[str, str]
    folder: Path
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    last_line: str | None = None
    trouble: str = ""  # What its hooks have reported.

    @property
    def transcript(self) -> Path:
        return self.folder / f"{self.id}.jsonl"

    def say(self, speaker: str, content: object) -> None:
        line = {"type": speaker, "uuid": str(uuid.uuid4()), "parentUuid": self.last_line}
        line |= {"sessionId": self.id, "cwd": str(self.folder)}
        line |= {"timestamp": datetime.now(UTC).isoformat(), "message": {"content": content}}
        self.last_line = line["uuid"]
        with self.transcript.open("a") as file:
            print(json.dumps(line), file=file)

    def hook(self, event: str, **fields: str) -> tuple[str, float]:
        """What it printed, and how many seconds the host waited."""
        sent = {"hook_event_name": event, "session_id": self.id, "cwd": str(self.folder)}
        sent |= {"transcript_path": str(self.transcript), **fields}
        started = time.perf_counter()
        done = subprocess.run(
            self.hook_command,
            shell=True,
            input=json.dumps(sent),
            env=self.env,
            cwd=self.folder,
            capture_output=True,
            text=True,
        )
        self.trouble += done.stderr
        return done.stdout, time.perf_counter() - started


def coding_chat(turns: int) -> tuple[list[examples.Message], list[str]]:
    """That many turns of work with a coding agent, and questions about it."""
    messages, questions = [], []
    for history in examples.read(held_out=True).histories:
        if history.field_of_life == "coding" and len(messages) < turns:
            messages += [message for message in history.messages if message.role != "note"]
            questions += [question.text for question in history.questions]
    return messages[:turns], questions


def residents(data: Path) -> list[psutil.Process]:
    """The processes that hooks have started for this data folder."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            is_resident = "memoryproject.client.hooks.resident" in process.cmdline()
            if is_resident and process.environ().get("MEMORY_DATA_DIR") == str(data):
                found.append(process)
    return found


def wait_for(condition: Callable[[], object], what: str, seconds: int = 180) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise SystemExit(f"Gave up waiting for {what}.")
        time.sleep(0.1)


def settled_turns(data: Path) -> int:
    """How many are stored, once every capture has been delivered and processed."""
    on_the_way = ("hooks/*/due/*.json", "hooks/*/waiting/*.jsonl")
    wait_for(lambda: not [file for name in on_the_way for file in data.glob(name)], "delivery")
    with psycopg.connect(**Folder(data).address(dbname=DATABASE), autocommit=True) as database:
        waiting = "SELECT 1 FROM memoryproject_job WHERE state = 'waiting' LIMIT 1"
        wait_for(lambda: not database.execute(waiting).fetchone(), "the jobs")
        return database.execute("SELECT count(*) FROM memory_episode").fetchone()[0]


@contextmanager
def scratch() -> Iterator[Path]:
    """A folder with a repository, `shop`. The store that is made in its `data` stops afterwards."""
    folder = Path(tempfile.mkdtemp(prefix="memory-benchmark-")).resolve()
    folder.chmod(0o755)  # Under root, PostgreSQL runs as another user.
    subprocess.run(["git", "init", "--quiet", folder / "shop"], check=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder / "data/hooks", ignore_errors=True)  # Their process then leaves.
        while (folder / "data").exists() and Folder(folder / "data").is_held("watcher"):
            time.sleep(0.2)
        shutil.rmtree(folder)
