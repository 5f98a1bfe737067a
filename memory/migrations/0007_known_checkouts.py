import django.contrib.postgres.fields
import django.db.models.deletion
from django.db import migrations, models

import accounts.isolation


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0003_names_and_sessions"),
        ("memory", "0006_judgements"),
    ]

    operations = [
        migrations.CreateModel(
            name="KnownCheckout",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("project", models.TextField()),
                ("root", models.TextField()),
                ("remote", models.TextField(blank=True)),
                (
                    "first_commits",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), default=list, size=None
                    ),
                ),
                ("is_unseen", models.BooleanField(default=False)),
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
                "indexes": [models.Index(fields=["tenant", "project"], name="checkout_by_project")],
                "constraints": [
                    accounts.isolation.RowSecurity(name="memory_knowncheckout_isolation")
                ],
            },
        ),
    ]
