"""A file that is being imported, and the tally of what became of it."""

import io
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import PurePath
from typing import IO

from typing_extensions import TypedDict

from memory.redaction import redact
from memoryproject.operations.framework.replies import Reply, reply

PROBLEMS_LISTED_PER_FILE = 20
WARNINGS_LISTED = 100


@dataclass(frozen=True, kw_only=True)
class File:
    stream: IO[bytes]
    name: str  # as the caller knows it
    source_id: str
    t_ref: datetime | None
    is_local: bool = False
    # It turned up in a folder, so it is no fault if it is some other program's data.
    is_incidental: bool = False
    documents_only: bool = False
    # Its `source_id` is only its name, which another author may have given another file.
    is_personal: bool = False
    lifts_tombstones: bool = False
    tags: list[str] = field(default_factory=list)

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix.lower()

    @property
    def size(self) -> int:
        """Leaves the stream where it was."""
        at, size = self.stream.tell(), self.stream.seek(0, io.SEEK_END)
        self.stream.seek(at)
        return size


class Problem(TypedDict):
    path: str
    error: str


class Imported(TypedDict):
    files: int
    skipped: int
    episodes: int
    duplicates: int
    facts: int
    ended: int
    problem_count: int
    problems: list[Problem]


class Tally:
    def __init__(self) -> None:
        self.totals = Imported(
            files=0,
            skipped=0,
            episodes=0,
            duplicates=0,
            facts=0,
            ended=0,
            problem_count=0,
            problems=[],
        )
        self.warnings: list[str] = []

    def problem(self, name: str, error: str) -> None:
        problem = Problem(path=redact(name), error=redact(error))
        self.totals["problem_count"] += 1
        recent = self.totals["problems"][-PROBLEMS_LISTED_PER_FILE:]
        if sum(earlier["path"] == problem["path"] for earlier in recent) < PROBLEMS_LISTED_PER_FILE:
            self.totals["problems"].append(problem)

    def warn(self, name: str, warning: str) -> None:
        if len(self.warnings) < WARNINGS_LISTED:
            self.warnings.append(redact(f"{name}: {warning}"))

    def reply(self, errors: list[str] | None = None) -> Reply[Imported]:
        return reply(
            self.totals,
            partial=bool(self.totals["problems"] or errors),
            warnings=[*(errors or ()), *self.warnings],
        )
