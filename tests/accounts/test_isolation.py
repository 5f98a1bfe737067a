"""Row-level security, tried in raw SQL."""

import pytest
from django.apps import apps
from django.db import DatabaseError, IntegrityError, connection, transaction

from accounts.isolation import TenantRow, across_tenants
from memory.clock import writing

TABLES = [model._meta.db_table for model in apps.get_models() if issubclass(model, TenantRow)]


def rows(statement, *parameters):
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)
        return cursor.fetchall() if cursor.description else cursor.rowcount


def test_every_table_of_memory_and_the_index_forces_the_policy(database):
    unguarded = rows(
        "SELECT relname FROM pg_class WHERE relkind = 'r' AND relname ~ '^(memory|retrieval)_'"
        " AND NOT (relrowsecurity AND relforcerowsecurity)"
    )
    assert unguarded == []
    assert "memory_episode" in TABLES


def test_an_unfiltered_read_sees_only_the_tenant_in_scope(owner, outsider):
    owner.remember("The locker is teal.")
    outsider.remember("The locker is ochre.")
    with outsider.scope():
        assert rows("SELECT content FROM memory_episode") == [("The locker is ochre.",)]
        for table in TABLES:
            assert set(rows(f"SELECT tenant_id FROM {table}")) <= {(outsider.principal.tenant_id,)}


def test_outside_any_scope_nothing_is_seen(owner):
    owner.remember("The locker is teal.")
    assert [rows(f"SELECT count(*) FROM {table}") for table in TABLES] == [[(0,)]] * len(TABLES)


def test_a_row_cannot_be_written_for_another_tenant(owner, outsider):
    with pytest.raises(DatabaseError, match="row-level security"), outsider.scope():
        rows("INSERT INTO memory_clock (tenant_id) VALUES (%s)", owner.principal.tenant_id)


def test_another_tenants_rows_cannot_be_changed(owner, outsider):
    owner.remember("The locker is teal.")
    with outsider.scope():
        assert rows("UPDATE retrieval_passage SET place = 0") == 0
        assert rows("DELETE FROM retrieval_postingblock") == 0


def test_a_row_cannot_point_at_another_tenants(owner, outsider):
    owner.remember("The locker is teal.")
    with owner.scope():
        ((fact,),) = rows("SELECT id FROM memory_fact")
    with pytest.raises(IntegrityError, match="foreign key"), writing(outsider.principal):
        rows(
            "INSERT INTO memory_invalidation (tenant_id, fact_id, kind, t_invalid, reason, trust,"
            " author) VALUES (%s, %s, 'retracted', now(), '', 1, '')",
            outsider.principal.tenant_id,
            fact,
        )


def test_one_transaction_serves_one_tenant(owner, outsider):
    with owner.scope(), pytest.raises(RuntimeError, match="two tenants"), outsider.scope():
        pass


def test_a_migration_can_see_every_tenant_and_leaves_the_guard_up(owner, outsider):
    owner.ingest("One.")
    outsider.ingest("Two.")
    lift, restore = across_tenants()
    with transaction.atomic():
        rows(*lift.sql)
        seen = {tenant for (tenant,) in rows("SELECT tenant_id FROM memory_episode")}
        rows(*restore.sql)
    assert {owner.principal.tenant_id, outsider.principal.tenant_id} <= seen
    assert rows("SELECT count(*) FROM memory_episode") == [(0,)]


def test_no_index_orders_all_tenants_rows_by_id(database):
    """An export, which pages by id, would follow it through everyone else's."""
    keys = rows(
        "SELECT substring(pg_get_indexdef(indexrelid) FROM '\\((?:tenant_id, )?id\\)$') AS columns"
        " FROM pg_index JOIN pg_class ON oid = indrelid WHERE relrowsecurity"
    )
    assert {columns for (columns,) in keys} == {None, "(tenant_id, id)"}
