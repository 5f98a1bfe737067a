from typing import Any

import psycopg
from django.conf import settings
from django.core.management.base import CommandParser

from accounts.errors import Misconfigured
from memory.redaction import redact
from memoryproject.management import base
from memoryproject.operations.framework.replies import reply
from memoryproject.server import store
from memoryproject.server.provisioning import provision


class Command(base.Command):
    help = "Make the role, database and extensions that DATABASE_URL names, and migrate it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--admin-url",
            help="An administrator's connection. By default, PGUSER and PGPASSWORD on that server.",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        ours: dict[str, Any] = settings.DATABASES["default"]
        if settings.EMBEDDED or not ours["USER"]:
            raise Misconfigured(
                "DATABASE_URL: must name the role and the database to make.",
                guidance="The embedded server needs no provisioning.",
            )
        admin_url = options["admin_url"] or psycopg.conninfo.make_conninfo(
            host=ours["HOST"], port=ours["PORT"], dbname="postgres", **ours["OPTIONS"]
        )
        try:
            with psycopg.connect(admin_url, autocommit=True) as admin:
                provision(
                    admin, role=ours["USER"], password=ours["PASSWORD"], database=ours["NAME"]
                )
        except psycopg.Error as error:
            raise Misconfigured(
                f"--admin-url: {redact(' '.join(str(error).split()))}",
                guidance="Give the URL of a role that may create roles and databases.",
            ) from error
        store.open_store(migrate=True)
        self.print(reply({"role": ours["USER"], "database": ours["NAME"]}))
