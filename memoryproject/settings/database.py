"""PostgreSQL, and the workers that are woken through it."""

from typing import Any

from psycopg import ProgrammingError
from psycopg.conninfo import conninfo_to_dict

from accounts.errors import Misconfigured
from memoryproject.datafolder.folder import DATABASE, ROLE, Folder
from memoryproject.settings import environment
from memoryproject.settings.core import DATA_DIR, EMBEDDED


def _address() -> dict[str, Any]:
    if EMBEDDED:
        return Folder(DATA_DIR).address(user=ROLE, dbname=DATABASE)
    refusal = Misconfigured("DATABASE_URL: must look like postgresql://user:password@host/name.")
    try:
        address = conninfo_to_dict(environment.text("DATABASE_URL"))
    except ProgrammingError:
        raise refusal from None  # The parser's own message may quote the password.
    if not address.get("dbname"):
        raise refusal
    return address


# Without these, an answer from a server that has vanished is awaited for two hours.
_KEEPALIVES = {"keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}
_options = _address()
DATABASES: dict[str, dict[str, Any]] = {
    "default": {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": _options.pop("dbname"),
        "USER": _options.pop("user", ""),
        "PASSWORD": _options.pop("password", ""),
        "HOST": _options.pop("host", ""),
        "PORT": _options.pop("port", ""),
        "OPTIONS": {"connect_timeout": 5} | _KEEPALIVES | _options,
        "CONN_MAX_AGE": 600,
        "CONN_HEALTH_CHECKS": True,
        "DISABLE_SERVER_SIDE_CURSORS": True,  # They do not pass through PgBouncer.
    }
}

# django-q2 only wakes a worker. What is to be done, and how it went, is in our own job rows.
Q_CLUSTER: dict[str, Any] = {
    "name": "memory",
    "orm": "default",
    "cache": "process",  # It writes statistics twice a second, which nobody reads.
    "workers": environment.integer("MEMORY_WORKERS", 1),
    "guard_cycle": 1,
    "timeout": 240,
    "retry": 300,
    "max_attempts": 1,
    "ack_failures": True,
    "save_limit": -1,
    "recycle": 100_000,
    "catch_up": False,
}
