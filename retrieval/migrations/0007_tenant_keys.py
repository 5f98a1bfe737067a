from django.db import migrations

from accounts.isolation import TenantKey

MODELS = ["heat", "indexsize", "loggedquery", "space"]


class Migration(migrations.Migration):
    dependencies = [("retrieval", "0006_tenant_key")]

    operations = [
        migrations.AddConstraint(model, TenantKey(name=f"retrieval_{model}_tenant_id"))
        for model in MODELS
    ]
