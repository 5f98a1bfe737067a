"""The tenant scope: outside it, row-level security shows no rows and accepts none."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from django.db import connection, transaction

from accounts.errors import Misconfigured

# The tenant of an end user who has no row yet. Its scope shows no rows, and accepts none.
NOBODY = 0

_entered: ContextVar[int | None] = ContextVar("tenant", default=None)


@contextmanager
def tenant_scope(tenant_id: int) -> Iterator[None]:
    """One transaction that sees one tenant. A scope inside the same tenant's scope joins it."""
    outer = _entered.get()
    if outer == tenant_id:
        yield
        return
    if outer is not None:
        raise RuntimeError("One transaction cannot serve two tenants.")
    token = _entered.set(tenant_id)
    try:
        with transaction.atomic():
            # Local to the transaction, so that a pooled connection carries no tenant onwards.
            with connection.cursor() as cursor:
                setting = "" if tenant_id == NOBODY else str(tenant_id)
                # A sequential scan reads every tenant's rows, however few this one has. Before
                # PostgreSQL 18 one that cannot be avoided then looks dear enough to be compiled.
                cursor.execute(
                    "SELECT set_config('memory.tenant', %s, true),"
                    " set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true)",
                    [setting],
                )
            yield
    finally:
        _entered.reset(token)


@transaction.atomic
def in_each_scope(statement: str, parameters: Sequence[Any]) -> None:
    """Runs SQL once in every tenant's scope, with `each_tenant` as its id.

    The server does the looping, since a transaction for each end user would take minutes.
    """
    if _entered.get() is not None:
        raise RuntimeError("One transaction cannot serve two tenants.")
    with connection.cursor() as cursor:
        cursor.execute(
            f"""
            DO $$ DECLARE each_tenant bigint; BEGIN
                FOR each_tenant IN SELECT id FROM accounts_tenant LOOP
                    PERFORM set_config('memory.tenant', each_tenant::text, true);
                    {statement};
                END LOOP;
                PERFORM set_config('memory.tenant', '', true);
            END $$
            """,
            parameters,
        )


def refuse_unconfined_role() -> None:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT rolname FROM pg_roles"
            " WHERE rolname = current_user AND (rolsuper OR rolbypassrls)"
        )
        if found := cursor.fetchone():
            raise Misconfigured(
                f"DATABASE_URL: the role {found[0]!r} bypasses row-level security, "
                "so tenants would not be kept apart.",
                guidance="Name an ordinary role in DATABASE_URL; `memory_mcp provision` makes it.",
            )
