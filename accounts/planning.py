"""Tells PostgreSQL's planner what share of a table to take a tenant for.

Tables keep no statistics on the tenant (see `RowSecurity`), so left alone it guesses 1 in 200.
Of a few hundred rows that is one, and reading them all looks as cheap as finding one by its key.
It then crosses such tables with each other, and a lookup in a young store takes minutes.
"""

from typing import Any

from django.db import connection

ASSUMED_TENANTS = 20
SETTABLE_SINCE = 180_000  # PostgreSQL 18


def assume_tenant_share(**_: Any) -> None:
    """Runs after each `migrate`. ANALYZE leaves the figure alone."""
    if connection.pg_version < SETTABLE_SINCE:  # type: ignore[attr-defined]
        return
    with connection.cursor() as cursor:
        cursor.execute(
            """
            SELECT pg_restore_attribute_stats(
                'schemaname', nspname::text, 'relname', relname::text, 'attname', attname::text,
                'inherited', false, 'n_distinct', %s::real)
            FROM pg_class
            JOIN pg_namespace ON pg_namespace.oid = relnamespace
            JOIN pg_attribute ON attrelid = pg_class.oid
            WHERE nspname = current_schema AND relrowsecurity
                AND attname = 'tenant_id' AND attstattarget = 0
            """,
            [ASSUMED_TENANTS],
        )
