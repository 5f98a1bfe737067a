from typing import Any

from django.core.management.base import CommandParser

from accounts.models import Membership
from memoryproject.management import base
from memoryproject.operations.accounts import invitations
from memoryproject.operations.framework.replies import iso, reply
from memoryproject.server import store


class Command(base.Command):
    help = "Mail someone an invitation, and print its link."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email")
        parser.add_argument(
            "--tenant", metavar="SLUG", help="The tenant to join. By default they get a new one."
        )
        parser.add_argument("--role", choices=Membership.Role.values, default="member")

    def handle(self, *args: Any, **options: Any) -> None:
        store.open_store()
        tenant = base.owner(options["tenant"]).tenant if options["tenant"] else None
        role = options["role"] if tenant else Membership.Role.OWNER
        sent, link = invitations.invite(email=options["email"], by=None, tenant=tenant, role=role)
        self.print(reply({"email": sent.email, "link": link, "expires_at": iso(sent.expires_at)}))
