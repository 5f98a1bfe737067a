"""Topics were kept in base64, which is a third longer and was decoded at every recall."""

from django.db import migrations, models

DECODE = "ALTER TABLE memory_classification ALTER topic TYPE bytea USING decode(topic, 'base64')"
ENCODE = """
    ALTER TABLE memory_classification
    ALTER topic TYPE text USING replace(encode(topic, 'base64'), chr(10), '')
"""
INDEXES = {
    "topics_by_scope": ["tenant", "scope", "kind", "said_at"],
    "topics_by_time": ["tenant", "kind", "said_at"],
    "topics_by_project": ["tenant", "project", "kind", "said_at"],
}


class Migration(migrations.Migration):
    dependencies = [("memory", "0014_merge_trust")]

    operations = [
        *(migrations.RemoveIndex("classification", name) for name in INDEXES),
        migrations.RunSQL(
            DECODE,
            ENCODE,
            state_operations=[
                migrations.AlterField("classification", "topic", models.BinaryField(blank=True))
            ],
        ),
        *(
            migrations.AddIndex(
                "classification",
                models.Index(fields=fields, condition=~models.Q(topic=b""), name=name),
            )
            for name, fields in INDEXES.items()
        ),
    ]
