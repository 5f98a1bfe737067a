"""What only a superuser can do for us: the role, its database and the extensions."""

import psycopg
from psycopg import sql

from accounts.errors import Misconfigured

OLDEST_PGVECTOR = (0, 8)  # Iterative index scans.


def provision(admin: psycopg.Connection, *, role: str, password: str, database: str) -> None:
    """Makes what is missing, so it can be repeated. `admin` must be in autocommit."""
    names = {"role": sql.Identifier(role), "database": sql.Identifier(database)}

    def run(statement: str, **more: sql.Composable) -> None:
        admin.execute(sql.SQL(statement).format(**names, **more))

    if not admin.execute("SELECT 1 FROM pg_roles WHERE rolname = %s", [role]).fetchone():
        # Hashed here, so that the server's log cannot hold the password.
        hashed = (
            password and admin.pgconn.encrypt_password(password.encode(), role.encode()).decode()
        )
        run("CREATE ROLE {role} LOGIN PASSWORD {hashed}", hashed=sql.Literal(hashed or None))
    if not admin.execute("SELECT 1 FROM pg_database WHERE datname = %s", [database]).fetchone():
        run("CREATE DATABASE {database} OWNER {role} ENCODING 'UTF8' TEMPLATE template0")
    # Our queries are short, and their pages are usually in memory.
    run("ALTER ROLE {role} IN DATABASE {database} SET jit = off")
    run("ALTER ROLE {role} IN DATABASE {database} SET random_page_cost = 1.1")
    inside = {"dbname": database, "password": admin.info.password or None}
    with psycopg.connect(admin.info.dsn, autocommit=True, **inside) as connection:  # type: ignore[arg-type]
        connection.execute(sql.SQL("GRANT CREATE ON SCHEMA public TO {role}").format(**names))
        connection.execute("CREATE EXTENSION IF NOT EXISTS btree_gist")
        connection.execute("CREATE EXTENSION IF NOT EXISTS vector")
        ((version,),) = connection.execute(
            "SELECT extversion FROM pg_extension WHERE extname = 'vector'"
        )
    if tuple(map(int, version.split(".")[:2])) < OLDEST_PGVECTOR:
        raise Misconfigured(f"DATABASE_URL: the server has pgvector {version}; 0.8 is the oldest.")
