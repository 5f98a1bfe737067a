"""A worker of 0.1.0 that is still running would finish the upgrade's jobs without tagging a fact.

It can neither take nor finish a job once this column is renamed. Those that it took while the
earlier migrations ran are queued again.
"""

from django.db import migrations, models

from accounts.isolation import across_tenants

QUEUE_AGAIN = """
    UPDATE memoryproject_job job
    SET state = 'waiting', attempts = 0, error = '', due_at = now(), holder = NULL, ended_at = NULL
    WHERE kind = 'extract' AND (state <> 'waiting' OR attempts > 0)
      AND NOT EXISTS (SELECT FROM memory_classification WHERE tenant_id = job.tenant_id);
    SET CONSTRAINTS ALL IMMEDIATE;
"""


class Migration(migrations.Migration):
    dependencies = [("memoryproject", "0008_tenant_keys")]

    operations = [
        migrations.AlterField(
            model_name="job",
            name="finished_at",
            field=models.DateTimeField(db_column="ended_at", null=True),
        ),
        *across_tenants(migrations.RunSQL(QUEUE_AGAIN, migrations.RunSQL.noop)),
    ]
