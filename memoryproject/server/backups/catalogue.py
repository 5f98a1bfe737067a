"""Our tables, as PostgreSQL describes them."""

from dataclasses import dataclass

from django.apps import apps
from django.db import connection
from psycopg import sql


@dataclass(frozen=True)
class Table:
    name: str
    columns: list[str]
    is_guarded: bool  # by row-level security
    policies: list[str]  # the condition of each that grants rows to every role, else blank

    def statement(self, template: str, columns: list[str] | None = None) -> str:
        """Fills in `{table}` and `{columns}`."""
        names = sql.SQL(", ").join(map(sql.Identifier, columns or self.columns))
        return sql.SQL(template).format(table=sql.Identifier(self.name), columns=names).as_string()


def tables() -> dict[str, Table]:
    """An app's label leads its tables' names, even those that only an earlier release had."""
    prefixes = ("django_", *(f"{app.label}_" for app in apps.get_app_configs()))
    declared = {model._meta.db_table for model in apps.get_models(include_auto_created=True)}
    with connection.cursor() as cursor:
        cursor.execute(
            """
            SELECT relname,
                   ARRAY(SELECT attname::text FROM pg_attribute
                         WHERE attrelid = class.oid AND attnum > 0 AND NOT attisdropped
                           AND attgenerated = '' ORDER BY attnum),
                   relrowsecurity,
                   ARRAY(SELECT CASE WHEN polpermissive AND polcmd = '*' AND polroles = '{0}'
                                THEN coalesce(pg_get_expr(polqual, polrelid), '') ELSE '' END
                         FROM pg_policy WHERE polrelid = class.oid)
            FROM pg_class class
            WHERE relkind = 'r' AND pg_table_is_visible(oid) ORDER BY relname
            """
        )
        found = [Table(*row) for row in cursor.fetchall()]
    return {t.name: t for t in found if t.name.startswith(prefixes) or t.name in declared}


def applied_migrations() -> list[tuple[str, str]]:
    with connection.cursor() as cursor:
        cursor.execute("SELECT to_regclass('django_migrations') IS NULL")
        if cursor.fetchone()[0]:
            return []
        cursor.execute("SELECT app, name FROM django_migrations ORDER BY id")
        return list(cursor.fetchall())


def tenant_ids() -> list[int]:
    with connection.cursor() as cursor:
        cursor.execute("SELECT id FROM accounts_tenant ORDER BY id")
        return [pk for (pk,) in cursor.fetchall()]
