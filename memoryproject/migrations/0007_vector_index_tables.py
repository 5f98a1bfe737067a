"""A large tenant's vector index moves from the shared table to one of its own, which a job fills."""

from typing import Any

from django.db import migrations, transaction

OLD_INDEXES = r"""
    SELECT indexname, split_part(indexname, '_', 2) FROM pg_indexes
    WHERE schemaname = current_schema() AND tablename = 'retrieval_vector'
      AND indexname ~ '^vectors_\d+_[0-9a-f]+$'
"""
QUEUE = """
    SELECT set_config('memory.tenant', %(tenant)s, true);
    INSERT INTO memoryproject_job (tenant_id, episode_id, kind, items, state, attempts, error)
    SELECT tenant_id, episode_id, 'embed', ARRAY[id], 'waiting', 0, ''
    FROM retrieval_passage WHERE tenant_id = %(tenant)s ORDER BY id LIMIT 1
"""


def move_indexes(apps: Any, schema_editor: Any) -> None:
    """A transaction for each, since thousands of them would need more locks than there are."""
    with schema_editor.connection.cursor() as cursor:
        cursor.execute(OLD_INDEXES)
        for name, tenant in cursor.fetchall():
            with transaction.atomic():
                cursor.execute(QUEUE, {"tenant": tenant})
                cursor.execute(f"DROP INDEX {name}")


class Migration(migrations.Migration):
    atomic = False
    dependencies = [("memoryproject", "0006_judgements")]

    operations = [migrations.RunPython(move_indexes, migrations.RunPython.noop)]
