"""What a person says through a tool: answers to the agent's questions, and why they refused."""

import json
import re
from collections.abc import Iterator

from extraction.transcripts.turns import Record, part, records, word

_ANSWER = re.compile(
    r'"(?P<question>.{1,2000}?)"="(?P<answer>.{0,4000}?)"(?=, "|\.(?: |$)| \w+ \w+:)', re.S
)
_REFUSAL = re.compile(
    r"The user doesn't want to proceed[^\n]{0,300}, the user said:\s(.*?)(?:\n\nNote: The user.*)?",
    re.DOTALL,
)
_HOSTS_REFUSAL = "The user wants to clarify these questions"
_HOSTS_WORDS = re.compile(r" ?\(Recommended\)|^user_note: |^None of the above$")

Answer = tuple[str, str]  # the question, and what was answered


def claude_answers(result: Record, text: str) -> Iterator[Answer]:
    """`text` is what the model was told, for when the host kept no `result` of its own."""
    if not part(result, "answers"):
        yield from (
            (found["question"], _joined(found["answer"])) for found in _ANSWER.finditer(text)
        )
    for question, answer in part(result, "answers").items():
        notes = word(part(part(result, "annotations"), question), "notes")
        yield question, _joined(answer, notes)


def claude_refusal(text: str) -> str:
    found = _REFUSAL.fullmatch(text)
    return found[1] if found and not found[1].startswith(_HOSTS_REFUSAL) else ""


def codex_answers(call: str, output: str) -> Iterator[Answer]:
    answers = part(_parsed(output), "answers")
    for asked in records(_parsed(call).get("questions")):
        if not (asked.get("isSecret") or asked.get("is_secret")):
            yield word(asked, "question"), _joined(part(answers, word(asked, "id")).get("answers"))


def _joined(answer: object, notes: str = "") -> str:
    given = [*answer, notes] if isinstance(answer, list) else [answer, notes]
    texts = (_HOSTS_WORDS.sub("", text).strip() for text in given if isinstance(text, str))
    return "\n\n".join(filter(None, texts))


def _parsed(text: str) -> Record:
    try:
        value = json.loads(text)
    except (RecursionError, ValueError):
        return {}
    return value if isinstance(value, dict) else {}
