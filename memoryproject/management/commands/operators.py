from typing import Any

from django.core.management.base import CommandParser

from accounts.members import people
from accounts.tenants import LOCAL
from memoryproject.management import base
from memoryproject.operations.framework.replies import reply
from memoryproject.server import store


class Command(base.Command):
    help = "Add, remove and list the operators, who may use /admin/."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        actions.add_parser("list")
        for action in ("add", "remove"):
            actions.add_parser(action).add_argument("person", help="An email address, or local.")

    def handle(self, *args: Any, **options: Any) -> None:
        store.open_store()
        if options.get("person") == LOCAL:
            base.owner(LOCAL)  # Made on first use.
        if options["action"] != "list":
            people.set_operator(people.find(options["person"]), options["action"] == "add")
        self.print(reply([{"id": one.handle.hex, "email": str(one)} for one in people.operators()]))
