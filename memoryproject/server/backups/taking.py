"""Takes a backup, as of one moment, while the store goes on serving."""

import json
import logging
import re
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from django.conf import settings
from django.db import connection, transaction
from django.utils import timezone
from typing_extensions import TypedDict

from accounts import timeouts
from accounts.errors import Misconfigured
from accounts.isolation import CURRENT_TENANT
from accounts.scope import tenant_scope
from memoryproject.datafolder import files
from memoryproject.server.backups import archive, catalogue
from memoryproject.server.backups.archive import Dumped, Manifest
from memoryproject.server.backups.catalogue import Table

logger = logging.getLogger(__name__)
KEPT_BEFORE_MIGRATING = 3
OUR_POLICY = f"tenant_id = {CURRENT_TENANT}"


class BackedUp(TypedDict):
    file: str
    bytes: int
    tenants: int
    rows: int
    has_secrets: bool


@timeouts.unhurried()
def back_up(path: Path) -> BackedUp:
    with (
        files.creating(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped,
        transaction.atomic(),
    ):
        with connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            cursor.execute("SET LOCAL DateStyle = ISO")
        tables = _tables()
        tenants, dumped = catalogue.tenant_ids(), {}
        for table in tables:
            with zipped.open(archive.member(table.name), "w", force_zip64=True) as member:
                dumped[table.name] = Dumped(
                    columns=table.columns, rows=_dump(table, tenants, member)
                )
        secrets = archive.secrets_in_use()
        manifest = Manifest(
            taken_at=timezone.now(),
            migrations=catalogue.applied_migrations(),
            tables=dumped,
            fingerprints={name: archive.fingerprint(value) for name, value in secrets.items()},
        )
        zipped.writestr(archive.MANIFEST, manifest.model_dump_json(indent=1))
        if settings.EMBEDDED:
            zipped.writestr(archive.SECRETS, json.dumps(secrets))
    return {
        "file": str(path),
        "bytes": path.stat().st_size,
        "tenants": len(tenants),
        "rows": sum(table.rows for table in dumped.values()),
        "has_secrets": settings.EMBEDDED,
    }


def before_migrating(folder: Path) -> None:
    """Keeps one backup for each state of the schema, and only the latest few."""
    if not catalogue.tenant_ids():
        return
    folder.mkdir(mode=0o700, exist_ok=True)
    state = f"{len(catalogue.applied_migrations())}-applied"
    path = folder / f"before-migrating-{timezone.now():%Y%m%dT%H%M%S.%f}-{state}.zip"
    back_up(path)
    logger.info("The store was backed up to %s before migrating.", path)
    # A migration that keeps failing must not push out the backup from before its first try.
    for retried in set(folder.glob(f"before-migrating-*-{state}.zip")) - {path}:
        retried.unlink()
    for old in sorted(folder.glob("before-migrating-*.zip"))[:-KEPT_BEFORE_MIGRATING]:
        old.unlink()


def _tables() -> list[Table]:
    """Refuses a table of which a tenant's scope might show too little."""
    tables = catalogue.tables()
    if "accounts_tenant" not in tables:
        raise Misconfigured(
            "There is no store to back up yet.", guidance="Check MEMORY_DATA_DIR or DATABASE_URL."
        )
    for name, table in tables.items():
        if table.is_guarded and list(map(_words, table.policies)) != [_words(OUR_POLICY)]:
            raise Misconfigured(
                f"The table {name} has other row-level security than ours, "
                "so a backup could silently lack its rows.",
                guidance="Undo that change, or use pg_dump as a superuser.",
            )
    del tables["django_migrations"]  # The manifest lists them.
    return list(tables.values())


def _words(condition: str) -> list[str]:
    """Without the brackets, casts and labels that PostgreSQL adds when it prints one."""
    return re.findall(r"[^\s(),]+", re.sub(r'::text| as "?nullif"?', "", condition.lower()))


def _dump(table: Table, tenants: Sequence[int], member: IO[bytes]) -> int:
    if not table.is_guarded:
        return _copy(table.statement("SELECT {columns} FROM {table}"), member)
    rows, select = 0, table.statement("SELECT {columns} FROM {table} WHERE tenant_id = ")
    for tenant_id in tenants:
        with tenant_scope(tenant_id):
            rows += _copy(f"{select}{tenant_id}", member)
    return rows


def _copy(select: str, member: IO[bytes]) -> int:
    with connection.cursor() as cursor, connection.wrap_database_errors:
        # Rows arrive one at a time, and compressing them so is slow.
        pending = bytearray()
        with cursor.copy(f"COPY ({select}) TO STDOUT") as copy:
            for row in copy:
                pending += row
                if len(pending) > 2**20:
                    member.write(pending)
                    pending.clear()
        member.write(pending)
        return int(cursor.rowcount)
