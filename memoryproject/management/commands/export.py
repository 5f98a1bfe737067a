from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from memoryproject.datafolder import files
from memoryproject.management import base
from memoryproject.operations.erasure.export import export
from memoryproject.operations.framework.replies import reply


class Command(base.Command):
    help = (
        "Write a tenant's or one end user's memory, with history, to a file for `restore --export`."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        base.add_tenant_flag(parser)
        base.add_user_flag(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        path, reader = options["file"], base.caller_for_user(options)
        with files.creating(path) as file:
            file.writelines(export(reader))
        self.print(reply({"file": str(path), "bytes": path.stat().st_size}))
