from typing import Any

from django.core.management.base import CommandParser

from accounts.errors import NotFound
from accounts.members import links, people
from accounts.tenants import LOCAL
from memoryproject.management import base
from memoryproject.operations.accounts import profile
from memoryproject.operations.framework.replies import reply
from memoryproject.server import store


class Command(base.Command):
    help = "Print a link that signs a browser in, once."

    def add_arguments(self, parser: CommandParser) -> None:
        whom = parser.add_mutually_exclusive_group()
        whom.add_argument("--tenant", metavar="SLUG", help="As its owner. By default, local.")
        whom.add_argument(
            "--person", metavar="EMAIL", help="As this person, without their second factor."
        )

    def handle(self, *args: Any, **options: Any) -> None:
        store.open_store()
        if options["person"] is None:
            places = [base.owner(options["tenant"] or LOCAL)]
        elif not (places := list(profile.places_of(people.find(options["person"])))):
            raise NotFound("person: belongs to no tenant.", guidance="Invite them to one.")
        guidance = f"Open it within {links.MINUTES} minutes; it works once."
        self.print(reply({"link": links.new_link(places[0])}, guidance=guidance))
