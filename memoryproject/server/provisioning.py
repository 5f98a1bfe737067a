"""What only the server's administrator can do for us: the role, its database and the extensions.

On a managed PostgreSQL the administrator is no superuser, and may only make roles and databases.
"""

from contextlib import suppress

import psycopg
from psycopg import errors, sql

from accounts.errors import Misconfigured

EXTENSIONS = ("btree_gist", "vector")
OLDEST_PGVECTOR = (0, 8)  # Iterative index scans.


def provision(admin: psycopg.Connection, *, role: str, password: str, database: str) -> None:
    """Makes what is missing, so it can be repeated. `admin` must be in autocommit."""
    names = {"role": sql.Identifier(role), "database": sql.Identifier(database)}

    def run(statement: str) -> None:
        admin.execute(sql.SQL(statement).format(**names))

    if not admin.execute("SELECT 1 FROM pg_roles WHERE rolname = %s", [role]).fetchone():
        _create_role(admin, role, password)
    if admin.execute("SELECT pg_has_role(%s, 'USAGE')", [role]).fetchone() != (True,):
        run("GRANT {role} TO CURRENT_USER")  # Only a member of a role may give it a database.
    if not admin.execute("SELECT 1 FROM pg_database WHERE datname = %s", [database]).fetchone():
        run("CREATE DATABASE {database} OWNER {role} ENCODING 'UTF8' TEMPLATE template0")
    # Our queries are short, and their pages are usually in memory.
    run("ALTER ROLE {role} IN DATABASE {database} SET jit = off")
    run("ALTER ROLE {role} IN DATABASE {database} SET random_page_cost = 1.1")
    with suppress(errors.InvalidParameterValue):  # A server on Windows cannot check.
        run("ALTER ROLE {role} IN DATABASE {database} SET client_connection_check_interval = '2s'")
    inside = {"dbname": database, "password": admin.info.password or None}
    with psycopg.connect(admin.info.dsn, autocommit=True, **inside) as connection:  # type: ignore[arg-type]
        connection.execute(sql.SQL("GRANT CREATE ON SCHEMA public TO {role}").format(**names))
        for extension in EXTENSIONS:
            _create_extension(connection, extension)
        require_extensions(connection)


def require_extensions(connection: psycopg.Connection) -> None:
    versions: dict[str, str] = dict(
        connection.execute("SELECT extname, extversion FROM pg_extension").fetchall()
    )
    if missing := [name for name in EXTENSIONS if name not in versions]:
        statements = " ".join(f"CREATE EXTENSION {name};" for name in missing)
        raise Misconfigured(
            f"DATABASE_URL: the database lacks these extensions: {', '.join(missing)}.",
            guidance=f"Run `memory_mcp provision`, or have its administrator run `{statements}`",
        )
    if tuple(map(int, versions["vector"].split(".")[:2])) < OLDEST_PGVECTOR:
        raise Misconfigured(
            f"DATABASE_URL: the database has pgvector {versions['vector']}; 0.8 is the oldest."
        )


def _create_role(admin: psycopg.Connection, role: str, password: str) -> None:
    create = sql.SQL("CREATE ROLE {} LOGIN PASSWORD {}")
    # Hashed here, so that the server's log cannot hold the password.
    hashed = password and admin.pgconn.encrypt_password(password.encode(), role.encode()).decode()
    try:
        admin.execute(create.format(sql.Identifier(role), hashed or None))
    except (errors.InternalError_, errors.InvalidParameterValue, errors.FeatureNotSupported):
        # A service that checks a password's strength, or keeps it elsewhere too, wants it plain.
        admin.execute(create.format(sql.Identifier(role), password or None))


def _create_extension(connection: psycopg.Connection, name: str) -> None:
    try:
        connection.execute(
            sql.SQL("CREATE EXTENSION IF NOT EXISTS {}").format(sql.Identifier(name))
        )
    except (
        errors.InsufficientPrivilege,
        errors.FeatureNotSupported,
        errors.UndefinedFile,
    ) as error:
        raise Misconfigured(
            f"--admin-url: cannot make the extension {name}: {error.diag.message_primary}.",
            guidance="Install it on the server or allow it in the service's console, or have a "
            f"superuser run `CREATE EXTENSION {name}` in {connection.info.dbname}.",
        ) from error
