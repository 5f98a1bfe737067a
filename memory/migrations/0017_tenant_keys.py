from django.db import migrations

from accounts.isolation import TenantKey

MODELS = """
    agent alias claim claimversion classification clock clustering decay enddate entity
    factversion fold invalidation judgement knowncheckout ledger mark merge misreading move
    observation occurrence proposal receipt reinstatement repository ruling thread tombstone
    verdict
""".split()  # noqa: SIM905


class Migration(migrations.Migration):
    dependencies = [("memory", "0016_fewer_indexes")]

    operations = [
        migrations.AddConstraint(model, TenantKey(name=f"memory_{model}_tenant_id"))
        for model in MODELS
    ]
