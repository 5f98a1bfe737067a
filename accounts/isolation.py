"""Tables that PostgreSQL itself keeps apart by tenant.

A model that inherits `TenantRow` gets a row-level security policy. Its primary key, and the
foreign key of each `Link` field, include the tenant. All arrive through `makemigrations`.
"""

from typing import Any, TypeVar

from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.operations.base import Operation
from django.db.models.signals import class_prepared
from django.dispatch import receiver

from accounts.models import Tenant

# A setting that was once local to a transaction reads as '' afterwards, not as null.
CURRENT_TENANT = "(SELECT nullif(current_setting('memory.tenant', true), '')::bigint)"

_Set = TypeVar("_Set", contravariant=True)
_Get = TypeVar("_Get", covariant=True)


class TenantRow(models.Model):
    tenant = models.ForeignKey(
        Tenant, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False
    )

    class Meta:
        abstract = True


class Link(models.ForeignKey[_Set, _Get]):
    """A reference to another row of the same tenant."""

    def __init__(self, to: Any, **options: Any) -> None:
        options |= {"on_delete": models.DO_NOTHING, "db_constraint": False}
        super().__init__(to, **options)


class _Statement(models.BaseConstraint):
    """A constraint that is a statement of its own, and that only the database checks."""

    def constraint_sql(self, model: Any, schema_editor: Any) -> Any:
        schema_editor.deferred_sql.append(self.create_sql(model, schema_editor))

    def validate(self, *args: Any, **kwargs: Any) -> None:
        return

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Statement) and self.deconstruct() == other.deconstruct()


class RowSecurity(_Statement):
    def create_sql(self, model: Any, schema_editor: BaseDatabaseSchemaEditor | None) -> Any:
        table = model._meta.db_table
        # With statistics on the tenant, the planner takes a new one to have a single row, and
        # reads all of its rows for each lookup.
        return (
            f"ALTER TABLE {table} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY, "
            "ALTER tenant_id SET STATISTICS 0; "
            f"CREATE POLICY {self.name} ON {table} USING (tenant_id = {CURRENT_TENANT})"
        )

    def remove_sql(self, model: Any, schema_editor: BaseDatabaseSchemaEditor | None) -> Any:
        return f"DROP POLICY {self.name} ON {model._meta.db_table}"


class SameTenant(_Statement):
    """Foreign keys ignore row-level security, so the tenant has to be part of the key."""

    def __init__(self, *, name: str, field: str) -> None:
        super().__init__(name=name)
        self.field = field

    def create_sql(self, model: Any, schema_editor: BaseDatabaseSchemaEditor | None) -> Any:
        field = model._meta.get_field(self.field)
        target = field.related_model._meta.db_table
        return (
            f"CREATE UNIQUE INDEX IF NOT EXISTS {target}_tenant_id ON {target} (tenant_id, id); "
            f"ALTER TABLE {model._meta.db_table} ADD CONSTRAINT {self.name} "
            f"FOREIGN KEY (tenant_id, {field.column}) REFERENCES {target} (tenant_id, id) "
            "DEFERRABLE"
        )

    def remove_sql(self, model: Any, schema_editor: BaseDatabaseSchemaEditor | None) -> Any:
        return f"ALTER TABLE {model._meta.db_table} DROP CONSTRAINT {self.name}"

    def deconstruct(self) -> Any:
        path, args, options = super().deconstruct()
        return path, args, options | {"field": self.field}


class TenantKey(_Statement):
    """Makes (tenant, id) the primary key, so that a walk in order of id meets no other's rows.

    Every query names its tenant, if only through the policy, so none needs an index on id alone.
    It takes over the index that links point at, if `SameTenant` has built that.
    """

    def create_sql(self, model: Any, schema_editor: BaseDatabaseSchemaEditor | None) -> Any:
        table = model._meta.db_table
        return (
            f"CREATE UNIQUE INDEX IF NOT EXISTS {self.name} ON {table} (tenant_id, id); "
            f"ALTER TABLE {table} DROP CONSTRAINT {table}_pkey, "
            f"ADD PRIMARY KEY USING INDEX {self.name}"
        )

    def remove_sql(self, model: Any, schema_editor: BaseDatabaseSchemaEditor | None) -> Any:
        table = model._meta.db_table
        return f"ALTER TABLE {table} DROP CONSTRAINT {self.name}, ADD PRIMARY KEY (id)"


@receiver(class_prepared)
def _isolate(sender: type[models.Model], **_: Any) -> None:
    if not issubclass(sender, TenantRow):
        return
    meta = sender._meta
    keys = [TenantKey(name=f"{meta.db_table}_tenant_id")] if meta.pk.name == "id" else []
    meta.constraints = meta.original_attrs["constraints"] = [
        *meta.constraints,
        *keys,
        RowSecurity(name=f"{meta.db_table}_isolation"),
        *(
            SameTenant(name=f"{meta.db_table}_{field.name}_link", field=field.name)
            for field in meta.local_fields
            if isinstance(field, Link)
        ),
    ]


def across_tenants(*operations: Operation) -> list[Operation]:
    """Lets migration steps see every tenant's rows; otherwise they silently see none.

    The tables stay locked until the migration commits, so no request meets them unguarded.
    """

    def switch(mode: str) -> str:
        return f"""
            DO $$ DECLARE guarded regclass; BEGIN
                FOR guarded IN SELECT oid FROM pg_class WHERE relrowsecurity LOOP
                    EXECUTE 'ALTER TABLE ' || guarded || ' {mode} ROW LEVEL SECURITY';
                END LOOP;
            END $$
        """

    lift, restore = (switch("NO FORCE"),), (switch("FORCE"),)
    return [migrations.RunSQL(lift, restore), *operations, migrations.RunSQL(restore, lift)]
