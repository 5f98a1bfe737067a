from django.db import migrations

from accounts.isolation import TenantKey


class Migration(migrations.Migration):
    dependencies = [("retrieval", "0005_posting_blocks")]

    operations = [
        migrations.AddConstraint("passage", TenantKey(name="retrieval_passage_tenant_id")),
    ]
