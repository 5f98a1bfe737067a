import django.db.models.deletion
import pgtrigger.compiler
import pgtrigger.migrations
from django.db import migrations, models

import accounts.isolation


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0004_key_title"),
        ("memory", "0011_doubted_facts"),
    ]

    operations = [
        migrations.CreateModel(
            name="Move",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("known_from", models.DateTimeField(editable=False)),
                (
                    "earlier",
                    accounts.isolation.Link(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="memory.episode",
                    ),
                ),
                (
                    "later",
                    accounts.isolation.Link(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="memory.source",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.tenant",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "constraints": [
                    accounts.isolation.RowSecurity(name="memory_move_isolation"),
                    accounts.isolation.SameTenant(field="earlier", name="memory_move_earlier_link"),
                    accounts.isolation.SameTenant(field="later", name="memory_move_later_link"),
                ],
            },
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="move",
            trigger=pgtrigger.compiler.Trigger(
                name="stamp",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    declare="DECLARE stamp timestamptz;",
                    func="SELECT clock.stamp INTO stamp FROM memory_clock clock WHERE clock.tenant_id = NEW.tenant_id AND clock.writer = pg_current_xact_id()::text::bigint; IF stamp IS NULL THEN RAISE integrity_constraint_violation USING MESSAGE = TG_TABLE_NAME || ': a write must take the clock of its tenant first'; END IF; NEW.known_from := coalesce(NEW.known_from, stamp); IF NEW.known_from <> stamp THEN IF NOT EXISTS ( SELECT FROM memory_ledger entry JOIN memory_clock clock USING (tenant_id) WHERE entry.tenant_id = NEW.tenant_id AND entry.kind = 'restore' AND entry.known_from = clock.stamp AND clock.writer = pg_current_xact_id()::text::bigint ) THEN RAISE integrity_constraint_violation USING MESSAGE = TG_TABLE_NAME || ': only the database says when a row is known'; END IF; END IF; RETURN NEW;",
                    hash="e36915e2355af5e3d09e0604986323bd826b7fdb",
                    operation="INSERT",
                    pgid="pgtrigger_stamp_16969",
                    table="memory_move",
                    when="BEFORE",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="move",
            trigger=pgtrigger.compiler.Trigger(
                name="no_edit",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    declare="DECLARE stamp timestamptz;",
                    func="IF NEW.known_from = OLD.known_from THEN IF EXISTS ( SELECT FROM memory_ledger entry JOIN memory_clock clock USING (tenant_id) WHERE entry.tenant_id = OLD.tenant_id AND entry.kind = 'erasure' AND entry.known_from = clock.stamp AND clock.writer = pg_current_xact_id()::text::bigint ) THEN RETURN NEW; END IF; END IF; RAISE integrity_constraint_violation USING MESSAGE = TG_TABLE_NAME || ': rows are never edited';",
                    hash="bd7d4b7e8b583cfca4b4892c0bcd755e77506ef6",
                    operation="UPDATE",
                    pgid="pgtrigger_no_edit_da045",
                    table="memory_move",
                    when="BEFORE",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="move",
            trigger=pgtrigger.compiler.Trigger(
                name="erase_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    declare="DECLARE stamp timestamptz;",
                    func="IF NOT EXISTS ( SELECT FROM memory_ledger entry JOIN memory_clock clock USING (tenant_id) WHERE entry.tenant_id = OLD.tenant_id AND entry.kind = 'erasure' AND entry.known_from = clock.stamp AND clock.writer = pg_current_xact_id()::text::bigint ) THEN RAISE integrity_constraint_violation USING MESSAGE = TG_TABLE_NAME || ': rows are deleted only by an erasure in the ledger'; END IF; RETURN OLD;",
                    hash="8b300b317b6ef6ea2d4ba2f2d0fe7c6e0f0eb6c0",
                    operation="DELETE",
                    pgid="pgtrigger_erase_only_3d2da",
                    table="memory_move",
                    when="BEFORE",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="move",
            trigger=pgtrigger.compiler.Trigger(
                name="no_truncate",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    declare="DECLARE stamp timestamptz;",
                    func="RAISE integrity_constraint_violation USING MESSAGE = TG_TABLE_NAME || ': the table is never emptied';",
                    hash="396964dee5a1c57225d17850cd5fd0d88fa2c28e",
                    level="STATEMENT",
                    operation="TRUNCATE",
                    pgid="pgtrigger_no_truncate_5bd1a",
                    table="memory_move",
                    when="BEFORE",
                ),
            ),
        ),
    ]
