"""One end user's recall, alone and then among thousands who say the same things."""

import math
import random
import time
from collections.abc import Iterable
from typing import Any

import psycopg
from psycopg.sql import SQL, Composable, Identifier

from benchmarks.harness.corpora import Question
from benchmarks.harness.report import Table, note
from benchmarks.harness.scores import Answer, judged
from benchmarks.harness.server import TEN_ITEMS, Tenant, running
from benchmarks.scale.sentences import questions_about, turn
from memoryproject.datafolder.folder import DATABASE, Folder

WATCHED, WATCHED_TURNS = "watched", 1000
NEWCOMERS, TURNS_EACH = 25, 4
SPAN = 10**5  # More than any id that was given out before the copies.


def end_users(sentences: list[str], crowd: int, queries: int) -> Table:
    turns = [turn(number, text) for number, text in enumerate(sentences[:WATCHED_TURNS])]
    questions = questions_about(turns, queries)
    with running() as server:
        address = Folder(server.folder / "data").address(dbname=DATABASE)
        tenant = Tenant(server, "application")
        tenant.load(turns, "--user-id", WATCHED)
        with psycopg.connect(**address, autocommit=True) as database:
            replies, alone = _recall(tenant, database, questions)
            _add_users(tenant, database, sentences, ["first"])  # The worker loads its models.
            alone["users_per_second"] = _add_users(tenant, database, sentences, range(NEWCOMERS))
            note(f"Copying to {crowd:,} end users")
            _copy_users(database, copies=math.ceil(crowd / NEWCOMERS) - 1)
            replies_among, among = _recall(tenant, database, questions)
            later = range(NEWCOMERS, 2 * NEWCOMERS)
            among["users_per_second"] = _add_users(tenant, database, sentences, later)
    same = sum(before == after for before, after in zip(replies, replies_among, strict=True))
    return {
        "Alone": alone,
        f"Among {crowd:,}": among | {"same_replies": 100 * same / len(questions)},
        "Ratio": {name: among[name] / alone[name] for name in alone if alone[name]},
    }


def _recall(
    tenant: Tenant, database: psycopg.Connection, questions: list[Question]
) -> tuple[list[Any], dict[str, float]]:
    """Whole items, with their scores; and how good and how quick they were."""
    database.execute("VACUUM (ANALYZE)")  # As PostgreSQL would by itself, given time.
    asked = TEN_ITEMS | {"user_id": WATCHED, "asked_at": "2025-01-01"}
    tenant.call("assemble_context", **asked, query="Are the models loaded?")
    replies, answers = [], []
    for question in questions:
        started = time.perf_counter()
        items = tenant.call("assemble_context", **asked, **question.arguments)["result"]
        answers.append(Answer([item["source_id"] for item in items], time.perf_counter() - started))
        replies.append(items)
    return replies, judged(questions, answers)


def _add_users(
    tenant: Tenant, database: psycopg.Connection, sentences: list[str], names: Iterable[int | str]
) -> float:
    """How many a second are stored and processed. Half of what each says, the watched user said."""
    started, user_ids = time.perf_counter(), [str(name) for name in names]
    for user_id in user_ids:
        choose = random.Random(user_id).choice
        said = [choose(of) for of in (sentences[:WATCHED_TURNS], sentences) * (TURNS_EACH // 2)]
        messages = [{"role": "user", "content": text} for text in said]
        tenant.call("ingest", user_id=user_id, messages=messages)
    while database.execute("SELECT FROM memoryproject_job WHERE state = 'waiting'").rowcount:
        time.sleep(0.05)
    return len(user_ids) / (time.perf_counter() - started)


def _copy_users(database: psycopg.Connection, copies: int) -> None:
    """Repeats every row of the numbered users under new ids, which spares the models an hour."""
    numbered = database.execute("SELECT id FROM accounts_tenant WHERE user_id ~ '^[0-9]+$'")
    given = {"users": [pk for (pk,) in numbered], "span": SPAN, "last": SPAN * copies}
    shifts = "generate_series(%(span)s::bigint, %(last)s, %(span)s) AS shift"
    with database.transaction():
        database.execute("SET LOCAL session_replication_role = replica")  # No triggers.
        for table, columns in _tables(database):
            owner = "id" if table == "accounts_tenant" else "tenant_id"
            statement = SQL(
                f"INSERT INTO {{0}} ({{1}}) OVERRIDING SYSTEM VALUE SELECT {{2}}"
                f" FROM {shifts}, {{0}} WHERE {owner} = ANY(%(users)s) ORDER BY shift"
            )
            names = SQL(", ").join(map(Identifier, columns))
            values = SQL(", ").join(_copied(table, *column) for column in columns.items())
            database.execute(statement.format(Identifier(table), names, values), given)
        database.execute(
            "SELECT setval(seqrelid, %s) FROM pg_sequence WHERE seqtypid = 'bigint'::regtype",
            [SPAN * (copies + 1)],
        )


def _tables(database: psycopg.Connection) -> list[tuple[str, dict[str, str]]]:
    """The tenants, and whatever belongs to one; each with its columns' types."""
    return database.execute(
        """
        SELECT table_name, json_object_agg(column_name, data_type) FROM information_schema.columns
        WHERE table_schema = 'public' AND is_generated = 'NEVER' GROUP BY table_name
        HAVING table_name = 'accounts_tenant' OR bool_or(column_name = 'tenant_id')
        """
    ).fetchall()


def _copied(table: str, column: str, kind: str) -> Composable:
    if table == "accounts_tenant" and column != "id":
        return SQL("{} || '.' || shift" if column in ("slug", "user_id") else "{}").format(
            Identifier(column)
        )
    is_id = kind == "bigint" and (column == "id" or column.endswith("_id"))
    return SQL("{} + shift" if is_id else "{}").format(Identifier(column))
