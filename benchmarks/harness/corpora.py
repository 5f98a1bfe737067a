"""LoCoMo's and LongMemEval's public files, as turns to store and questions with known evidence."""

import gzip
import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

# LoCoMo's fifth kind of question has no answer, and so no evidence to find.
UNANSWERABLE = 5
# Such a question wants the outdated statement.
ABOUT_THE_PAST = re.compile(r"\b(?:previous|previously|before)\b")


@dataclass(frozen=True)
class Question:
    arguments: dict[str, str]  # of assemble_context
    evidence: set[str]  # source ids
    # If some of the evidence is out of date, the part of it that is not.
    update: frozenset[str] = frozenset()

    def puts_update_first(self, sources: list[str]) -> bool:
        return next((source for source in sources if source in self.evidence), None) in self.update


@dataclass(frozen=True)
class Corpus:
    turns: list[dict[str, str]]  # arguments of ingest
    questions: list[Question]

    @property
    def queries(self) -> list[str]:
        return [question.arguments["query"] for question in self.questions]


def read_text(path: Path) -> str:
    data = path.read_bytes()
    return (gzip.decompress(data) if path.suffix == ".gz" else data).decode()


def read_corpora(path: Path) -> list[Corpus]:
    """Either data set, told apart by its fields."""
    samples = json.loads(read_text(path))
    corpora = (_locomo(s) if "conversation" in s else _longmemeval(s) for s in samples)
    return [corpus for corpus in corpora if corpus.questions]


def _locomo(sample: dict) -> Corpus:
    talk, turns = sample["conversation"], []
    for session, lines in talk.items():
        if isinstance(lines, list):
            when = _iso(talk[f"{session}_date_time"], "%I:%M %p on %d %B, %Y")
            for line in lines:
                caption = line.get("blip_caption")
                text = f"{line['text']} [photo: {caption}]" if caption else line["text"]
                turns.append(_turn(text, line["dia_id"], session, line["speaker"], when))
    stored, questions = {turn["source_id"] for turn in turns}, []
    for entry in sample["qa"]:
        # Some labels are mistyped, as in "D:11:26" or "D30:05".
        labels = re.findall(r"(\d+):(\d+)", ";".join(entry.get("evidence", ())))
        evidence = stored & {f"D{int(session)}:{int(line)}" for session, line in labels}
        if evidence and entry["category"] != UNANSWERABLE:
            questions.append(Question({"query": entry["question"]}, evidence))
    return Corpus(turns, questions)


def _longmemeval(sample: dict) -> Corpus:
    """Sessions are renumbered, since the data set's own ids say which hold the answer."""
    layout = "%Y/%m/%d (%a) %H:%M"
    dates = [_iso(date, layout) for date in sample["haystack_dates"]]
    turns, evidence = [], {}
    for rank, index in enumerate(sorted(range(len(dates)), key=dates.__getitem__)):
        for place, line in enumerate(sample["haystack_sessions"][index]):
            if not line["content"].strip():
                continue
            name = f"{rank}:{place}"
            turns.append(_turn(line["content"], name, f"s{rank}", line["role"], dates[index]))
            if line.get("has_answer"):
                evidence[name] = rank
    if not evidence or sample["question_id"].endswith("_abs"):
        return Corpus(turns, [])
    asked = {"query": sample["question"], "asked_at": _iso(sample["question_date"], layout)}
    latest = frozenset(name for name, rank in evidence.items() if rank == max(evidence.values()))
    is_update = sample["question_type"] == "knowledge-update" and latest != evidence.keys()
    if not is_update or ABOUT_THE_PAST.search(sample["question"]):
        latest = frozenset()
    return Corpus(turns, [Question(asked, set(evidence), latest)])


def _turn(text: str, name: str, thread: str, speaker: str, when: str) -> dict[str, str]:
    return {
        "content": text,
        "source_id": name,
        "source_type": "chat",
        "speaker": speaker,
        "t_ref": when,
        "thread": thread,
    }


def _iso(text: str, layout: str) -> str:
    return datetime.strptime(text, layout).replace(tzinfo=UTC).isoformat()
