from dataclasses import replace
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from accounts.principal import Principal
from extraction.transcripts.projects import repository_of
from memoryproject.management import base
from memoryproject.mcp import stdio
from memoryproject.mcp.toolsets import DEFAULT, MODULES, load
from memoryproject.toolsets.declaration import Channel


class Command(base.Command):
    help = "Serve MCP over standard input and output. This is the default command."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--project",
            help="For calls that name no project. By default, the repository's; if empty, none.",
        )
        parser.add_argument(
            "--folder", help="The host's working folder, whose project it is even without git."
        )
        parser.add_argument("--read-only", action="store_true", help="Offer no tool that writes.")
        parser.add_argument(
            "--toolset", default=DEFAULT, choices=list(MODULES), help="Which tools to offer."
        )
        base.add_tenant_flag(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        toolset = load(options["toolset"], Channel(stdio=True))

        is_native = options["toolset"] == DEFAULT and options["project"] is None
        folder = _working_folder(options["folder"]) if is_native else None

        def identify() -> Principal:
            from memoryproject.operations.write.repositories import locate_here, project_in

            caller = replace(
                base.caller(options["tenant"]),
                default_project=options["project"] or toolset.default_project,
                read_only=options["read_only"],
            )
            locate_here(caller)
            return replace(caller, repository_project=project_in(caller, folder) if folder else "")

        inbox = None
        if settings.INBOX and not options["read_only"]:
            from memoryproject.server.inbox import (
                configured_folder,  # Slow, so only if it is needed.
            )

            inbox = configured_folder()
        stdio.serve(toolset, identify, read_only=options["read_only"], inbox=inbox)


def _working_folder(named: str | None) -> Path | None:
    """With no folder open, a host may leave its variable in the flag unexpanded."""
    if named and Path(named).is_dir():
        return Path(named).absolute()
    return Path.cwd() if repository_of(Path()) else None
