"""Sentences as turns to store, and as questions with known evidence."""

import random
from datetime import UTC, datetime, timedelta

from benchmarks.harness.corpora import Question

SENTENCES_PER_THREAD = 20
FIRST_DAY = datetime(2024, 1, 1, tzinfo=UTC)


def turn(number: int, text: str) -> dict[str, str]:
    return {
        "content": text,
        "source_id": str(number),
        "thread": f"t{number // SENTENCES_PER_THREAD}",
        "t_ref": (FIRST_DAY + timedelta(minutes=number)).isoformat(),
    }


def questions_about(turns: list[dict[str, str]], count: int) -> list[Question]:
    """Every other word of a stored sentence, which should then be found."""
    return [
        Question({"query": " ".join(said["content"].split()[::2])}, {said["source_id"]})
        for said in random.Random(0).sample(turns, min(count, len(turns)))
    ]
