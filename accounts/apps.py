from django.apps import AppConfig
from django.db.backends.signals import connection_created
from django.db.models.signals import post_migrate

from accounts import planning, timeouts


class AccountsConfig(AppConfig):
    name = "accounts"

    def ready(self) -> None:
        connection_created.connect(timeouts.install)
        post_migrate.connect(planning.assume_tenant_share, sender=self)
