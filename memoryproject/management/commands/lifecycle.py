import argparse
from typing import Any

from django.core.management.base import CommandParser

from memoryproject.management import base
from memoryproject.operations.framework.declaration import Operation
from memoryproject.operations.jobs import jobs
from memoryproject.operations.lifecycle.archiving import archive_candidates, restore_archived
from memoryproject.operations.lifecycle.communities import rebuild_communities
from memoryproject.operations.lifecycle.compaction import compact
from memoryproject.operations.lifecycle.dashboard import lifecycle_dashboard
from memoryproject.operations.lifecycle.decay import recompute_decay
from memoryproject.operations.lifecycle.procedures import list_procedures
from memoryproject.operations.lifecycle.promotion import promote
from memoryproject.operations.lifecycle.retention import retention

ACTIONS: dict[str, Operation[Any, Any]] = {
    "dashboard": lifecycle_dashboard,
    "archive-candidates": archive_candidates,
    "restore-archived": restore_archived,
    "recompute-decay": recompute_decay,
    "rebuild-communities": rebuild_communities,
    "procedures": list_procedures,
    "compact": compact,
    "promote": promote,
    "retention": retention,
}


class Command(base.Command):
    help = "Look at and tend an ageing memory. Nothing changes without --confirmed."

    def add_arguments(self, parser: CommandParser) -> None:
        base.add_tenant_flag(parser)
        actions = parser.add_subparsers(dest="subcommand", metavar="ACTION", required=True)
        for name, operation in ACTIONS.items():
            about = operation.description
            action = actions.add_parser(name, help=about, description=about, allow_abbrev=False)
            base.add_tenant_flag(action, default=argparse.SUPPRESS)
            for argument, field in operation.arguments.model_fields.items():
                flag, meaning = f"--{argument.replace('_', '-')}", field.description
                if argument == "target_ids":
                    action.add_argument(argument, nargs="*", metavar="ID", help=meaning)
                elif field.annotation is bool:
                    action.add_argument(flag, action="store_true", default=None, help=meaning)
                else:
                    action.add_argument(flag, help=meaning)

    def handle(self, *args: Any, **options: Any) -> None:
        operation = ACTIONS[options["subcommand"]]
        jobs.keep_work_here(lambda tenant_id: None)
        arguments = {name: options[name] for name in operation.arguments.model_fields}
        self.print(operation(base.caller(options["tenant"]), arguments))
