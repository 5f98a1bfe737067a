"""Drops the indexes whose work another, or a trigger, can do. No table is rewritten."""

import pgtrigger.compiler
import pgtrigger.migrations
from django.db import migrations, models

import accounts.isolation


class Migration(migrations.Migration):
    dependencies = [
        ("memory", "0015_topics_as_bytes"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="factversion",
            name="one_version_of_a_fact",
        ),
        migrations.RemoveIndex(
            model_name="mention",
            name="mention_by_age",
        ),
        migrations.RemoveIndex(
            model_name="triple",
            name="triple_by_age",
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="factversion",
            trigger=pgtrigger.compiler.Trigger(
                name="one_version",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="IF EXISTS ( SELECT FROM memory_factversion other WHERE other.fact_id = NEW.fact_id AND other.id <> NEW.id AND tstzrange(NEW.known_from, NEW.known_to) && tstzrange(known_from, known_to) ) THEN RAISE integrity_constraint_violation USING MESSAGE = TG_TABLE_NAME || ': a fact has one version at a time'; END IF; RETURN NULL;",
                    hash="ccfbfea1bd3df8cf9af183239c5f1f6dbef7f683",
                    operation='INSERT OR UPDATE OF "fact_id"',
                    pgid="pgtrigger_one_version_45560",
                    table="memory_factversion",
                    when="AFTER",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="episode",
            constraint=accounts.isolation.TenantKey(name="memory_episode_tenant_id"),
        ),
        migrations.AddConstraint(
            model_name="fact",
            constraint=accounts.isolation.TenantKey(name="memory_fact_tenant_id"),
        ),
        migrations.AddConstraint(
            model_name="factversion",
            constraint=models.CheckConstraint(
                condition=models.Q(("known_to__gte", models.F("known_from"))),
                name="fact_known_forwards",
            ),
        ),
        migrations.AddConstraint(
            model_name="mention",
            constraint=accounts.isolation.TenantKey(name="memory_mention_tenant_id"),
        ),
        migrations.AddConstraint(
            model_name="source",
            constraint=accounts.isolation.TenantKey(name="memory_source_tenant_id"),
        ),
        migrations.AddConstraint(
            model_name="triple",
            constraint=accounts.isolation.TenantKey(name="memory_triple_tenant_id"),
        ),
    ]
