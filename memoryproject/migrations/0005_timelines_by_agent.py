"""Each agent now has timelines of its own. Reading its episodes again moves their claims there."""

from django.db import migrations

from accounts.isolation import across_tenants

READ_AGAIN = """
    UPDATE memoryproject_job SET state = 'waiting', attempts = 0, finished_at = NULL
    WHERE kind = 'extract' AND episode_id IN (SELECT episode_id FROM memory_observation)
"""


class Migration(migrations.Migration):
    dependencies = [("memoryproject", "0004_sessions_and_names")]

    operations = across_tenants(migrations.RunSQL(READ_AGAIN, migrations.RunSQL.noop))
