"""Histories, documents and the public benchmarks, in one shape: facts, and questions about them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import MISSING, dataclass, fields
from datetime import UTC, datetime, time, timedelta
from functools import cached_property
from pathlib import Path

from benchmarks.harness.corpora import read_corpora
from benchmarks.training import examples
from extraction.segmentation import split
from retrieval.facts import FactView
from retrieval.index.indexing import runs_of, terms_of_passage, text_of
from retrieval.index.traits import traits_of

ROOT = Path(__file__).parents[2]
LATER = datetime(2030, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Passage:
    facts: list[FactView]
    before: str  # the sentence that led up to it

    @property
    def first(self) -> FactView:
        return self.facts[0]

    @cached_property
    def text(self) -> str:
        return text_of(self.first.speaker, self.facts)

    @cached_property
    def terms(self) -> Counter[str]:
        return Counter(terms_of_passage(self.first.speaker, self.first.source_id, self.facts))

    @cached_property
    def traits(self) -> int:
        return traits_of(" ".join(fact.text for fact in self.facts)).value


@dataclass(frozen=True)
class Labelled:
    query: str
    asked_at: datetime
    # Each is the facts of one piece of evidence. With none, the memory has no answer.
    answers: list[frozenset[int]]
    needs_all: bool = False
    outdated: frozenset[int] = frozenset()
    # The public benchmarks credit an item's own turn, and not the other half of its exchange.
    by_turn: bool = False


@dataclass(frozen=True)
class Corpus:
    data_set: str
    passages: list[Passage]
    questions: list[Labelled]


def histories(chosen: Sequence[examples.History]) -> Iterator[Corpus]:
    for history in chosen:
        passages = list(passages_of([_turn(*each) for each in enumerate(history.messages)]))
        by_turn = _by_source(passages)
        facts = {
            said: _saying(said.sentence.text, by_turn[str(number)])
            for number, message in enumerate(history.messages)
            for said in message.said
        }
        relations, questions = examples.relations_in(history), []
        for question in history.questions:
            answers, outdated = set(question.answers), set()
            for (earlier, later), how in relations.items():
                if how != examples.SAME and later in question.answers:
                    outdated.add(earlier)
                elif how == examples.SAME and not question.needs_all:
                    answers |= {earlier, later} if {earlier, later} & {*question.answers} else set()
            questions.append(
                Labelled(
                    question.text,
                    passages[-1].first.t_ref + timedelta(days=3),
                    sorted((facts[said] for said in answers if facts[said]), key=min),
                    question.needs_all,
                    frozenset(pk for said in outdated - answers for pk in facts[said]),
                )
            )
        yield Corpus("histories", passages, questions)


def manual() -> Corpus:
    pages = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    turns = [
        {"content": page.read_text(), "source_id": page.name, "t_ref": "2026-01-01T00:00Z"}
        for page in pages
    ]
    passages, questions = list(passages_of(turns)), []
    facts = [fact for passage in passages for fact in passage.facts]
    for line in Path(__file__).with_name("manual.txt").read_text().splitlines():
        if not line.startswith("#"):
            query, phrase = line.split(" | ")
            answers = [frozenset([f.pk]) for f in facts if phrase != "-" and phrase in f.text]
            if answers or phrase == "-":
                questions.append(Labelled(query, LATER, answers))
    return Corpus("manual", passages, questions)


def public(path: Path) -> Iterator[Corpus]:
    for corpus in read_corpora(path):
        passages = list(passages_of(corpus.turns))
        facts = {
            name: frozenset(fact.pk for fact in own) for name, own in _by_source(passages).items()
        }
        questions = []
        for question in corpus.questions:
            asked_at = datetime.fromisoformat(question.arguments.get("asked_at", str(LATER)))
            answers = [facts[name] for name in sorted(question.evidence)]
            older = question.evidence - question.update if question.update else ()
            outdated = frozenset(pk for name in older for pk in facts[name])
            query = question.arguments["query"]
            questions.append(Labelled(query, asked_at, answers, True, outdated, by_turn=True))
        yield Corpus(path.name.split(".")[0], passages, questions)


def passages_of(turns: Sequence[dict[str, str]]) -> Iterator[Passage]:
    blank = {field.name: "" for field in fields(FactView) if field.default is MISSING}
    count, last = 0, {}
    for number, turn in enumerate(turns):
        said = datetime.fromisoformat(turn["t_ref"])
        origin = blank | {name: turn.get(name, "") for name in ("speaker", "source_id")}
        origin |= {"thread": turn.get("thread") or turn["source_id"], "source_pk": number}
        origin |= {"t_ref": said, "valid_from": said, "valid_to": None, "episode_id": number}
        facts = [
            FactView(**origin | {"pk": pk, "text": p.text, "heading": p.heading, "form": p.form})
            for pk, p in enumerate(split(turn["content"]), count)
        ]
        count += len(facts)
        for run in runs_of(facts):
            yield Passage(run, last.get(origin["thread"], ""))
            last[origin["thread"]] = run[-1].text


def _turn(number: int, message: examples.Message) -> dict[str, str]:
    said = datetime.combine(message.day, time(9), UTC) + timedelta(minutes=number)
    turn = {"content": message.text, "source_id": str(number), "t_ref": str(said)}
    if message.role != "note":
        turn |= {"speaker": message.role, "thread": f"conversation {message.conversation}"}
    return turn


def _by_source(passages: Sequence[Passage]) -> dict[str, list[FactView]]:
    facts = defaultdict(list)
    for passage in passages:
        facts[passage.first.source_id] += passage.facts
    return facts


def _saying(sentence: str, facts: Sequence[FactView]) -> frozenset[int]:
    """The labels part a turn in their own way, so a fact counts if they share most of one."""
    words = set(sentence.split())
    own = {fact.pk: set(fact.text.split()) for fact in facts}
    return frozenset(
        pk for pk in own if len(words & own[pk]) >= 0.8 * min(len(words), len(own[pk]))
    )
