"""A row for each posting took a quarter of the store, so they are packed into blocks."""

import django.db.models.deletion
from django.db import migrations, models

import accounts.isolation

PACK = """
    INSERT INTO retrieval_postingblock (tenant_id, term, first_id, last_id, postings)
    SELECT tenant_id, term, min(passage_id), max(passage_id), string_agg(
        int8send(passage_id) || int8send(thread_key) || int2send(count) || int2send(length), ''
        ORDER BY passage_id
    )
    FROM (
        SELECT *, row_number() OVER (PARTITION BY tenant_id, term ORDER BY passage_id) AS number
        FROM retrieval_posting
    ) AS posting
    GROUP BY tenant_id, term, (number - 1) / 48
"""


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0004_key_title"),
        ("retrieval", "0004_vector_index_triggers"),
    ]

    operations = [
        migrations.CreateModel(
            name="PostingBlock",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "tenant_id",
                        "term",
                        "first_id",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("term", models.BigIntegerField()),
                ("first_id", models.BigIntegerField()),
                ("last_id", models.BigIntegerField()),
                ("postings", models.BinaryField()),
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
            },
        ),
        *accounts.isolation.across_tenants(migrations.RunSQL(PACK)),
        migrations.DeleteModel(
            name="Posting",
        ),
        migrations.AddConstraint(
            model_name="postingblock",
            constraint=accounts.isolation.RowSecurity(name="retrieval_postingblock_isolation"),
        ),
    ]
