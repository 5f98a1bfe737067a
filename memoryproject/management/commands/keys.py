import argparse
from datetime import UTC
from typing import Any

from django.core.management.base import CommandParser

from memoryproject.management import base
from memoryproject.operations.accounts import keys


class Command(base.Command):
    help = "Make, list and revoke API keys."

    def add_arguments(self, parser: CommandParser) -> None:
        base.add_tenant_flag(parser)
        actions = parser.add_subparsers(dest="action", required=True)
        create = actions.add_parser("create", help="Make a key, and its tenant if that is missing.")
        create.add_argument("--name", help="A reminder of what the key is for.")
        create.add_argument("--read-only", action="store_true")
        create.add_argument(
            "--project", action="append", help="Limit the key to this project; can be repeated."
        )
        create.add_argument(
            "--allowed-tags", metavar="A,B", help="Hide rows that have any other policy tag."
        )
        create.add_argument("--user-id", help="The one end user that the key can act as.")
        create.add_argument("--expires-at", metavar="TIME", help="ISO 8601. By default, never.")
        revoke = actions.add_parser("revoke", help="Stop a key from working.")
        revoke.add_argument("id")
        for action in (create, revoke, actions.add_parser("list", help="List the tenant's keys.")):
            base.add_tenant_flag(action, default=argparse.SUPPRESS)

    def handle(self, *args: Any, **options: Any) -> None:
        if options["action"] == "create":
            # Allowing no tags is a limit, not the lack of one.
            tags = [] if options["allowed_tags"] == "" else options["allowed_tags"]
            given = {
                "name": options["name"],
                "read_only": options["read_only"],
                "projects": options["project"],
                "expires_at": options["expires_at"],
                "allowed_tags": tags,
                "user_id": options["user_id"],
            }
            limits = keys.KeyLimits.read(given, UTC)
            self.print(keys.issue_key(base.owner(options["tenant"], create=True), limits))
        elif options["action"] == "revoke":
            self.print(keys.end_key(base.owner(options["tenant"]), options["id"]))
        else:
            self.print(keys.list_keys(base.owner(options["tenant"])))
