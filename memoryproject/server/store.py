"""Makes sure that the database is there, migrated and safe before this process uses it."""

import pkgutil
import subprocess
import sys
import threading
import time
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.db import OperationalError, ProgrammingError, connection, connections

from accounts import timeouts
from accounts.errors import Misconfigured, Unavailable
from accounts.scope import refuse_unconfined_role
from memoryproject.datafolder.folder import Folder
from memoryproject.operations.framework.errors import store_is_open
from memoryproject.server import postgres
from memoryproject.server.provisioning import require_extensions

_opening = threading.Lock()
_failed_at = 0.0


def start() -> None:
    """Starts the embedded server, if that is the one in use."""
    if settings.EMBEDDED:
        postgres.attach(Folder(settings.DATA_DIR))


def keep_installed() -> None:
    """For a process that runs for long: the cache folder may be deleted under it."""
    if settings.EMBEDDED:
        postgres.programs()


def open_store(*, migrate: bool = False) -> None:
    """Free after the first time. An embedded store migrates itself; another only when asked."""
    if store_is_open.is_set():
        return
    arrived = time.monotonic()
    with _opening:
        if store_is_open.is_set():
            return
        _reach(arrived)
        if _unapplied_migrations():
            if not (migrate or settings.EMBEDDED):
                raise Misconfigured(
                    "DATABASE_URL: the database has not been migrated for this release.",
                    guidance="Run `memory_mcp migrate`, or `memory_mcp provision` the first time.",
                )
            _migrate()
        expire_backups()
        store_is_open.set()


def migrate_apart() -> None:
    """In another process, since migrating leaves 50 MB behind. That reports its own failure."""
    _reach(time.monotonic())
    if _unapplied_migrations():
        command = [sys.executable, "-P", "-m", "memoryproject.cli", "migrate", "--no-input"]
        with _one_migration_at_a_time():
            if code := subprocess.call([*command, "--verbosity=0", "--skip-checks"]):
                sys.exit(code)


def expire_backups() -> None:
    """Only once the store is migrated: until then, one may be all that can be gone back to."""
    if settings.EMBEDDED:
        Folder(settings.DATA_DIR).expire_backups()


def _reach(arrived: float) -> None:
    """Those who waited behind a failed try share its outcome, or the last would wait for all."""
    global _failed_at
    if _failed_at > arrived:
        raise Unavailable("The database is unavailable, or too busy.")
    start()
    try:
        refuse_unconfined_role()
    except OperationalError:
        _failed_at = time.monotonic()
        raise


def close_store() -> None:
    connections.close_all()
    store_is_open.clear()
    if settings.EMBEDDED:
        postgres.detach(Folder(settings.DATA_DIR))


def use_pool() -> None:
    """For processes that serve on many threads. Forked workers would share its connections."""
    database = connections.settings["default"]
    database["CONN_MAX_AGE"] = 0
    database["OPTIONS"]["pool"] = {
        "min_size": 1,
        "max_size": settings.POOL_SIZE,
        "timeout": 5,
        "max_idle": 20,  # Each spare connection holds some 8 MB in PostgreSQL.
        # Give up soon, so that the next request tries afresh instead of waiting out a backoff.
        "reconnect_timeout": 2,
    }


def prepare_to_migrate() -> None:
    """An embedded store has no operator to back it up. If that fails, it is not migrated."""
    from memoryproject.server.backups import catalogue, taking

    connection.ensure_connection()
    require_extensions(connection.connection)
    if settings.EMBEDDED and _unapplied_migrations() and "accounts_tenant" in catalogue.tables():
        taking.before_migrating(Folder(settings.DATA_DIR).backups)


def _unapplied_migrations() -> bool:
    """Compares names only; loading the migrations would slow every command."""
    shipped = {
        (app.label, module.name)
        for app in apps.get_app_configs()
        for module in pkgutil.iter_modules([str(Path(app.path, "migrations"))])
    }
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT app, name FROM django_migrations")
            return not shipped <= set(cursor.fetchall())
    except ProgrammingError:
        return True


def _one_migration_at_a_time() -> AbstractContextManager[object]:
    return Folder(settings.DATA_DIR).lock("migrate") if settings.EMBEDDED else nullcontext()


@timeouts.unhurried()
def _migrate() -> None:
    from django.core.management import call_command

    with _one_migration_at_a_time():
        prepare_to_migrate()
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
