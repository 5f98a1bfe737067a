"""Plays a host's part: keeps a transcript, and calls hooks."""

import json
import shutil
import subprocess
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from memoryproject.datafolder.folder import Folder

RULE = "We decided to always use pnpm to install packages in this repository."
QUESTION = "What do we use to install packages?"


@dataclass
class Session:
    hook_command: str
    env: dict[str, str]
    folder: Path
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    last_line: str | None = None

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
        return done.stdout, time.perf_counter() - started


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
