from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("accounts", "0003_names_and_sessions")]

    operations = [migrations.AlterModelOptions(name="apikey", options={"verbose_name": "API key"})]
