from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("memory", "0010_library_indexes")]

    operations = [
        migrations.AddIndex(
            model_name="factversion",
            index=models.Index(
                condition=models.Q(("known_to", None), ("maybe_superseded_by__isnull", False)),
                fields=["tenant", "id"],
                name="facts_doubted",
            ),
        ),
    ]
