"""What every format is read into."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from extraction.files.outline import LONGEST_HEADING
from extraction.transcripts import work
from extraction.transcripts.branches import Branches
from extraction.transcripts.noise import words_of
from extraction.transcripts.projects import project_of
from memory.redaction import redact, storable

if TYPE_CHECKING:
    from memory.sources.drafts import Draft

Record = dict[str, Any]
LONGEST_LABEL = 500


class Unreadable(Exception):
    """One line or message cannot be used, and the rest still can."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Turn:
    """The arguments of `ingest`, so that a hook's capture and a later import are one episode."""

    content: str
    source_type: str
    source_id: str
    project: str = ""
    thread: str = ""
    speaker: str = ""
    t_ref: datetime | None = None
    claims: list[Record] = field(default_factory=list)
    metadata: Record = field(default_factory=dict)

    def draft(self) -> "Draft":
        from accounts.principal import Trust
        from memory.sources.drafts import Draft

        fields = {name: getattr(self, name) for name in self.__slots__}
        return Draft(**fields, once=True, trust_at_most=Trust.AGENT)


@dataclass
class Transcript:
    format: str
    name: str
    local: bool
    turns: list[Turn] = field(default_factory=list)
    taken_back: list[Turn] = field(default_factory=list)  # by a rewind or an edit
    skipped: int = 0  # lines of a kind that we do not know
    problems: list[str] = field(default_factory=list)
    # Where the reader is. Some formats say these once, for all the lines that follow.
    thread: str = ""
    project: str = ""
    folder: str = ""  # where the session started
    position: int = 0
    line: int = 0
    last_said: str = ""  # a hash
    calls: dict[str, str] = field(default_factory=dict)  # the tools that have not answered, by id
    asked: dict[str, str] = field(default_factory=dict)  # the arguments of such questions
    doing: dict[str, work.Deed] = field(default_factory=dict)  # what those tools were asked to do
    done: list[work.Deed] = field(default_factory=list)  # since the assistant last spoke
    branches: Branches = field(default_factory=Branches)
    exchanges: dict[str, int] = field(default_factory=dict)  # each turn's, by its `source_id`
    latest: datetime | None = None
    is_delegated: bool = False  # One agent is briefing another, so "user" is no person.

    @property
    def drafts(self) -> Iterator["Draft"]:
        return (turn.draft() for turn in self.turns)

    def started_in(self, folder: object) -> None:
        """The first folder names the project, wherever the agent wanders afterwards."""
        if not self.project and isinstance(folder, str):
            self.project = label(project_of(folder, local=self.local))
            self.folder = folder

    def say(self, speaker: str, text: str, *, key: object, at: datetime | None) -> None:
        """Keeps a turn unless it is noise. `key` must stay the same as the transcript grows."""
        self._keep(speaker, words_of(speaker, storable(text)), key, at)

    def answer(self, answers: Iterable[tuple[str, str]], *, key: str, at: datetime | None) -> None:
        """An answer such as "Yes" means nothing alone, so it stands under its question."""
        for number, (question, answer) in enumerate(answers, 1):
            question = " ".join(question.split())
            heading = f"# {question}" if len(question) + 2 <= LONGEST_HEADING else question
            if question and answer:
                self._keep("user", storable(f"{heading}\n\n{answer}"), f"{key}:{number}", at)

    def leave_abandoned_branches(self) -> None:
        abandoned, said = self.branches.abandoned(), self.turns
        self.turns = []
        for turn in said:
            stands = self.exchanges.get(turn.source_id) not in abandoned
            (self.turns if stands else self.taken_back).append(turn)

    def _keep(self, speaker: str, content: str, key: object, at: datetime | None) -> None:
        if self.is_delegated or not content:
            return
        thread = label(self.thread or PurePath(self.name).stem)
        turn = Turn(
            content=content,
            source_type="chat",
            source_id=label(f"{self.format}:{thread[:200]}:{key}"),
            project=self.project,
            thread=thread,
            speaker=speaker,
            t_ref=at,
            metadata=work.as_metadata(self.done) if speaker == "assistant" else {},
        )
        if speaker == "assistant":
            self.done.clear()
        self.turns.append(turn)
        self.exchanges[turn.source_id] = self.branches.current

    @contextmanager
    def reporting(self, place: str) -> Iterator[None]:
        try:
            yield
        except Unreadable as problem:
            self.problems.append(redact(f"{place}: {problem}."))


def label(text: str) -> str:
    return storable(text).strip()[:LONGEST_LABEL].strip()


def part(record: Record, name: str) -> Record:
    """Formats drift, so an object that is missing, or is something else now, reads as empty."""
    value = record.get(name)
    return value if isinstance(value, dict) else {}


def records(items: object) -> list[Record]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def word(record: Record, name: str) -> str:
    value = record.get(name)
    return value if isinstance(value, str) else ""


def kind_of(record: Record, name: str = "type") -> str:
    return word(record, name).strip().lower()


def text_of(content: object) -> str:
    """A string, or the text among a list of blocks. Thinking, tools and images are not text."""
    if isinstance(content, str):
        return content
    if not isinstance(content, list):
        raise Unreadable("the message has no text and no list of blocks")
    texts = (
        block if isinstance(block, str) else word(block, "text")
        for block in content
        if isinstance(block, str) or (isinstance(block, dict) and kind_of(block) in ("text", ""))
    )
    return "\n\n".join(filter(None, texts))


def moment(value: Any) -> datetime | None:
    """ISO 8601, or seconds or milliseconds since 1970. Hosts write UTC."""
    if not value:
        return None
    try:
        if isinstance(value, str):
            at = datetime.fromisoformat(value.strip().upper())
            at = (at if at.tzinfo else at.replace(tzinfo=UTC)).astimezone(UTC)
        else:
            at = datetime.fromtimestamp(value / 1000 if value > 1e11 else value, UTC)
    except (OSError, OverflowError, TypeError, ValueError):
        at = None
    if at is None or not 1970 <= at.year < 9999:
        raise Unreadable(f"{redact(repr(value))[:60]} is not an ISO 8601 time")
    return at
