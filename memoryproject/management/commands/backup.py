from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from memoryproject.management import base
from memoryproject.operations.framework.replies import reply
from memoryproject.server import store
from memoryproject.server.backups.taking import back_up


class Command(base.Command):
    help = "Write the whole store, with every tenant, to a file for `restore`."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, *args: Any, **options: Any) -> None:
        store.start()  # Not migrated first: the time to take a backup is before an upgrade.
        self.print(reply(back_up(options["file"])))
