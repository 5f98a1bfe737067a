import logging
import sys
from typing import Any

from django.core.management.base import CommandParser
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from accounts.end_users import each_memory
from accounts.errors import Invalid
from accounts.models import Tenant
from accounts.principal import Principal
from memoryproject.management import base
from memoryproject.operations.jobs.reembed import reembed
from memoryproject.server import store

logger = logging.getLogger(__name__)
COUNTS = ("passages", "embedded", "failed")


class Command(base.Command):
    help = "Embed memory again with the configured model, and switch to it when that is complete."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--max-failures",
            type=int,
            metavar="N",
            help="Stop, without switching, if more passages fail. By default 10%%, or at least 10.",
        )
        parser.add_argument(
            "--retry-failed", action="store_true", help="Try again those that failed before."
        )
        whose = parser.add_mutually_exclusive_group()
        whose.add_argument("--all-tenants", action="store_true", help="One line for each tenant.")
        base.add_tenant_flag(whose)  # type: ignore[arg-type]

    def handle(self, *args: Any, **options: Any) -> None:
        if (options["max_failures"] or 0) < 0:
            raise Invalid("--max-failures: must be 0 or more.")
        store.open_store()
        try:
            if options["all_tenants"]:
                for tenant in Tenant.objects.filter(parent=None).order_by("pk"):
                    self._reembed(tenant.slug, Principal.of(tenant), options)
            else:
                self._reembed(options["tenant"], base.caller(options["tenant"]), options)
        except KeyboardInterrupt:
            logger.warning("Interrupted. Run the same command to resume.")
            raise

    def _reembed(self, slug: str, actor: Principal, options: dict[str, Any]) -> None:
        with Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            MofNCompleteColumn(),
            TimeRemainingColumn(),
            console=Console(stderr=True),
            disable=not sys.stderr.isatty(),
        ) as bar:
            task = bar.add_task(f"Embedding {slug}", total=None)
            replies = [
                reembed(
                    memory,
                    max_failures=options["max_failures"],
                    retry_failed=options["retry_failed"],
                    progress=lambda done, total: bar.update(task, completed=done, total=total),
                )
                for memory in each_memory(actor)
            ]
        results: list[Any] = [reply["result"] for reply in replies]
        totals = {name: sum(each[name] for each in results) for name in COUNTS}
        worst = max(replies, key=lambda reply: reply["result"]["failed"])
        switched = any(each["switched"] for each in results)
        result = {"tenant": slug, **worst["result"], **totals, "switched": switched}
        self.print({**worst, "result": result})
