"""Judging is a job, and all that is stored is read again so that it is classified and judged."""

from django.db import migrations, models

from accounts.isolation import across_tenants

# But for promoted lessons, whose type a person has decided.
READ_AGAIN = """
    DELETE FROM memoryproject_job WHERE kind = 'extract';
    INSERT INTO memoryproject_job (tenant_id, state, attempts, error, episode_id, kind, items)
    SELECT tenant_id, 'waiting', 0, '', episode_id, 'extract', array_agg(id ORDER BY id)
    FROM (
        SELECT fact.id, fact.tenant_id, fact.episode_id,
               (row_number() OVER (PARTITION BY fact.episode_id ORDER BY fact.id) - 1) / 128 AS part
        FROM memory_fact fact
        JOIN memory_episode episode ON episode.id = fact.episode_id
        JOIN memory_source source ON source.id = episode.source_id
        WHERE NOT (source.type = 'procedure' AND source.trust = 3)
    ) facts
    GROUP BY tenant_id, episode_id, part ORDER BY episode_id, part;
    SET CONSTRAINTS ALL IMMEDIATE;
"""


class Migration(migrations.Migration):
    dependencies = [("memoryproject", "0005_timelines_by_agent"), ("memory", "0006_judgements")]

    operations = [
        migrations.AlterField(
            model_name="job",
            name="kind",
            field=models.CharField(
                choices=[
                    ("extract", "Extract"),
                    ("embed", "Embed"),
                    ("judge", "Judge"),
                    ("index", "Index"),
                ],
                max_length=16,
            ),
        ),
        *across_tenants(migrations.RunSQL(READ_AGAIN, migrations.RunSQL.noop)),
    ]
