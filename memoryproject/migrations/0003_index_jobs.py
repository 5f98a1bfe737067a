"""Identifiers, marks and file names are now indexed otherwise, so every passage is read again."""

from django.db import migrations, models

from accounts.isolation import across_tenants

QUEUE = """
    INSERT INTO memoryproject_job (tenant_id, episode_id, kind, items, state, attempts, error)
    SELECT tenant_id, episode_id, 'index', array_agg(id ORDER BY id), 'waiting', 0, ''
    FROM retrieval_passage GROUP BY tenant_id, episode_id, place / 128 ORDER BY max(id) DESC
"""


class Migration(migrations.Migration):
    dependencies = [
        ("memoryproject", "0002_stored_paths"),
        ("retrieval", "0002_passage_by_project"),
    ]

    operations = [
        migrations.AlterField(
            model_name="job",
            name="kind",
            field=models.CharField(
                choices=[("extract", "Extract"), ("embed", "Embed"), ("index", "Index")],
                max_length=16,
            ),
        ),
        *across_tenants(
            migrations.RunSQL(
                [QUEUE, "SET CONSTRAINTS ALL IMMEDIATE"],
                "DELETE FROM memoryproject_job WHERE kind = 'index'",
            )
        ),
    ]
