from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("memory", "0012_moves")]

    operations = [
        migrations.RemoveIndex(model_name="classification", name="topics_by_scope"),
        migrations.AddIndex(
            model_name="classification",
            index=models.Index(
                condition=models.Q(("topic", ""), _negated=True),
                fields=["tenant", "scope", "kind", "said_at"],
                name="topics_by_scope",
            ),
        ),
    ]
