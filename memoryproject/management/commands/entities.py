import argparse
from dataclasses import replace
from typing import Any

from django.core.management.base import CommandParser

from accounts.principal import Trust
from memoryproject.management import base
from memoryproject.operations.framework.declaration import Operation
from memoryproject.operations.write import entities

ACTIONS: dict[str, Operation[Any, Any]] = {
    "show": entities.show_entities,
    "merge": entities.merge_entities,
    "unmerge": entities.unmerge_entity,
}


class Command(base.Command):
    help = "Show and merge entities, and undo a merge."

    def add_arguments(self, parser: CommandParser) -> None:
        base.add_tenant_flag(parser)
        actions = parser.add_subparsers(dest="action", required=True)
        for name, operation in ACTIONS.items():
            action = actions.add_parser(name, help=operation.description)
            base.add_tenant_flag(action, default=argparse.SUPPRESS)
            for argument in operation.arguments.model_fields:
                name = "--user-id" if argument == "user_id" else argument
                action.add_argument(name, metavar=argument.upper())

    def handle(self, *args: Any, **options: Any) -> None:
        operation = ACTIONS[options["action"]]
        arguments = {name: options[name] for name in operation.arguments.model_fields}
        actor = base.caller(options["tenant"])
        if operation is entities.unmerge_entity:
            # Whoever has the command line has the database, and may undo anyone's merge.
            actor = replace(actor, trust=Trust.OPERATOR)
        self.print(operation(actor, arguments))
