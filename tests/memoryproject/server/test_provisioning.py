"""A managed PostgreSQL gives its customer an administrator who is no superuser."""

import secrets

import psycopg
import pytest
from django.conf import settings

from accounts.errors import Misconfigured
from memoryproject.datafolder.folder import Folder
from memoryproject.server.provisioning import provision, require_extensions

FOLDER = Folder(settings.DATA_DIR)


class PlainPasswordsOnly(psycopg.Connection):
    """As a service that checks passwords itself."""

    def execute(self, query, *arguments):
        if "SCRAM-SHA-256$" in (query if isinstance(query, str) else query.as_string(self)):
            raise psycopg.errors.InternalError_("only plaintext passwords are supported")
        return super().execute(query, *arguments)


def connect(kind=psycopg.Connection, **address):
    return kind.connect(**FOLDER.address(**address), autocommit=True)


@pytest.mark.parametrize("kind", [psycopg.Connection, PlainPasswordsOnly])
def test_an_administrator_who_is_no_superuser_provisions(database, kind):
    name = f"app_{secrets.token_hex(4)}"
    wanted = {"role": name, "password": "hunter2", "database": name}
    with connect() as superuser:
        superuser.execute(f"CREATE ROLE {name}_admin LOGIN CREATEROLE CREATEDB")
    with connect(kind, user=f"{name}_admin") as admin:
        # Managed services let their administrator make it. This server does not.
        with pytest.raises(Misconfigured, match="vector") as refusal:
            provision(admin, **wanted)
        assert "CREATE EXTENSION vector" in refusal.value.guidance
        with connect(user=name, dbname=name) as app, pytest.raises(Misconfigured, match="vector"):
            require_extensions(app)
        with connect(dbname=name) as superuser:
            superuser.execute("CREATE EXTENSION vector")
        provision(admin, **wanted)
    with connect(user=name, dbname=name) as app:
        require_extensions(app)
        app.execute("CREATE TABLE mine (place vector(2))")
        assert app.execute("SHOW jit").fetchone() == ("off",)
    with connect() as superuser:
        stored = superuser.execute("SELECT rolpassword FROM pg_authid WHERE rolname = %s", [name])
        assert stored.fetchone()[0].startswith("SCRAM-SHA-256$")
