"""One end user's recall, alone and then among thousands who say the same things."""

import random
import time
from typing import Any

from benchmarks.harness.corpora import Question
from benchmarks.harness.report import Table, note
from benchmarks.harness.scores import judged
from benchmarks.harness.server import TEN_ITEMS, Tenant, running
from benchmarks.scale import SMALL, questions_about, turn

WATCHED = {"user_id": "watched"}
TURNS_EACH = 4


def end_users(sentences: list[str], crowd: int, queries: int) -> Table:
    turns = [turn(number, text) for number, text in enumerate(sentences[:SMALL])]
    questions = questions_about(turns, queries)
    with running() as server:
        tenant = Tenant(server, "application")
        for each in turns:
            tenant.call("extract", **each, **WATCHED)
        replies, alone = _replies(tenant, questions), _timed(tenant, questions)
        note(f"Adding {crowd:,} end users")
        seconds = _add_crowd(tenant, sentences, crowd)
        pairs = zip(replies, _replies(tenant, questions), strict=True)
        same = sum(before == after for before, after in pairs) / len(questions)
        among = _timed(tenant, questions)
    return {
        "Alone": alone,
        f"Among {crowd:,}": among
        | {"same_replies": 100 * same, "users_per_second": crowd / seconds},
        "Ratio": {name: among[name] / alone[name] for name in alone if alone[name]},
    }


def _add_crowd(tenant: Tenant, sentences: list[str], crowd: int) -> float:
    """Half of what each says, the watched user has said. Returns when all of it is processed."""
    chance, started = random.Random(0), time.perf_counter()
    for number in range(crowd):
        said = [chance.choice(of) for of in (sentences[:SMALL], sentences) * (TURNS_EACH // 2)]
        messages = [{"role": "user", "content": text} for text in said]
        tenant.call("ingest", user_id=str(number), messages=messages)
    for number in range(crowd):
        while tenant.call("assemble_context", user_id=str(number), query="done", budget=1)[
            "pending"
        ]:
            time.sleep(0.2)
    return time.perf_counter() - started


def _replies(tenant: Tenant, questions: list[Question]) -> list[Any]:
    """Whole items, with their scores."""
    asked = TEN_ITEMS | WATCHED | {"asked_at": "2025-01-01"}
    return [tenant.call("assemble_context", **asked, **q.arguments)["result"] for q in questions]


def _timed(tenant: Tenant, questions: list[Question]) -> dict[str, float]:
    return judged(questions, [tenant.ask(**q.arguments, **WATCHED) for q in questions])
