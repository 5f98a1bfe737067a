import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from accounts.errors import Invalid
from memory.redaction import printable
from memoryproject.management import base
from memoryproject.operations.imports.paths import import_paths


class Command(base.Command):
    help = "Import files or folders, and return when all of it is processed."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
        parser.add_argument("--project", default="", help="For what names no project itself.")
        base.add_tenant_flag(parser)
        base.add_user_flag(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        actor = replace(
            base.caller_for_user(options, create=True), default_project=options["project"]
        )
        with Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TextColumn("{task.completed} episodes"),
            TimeElapsedColumn(),
            console=Console(stderr=True),
            disable=not sys.stderr.isatty(),
        ) as bar:
            task = bar.add_task("Importing", total=None)
            reply = import_paths(
                actor,
                options["paths"],
                lambda path, count: bar.update(
                    task, description=printable(path.name, one_line=True), advance=count
                ),
            )
        self.print(reply)
        if problems := reply["result"]["problems"]:
            others = reply["result"]["problem_count"] - 1
            more = f" ({others} more: see the result.)" if others else ""
            raise Invalid(
                f"{problems[0]['path']}: {problems[0]['error']}{more}",
                guidance="The rest was imported. Mend these and import again; nothing is doubled.",
            )
