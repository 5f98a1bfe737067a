"""What storing chat costs on disk, by table and by index."""

import sys
from collections import Counter

import psycopg

from benchmarks.harness import processes
from benchmarks.harness.corpora import Corpus
from benchmarks.harness.report import note
from benchmarks.harness.server import Tenant, running
from memoryproject.datafolder.folder import DATABASE, Folder

# A table's own size includes its TOAST and its maps.
_SIZES = """
    SELECT coalesce(indrelid, oid)::regclass::text,
           CASE relkind WHEN 'i' THEN relname ELSE '' END, pg_table_size(oid)
    FROM pg_class LEFT JOIN pg_index ON indexrelid = oid
    WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'i')
"""
_PRUNE = """
import datetime, django
django.setup()
from memoryproject.operations.jobs import jobs
jobs.prune(kept=datetime.timedelta(0))
"""
SMALLEST_SHOWN = 0.1  # bytes for each byte of chat

Sizes = Counter[tuple[str, str]]  # by table and index, which is blank for the table's rows


def size(corpora: list[Corpus]) -> str:
    """A Markdown table of what the database gains, for each byte of the turns' text."""
    chat = sum(len(turn["content"].encode()) for corpus in corpora for turn in corpus.turns)
    with running() as server:
        tenants = [Tenant(server, f"tenant{number}") for number in range(len(corpora))]
        address = Folder(server.folder / "data").address(dbname=DATABASE)
        with psycopg.connect(**address, autocommit=True) as database:
            empty = sizes(database)
            for tenant, corpus in zip(tenants, corpora, strict=True):
                note(f"Importing {len(corpus.turns)} turns")
                tenant.load(corpus.turns)
            imported = sizes(database) - empty
            # What the sweep and autovacuum do by themselves, a day later.
            settings = {"DJANGO_SETTINGS_MODULE": "memoryproject.settings"}
            processes.run([sys.executable, "-c", _PRUNE], server.env | settings)
            database.execute("VACUUM")
            settled = sizes(database) - empty
    return (
        f"{breakdown(settled, chat)}\n{chat:,} bytes of chat added {settled.total():,}. Until"
        f" finished jobs are pruned, it is {imported.total() / chat:.1f} for each byte.\n"
    )


def sizes(database: psycopg.Connection) -> Sizes:
    return Counter({(table, index): size for table, index, size in database.execute(_SIZES)})


def breakdown(added: Sizes, chat: int) -> str:
    tables = Counter[str]()
    for (table, _), size in added.items():
        tables[table] += size
    lines = ["| Table | In all | Rows | Indexes |", "| --- | ---: | ---: | --- |"]
    for table, size in tables.most_common():
        if size / chat >= SMALLEST_SHOWN:
            indexes = ", ".join(
                f"{index} {part / chat:.2f}"
                for (owner, index), part in added.most_common()
                if owner == table and index
            )
            lines.append(
                f"| {table} | {size / chat:.1f} | {added[table, ''] / chat:.1f} | {indexes} |"
            )
    rows = sum(added[table, ""] for table in tables)
    total = added.total()
    lines.append(f"| All | {total / chat:.1f} | {rows / chat:.1f} | {(total - rows) / chat:.1f} |")
    return "\n".join(lines) + "\n"
