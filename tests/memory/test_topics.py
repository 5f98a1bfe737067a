from base64 import b64encode
from importlib import import_module

from django.db import connection, transaction


def test_topics_that_were_stored_in_base64_are_migrated_and_back(database):
    migration = import_module("memory.migrations.0015_topics_as_bytes")
    topics = [b"", bytes(range(128, 256))]
    as_text = [b64encode(topic).decode() for topic in topics]
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(
            "CREATE TEMP TABLE memory_classification ON COMMIT DROP"
            " AS SELECT unnest(%s::text[]) AS topic",
            [as_text],
        )
        for statement, expected in ((migration.DECODE, topics), (migration.ENCODE, as_text)):
            cursor.execute(statement)
            cursor.execute("SELECT topic FROM memory_classification ORDER BY topic")
            assert [topic for (topic,) in cursor.fetchall()] == expected
