"""Reads the training data, whose format is in data/README.md."""

import json
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from extraction.learned.inputs import Sentence, Turn
from memory.kinds import Kind

DATA = Path(__file__).with_name("data")
KINDS = dict(zip("rgpfdtxnemuqoac", Kind, strict=True))
KEEPS, SAME, PART, REPLACES = range(4)
SIGNS = {"+": KEEPS, "=": SAME, "~": PART, ">": REPLACES}
_MARK = re.compile(r"§(\w)(\d*)((?:[>~=]\d+(?:,\d+)*)*) ([^§]*)")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\s*\n\s*(?:[-*] |\d+\. )?")


@dataclass(eq=False)
class Said:
    sentence: Sentence
    kind: Kind | None
    # What it does to earlier sentences. In a history, it keeps those that are not here.
    relations: dict["Said", int] = field(default_factory=dict)


@dataclass
class Group:
    earlier: Said
    later: list[Said]


@dataclass
class Message:
    role: str  # user, assistant or note
    day: date
    conversation: int
    text: str
    said: list[Said]

    @property
    def turn(self) -> Turn:
        sentences = [said.sentence for said in self.said]
        return Turn(
            [each.text for each in sentences], self.role == "assistant", sentences[0].before
        )


@dataclass
class Question:
    text: str
    answers: list[Said]
    needs_all: bool = False


@dataclass
class History:
    field_of_life: str
    messages: list[Message] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    requests: list[Question] = field(default_factory=list)  # answered by standing rules
    briefing: list[Said] = field(default_factory=list)

    @property
    def said(self) -> list[Said]:
        return [said for message in self.messages for said in message.said]


@dataclass
class Examples:
    groups: list[Group]
    histories: list[History]

    @property
    def said(self) -> list[Said]:
        grouped = [said for group in self.groups for said in (group.earlier, *group.later)]
        return grouped + [said for history in self.histories for said in history.said]


def read(*, held_out: bool) -> Examples:
    """One file in nine is held out whole."""

    def files(folder: str) -> list[Path]:
        paths = sorted((DATA / folder).glob("*.txt"))
        return [path for path in paths if (zlib.crc32(path.name.encode()) % 9 == 0) == held_out]

    groups = [group for path in files("pairs") for group in _groups(path)]
    if not held_out:
        groups += _untagged_groups(DATA / "statements.jsonl")
    return Examples(groups, [each for path in files("histories") for each in _histories(path)])


def discussions() -> list[History]:
    """No network is trained on these. They are for the weights that follow change."""
    paths = sorted((DATA / "discussions").glob("*.txt"))
    return [each for path in paths for each in _histories(path)]


def _groups(path: Path) -> list[Group]:
    groups: list[Group] = []
    for line in filter(str.strip, path.read_text().splitlines()):
        before, _, text = line[3:].rpartition(" >> ")
        said = Said(Sentence(text, before), KINDS[line[1]])
        if line[0] == "*":
            groups.append(Group(said, []))
        else:
            said.relations[groups[-1].earlier] = SIGNS[line[0]]
            groups[-1].later.append(said)
    return groups


def _untagged_groups(path: Path) -> Iterator[Group]:
    for entry in map(json.loads, path.read_text().splitlines()):
        earlier = Said(Sentence(entry["old"]), None)
        later = [
            Said(Sentence(text), None, {earlier: relation})
            for name, relation in (("replaces", REPLACES), ("keeps", KEEPS))
            for text in entry[name]
        ]
        yield Group(earlier, later)


def _histories(path: Path) -> Iterator[History]:
    for block in re.split(r"^= ", path.read_text(), flags=re.MULTILINE)[1:]:
        title, *lines = filter(str.strip, block.splitlines())
        reader = _HistoryReader(History(title.split()[0]))
        for line in lines:
            reader.add(line[0], line[2:].replace("\\n", "\n"))
        yield reader.history


@dataclass
class _HistoryReader:
    history: History
    numbered: dict[str, Said] = field(default_factory=dict)
    day: date = date.min
    conversation: int = 0
    before: str = ""

    def add(self, sign: str, rest: str) -> None:
        if sign == "@":
            self.day, self.before = date.fromisoformat(rest), ""
            self.conversation += 1
        elif sign == "!":
            self.history.briefing = self._named(rest)
        elif sign in "?>":
            text, _, numbers = rest.rpartition(" | ")
            listed = self.history.questions if sign == "?" else self.history.requests
            listed.append(Question(text, self._named(numbers), numbers.startswith("all")))
        else:
            role = {"U": "user", "A": "assistant", "N": "note"}[sign]
            self.before = "" if role == "note" else self.before
            said = [each for mark in _MARK.findall(rest) for each in self._marked(*mark)]
            text = _MARK.sub(r"\4", rest).strip()
            self.history.messages.append(Message(role, self.day, self.conversation, text, said))

    def _marked(self, letter: str, number: str, relations: str, text: str) -> Iterator[Said]:
        texts = [text] if number or relations else _SENTENCE_END.split(text)
        for sentence in filter(None, (" ".join(each.split()) for each in texts)):
            said = Said(Sentence(sentence, self.before), KINDS[letter])
            for sign, numbers in re.findall(r"([>~=])([\d,]+)", relations):
                said.relations |= dict.fromkeys(self._named(numbers), SIGNS[sign])
            self.numbered[number], self.before = said, sentence
            yield said

    def _named(self, numbers: str) -> list[Said]:
        return [self.numbered[number] for number in re.findall(r"\d+", numbers)]


def relations_in(history: History) -> dict[tuple[Said, Said], int | None]:
    """By earlier and later sentence, with what carries over to restatements.

    None where a change lies between them, since the later may have gone back to the earlier.
    """
    first: dict[Said, Said] = {}
    changed: dict[Said, dict[Said, int | None]] = {}
    for said in history.said:
        twins = [first[other] for other, how in said.relations.items() if how == SAME]
        own = changed.setdefault(first.setdefault(said, twins[0] if twins else said), {})
        for other, how in said.relations.items():
            if how != SAME:
                own |= {older: None for older in changed[first[other]] if older not in own}
                own[first[other]] = how
    found: dict[tuple[Said, Said], int | None] = {}
    order = history.said
    for at, later in enumerate(order):
        for earlier in order[:at]:
            if first[earlier] is first[later]:
                found[earlier, later] = SAME
            elif first[earlier] in changed[first[later]]:
                found[earlier, later] = changed[first[later]][first[earlier]]
    return found


def changed_in(history: History) -> dict[Said, int]:
    """The sentences that are outdated by its end, in whole or in part."""
    changed: dict[Said, int] = {}
    for (earlier, _), how in relations_in(history).items():
        if how in (PART, REPLACES):
            changed[earlier] = max(changed.get(earlier, KEEPS), how)
    return changed


def outdated_answers(
    question: Question, relations: dict[tuple[Said, Said], int | None]
) -> set[Said]:
    """What its answers replaced or repeat."""
    return {earlier for earlier, later in relations if later in question.answers}
