from django.db import migrations

from accounts.isolation import TenantKey

MODELS = ["appsession", "extractiontask"]


class Migration(migrations.Migration):
    dependencies = [("memoryproject", "0007_vector_index_tables")]

    operations = [
        migrations.AddConstraint(model, TenantKey(name=f"memoryproject_{model}_tenant_id"))
        for model in MODELS
    ]
