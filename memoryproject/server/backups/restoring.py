"""Restores a backup into an empty store, whole or not at all."""

import json
import shutil
import zipfile
from typing import IO

from django.conf import settings
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from typing_extensions import TypedDict

from accounts import timeouts
from accounts.errors import Conflict
from accounts.scope import refuse_unconfined_role
from accounts.tenants import LOCAL
from memoryproject.datafolder.secrets import NAMES, replace_secrets
from memoryproject.operations.framework.errors import store_is_open
from memoryproject.operations.framework.replies import Reply, iso, reply
from memoryproject.operations.jobs import index_building
from memoryproject.server import store
from memoryproject.server.backups import archive, catalogue
from memoryproject.server.backups.archive import Manifest
from memoryproject.server.backups.catalogue import Table
from retrieval.index import vector_index

# Whatever merely starting the server leaves behind is no reason to refuse.
SIGNS_OF_USE = {
    "memory_source": "memories",
    "memory_entity": "memories",
    "accounts_apikey": "API keys",
}
LOST_WITHOUT = {"SECRET_KEY": "sessions", "MEMORY_MCP_API_KEY_PEPPER": "API keys"}


class Restored(TypedDict):
    taken_at: str
    tenants: int
    rows: int


@timeouts.unhurried()
def restore_store(file: IO[bytes]) -> Reply[Restored]:
    """Builds the schema that the backup was taken from, fills it, and then migrates it."""
    zipped, manifest = archive.verified(file)
    store.start()
    refuse_unconfined_role()
    if not set(manifest.migrations) <= MigrationExecutor(connection).loader.disk_migrations.keys():
        raise archive.too_new()
    secrets = _secrets(zipped)
    with transaction.atomic():
        _drop_if_empty()
        _build_schema(manifest)
        _load(zipped, manifest)
        # Before the commit: a crash in between then leaves an empty store, and not a locked one.
        if secrets and settings.EMBEDDED:
            replace_secrets(settings.DATA_DIR, secrets)
    store_is_open.clear()
    store.open_store(migrate=True)
    tenants = catalogue.tenant_ids()
    for tenant_id in tenants:
        index_building.queue_step(tenant_id)
    restored: Restored = {
        "taken_at": iso(manifest.taken_at),
        "tenants": len(tenants),
        "rows": sum(table.rows for table in manifest.tables.values()),
    }
    return reply(restored, warnings=_about_secrets(manifest, secrets))


def _run(statement: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(statement)


def _has_rows(table: str, condition: str = "true") -> bool:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT EXISTS (SELECT FROM {table} WHERE {condition})")
        return bool(cursor.fetchone()[0])


def _drop_if_empty() -> None:
    tables = catalogue.tables()
    for table in tables.values():
        # This locks the table too, so nothing can be stored between the look and the drop.
        _run(table.statement("ALTER TABLE {table} DISABLE ROW LEVEL SECURITY"))
    signs = [what for name, what in SIGNS_OF_USE.items() if name in tables and _has_rows(name)]
    if "accounts_user" in tables and _has_rows("accounts_user", f"username <> '{LOCAL}'"):
        signs.append("accounts")
    if signs:
        raise Conflict(
            f"The store is not empty: it has {signs[0]}.",
            guidance="Restore into a new MEMORY_DATA_DIR, or a newly provisioned database.",
        )
    for table in tables.values():
        _run(table.statement("DROP TABLE {table} CASCADE"))
    for name in vector_index.tables():  # Left by erased memories, whose ids may now be reused.
        _run(f"DROP TABLE {name}")


def _build_schema(manifest: Manifest) -> None:
    executor = MigrationExecutor(connection)
    graph = executor.loader.graph
    plan = [(graph.nodes[key], False) for key in manifest.migrations if key in graph.nodes]
    executor.migrate(targets=None, plan=plan)


def _load(zipped: zipfile.ZipFile, manifest: Manifest) -> None:
    """As the tables' owner, with their guards off until the end of this transaction."""
    tables = catalogue.tables()
    del tables["django_migrations"]
    if missing := tables.keys() ^ manifest.tables.keys():
        raise archive.damaged(f"its migrations do not match the table {min(missing)}")
    _run("SET CONSTRAINTS ALL IMMEDIATE; SET CONSTRAINTS ALL DEFERRED")
    for table in tables.values():
        _switch_guards(table, "DISABLE")
    # A migration may have seeded rows, which the backup has too.
    _run(f"TRUNCATE {', '.join(table.statement('{table}') for table in tables.values())}")
    try:
        for name, dumped in manifest.tables.items():
            if not set(dumped.columns) <= set(tables[name].columns):
                raise archive.damaged(f"its migrations do not match the columns of {name}")
            with zipped.open(archive.member(name)) as member:
                if _copy(tables[name], dumped.columns, member) != dumped.rows:
                    raise archive.damaged(f"rows of {name} are missing")
            _catch_up(tables[name])
        _run("SET CONSTRAINTS ALL IMMEDIATE")
    except (DataError, IntegrityError):
        raise archive.damaged("its rows do not fit together") from None
    for table in tables.values():
        _switch_guards(table, "ENABLE")


def _switch_guards(table: Table, how: str) -> None:
    security = f", {how} ROW LEVEL SECURITY" if table.is_guarded else ""
    _run(table.statement(f"ALTER TABLE {{table}} {how} TRIGGER USER{security}"))


def _copy(table: Table, columns: list[str], member: IO[bytes]) -> int:
    with connection.cursor() as cursor, connection.wrap_database_errors:
        with cursor.copy(table.statement("COPY {table} ({columns}) FROM STDIN", columns)) as copy:
            shutil.copyfileobj(member, copy)
        return int(cursor.rowcount)


def _catch_up(table: Table) -> None:
    """Moves its sequences past its rows, and gives the planner its statistics."""
    with connection.cursor() as cursor:
        for sequence in connection.introspection.get_sequences(cursor, table.name):
            highest = table.statement("SELECT max({columns}) FROM {table}", [sequence["column"]])
            cursor.execute(f"SELECT setval(%s, ({highest}))", [sequence["name"]])
    _run(table.statement("ANALYZE {table}"))


def _secrets(zipped: zipfile.ZipFile) -> dict[str, str]:
    if archive.SECRETS not in zipped.namelist():
        return {}
    try:
        stored = json.loads(zipped.read(archive.SECRETS))
        return {name: str(stored[name]) for name in NAMES}
    except (KeyError, TypeError, ValueError):
        raise archive.damaged("its secrets cannot be read") from None


def _about_secrets(manifest: Manifest, restored: dict[str, str]) -> list[str]:
    where = f"is in {archive.SECRETS} in the backup" if restored else "the old store had"
    return [
        f"The restored {LOST_WITHOUT[name]} work only once {name} has the value that {where}."
        for name, value in archive.secrets_in_use().items()
        if archive.fingerprint(value) != manifest.fingerprints.get(name)
    ]
