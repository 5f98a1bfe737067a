from pathlib import Path
from typing import IO, Any

from django.core.management.base import CommandParser

from accounts.errors import Invalid
from accounts.tenants import LOCAL
from memory.export.file_format import verified_header
from memoryproject.datafolder import files
from memoryproject.management import base
from memoryproject.operations.erasure.restore_export import Restored, restore_and_embed
from memoryproject.operations.framework.replies import Reply
from memoryproject.operations.jobs import jobs
from memoryproject.server.backups.restoring import restore_store


class Command(base.Command):
    help = "Bring a backup into an empty store, or an export into an empty tenant."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--export", action="store_true", help="The file is from `export`.")
        parser.add_argument(
            "--tenant", metavar="SLUG", help="With --export; by default, local. Made if missing."
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if options["tenant"] and not options["export"]:
            raise Invalid("--tenant: goes only with --export, since a backup holds every tenant.")
        with files.opened(options["file"]) as file:
            if options["export"]:
                self.print(_from_export(file, options["tenant"] or LOCAL))
            else:
                self.print(restore_store(file))


def _from_export(file: IO[bytes], slug: str) -> Reply[Restored]:
    header = verified_header(file)  # First, so that a bad file leaves no new tenant behind.
    jobs.keep_work_here(lambda tenant_id: None)
    return restore_and_embed(base.owner(slug, create=True), file, header)
