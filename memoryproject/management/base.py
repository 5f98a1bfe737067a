"""What our commands share: replies on stdout, failures on stderr, and flags from schemas."""

import argparse
import sys
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC
from typing import Any, NoReturn

from django.core.management.base import BaseCommand, CommandParser

from accounts.end_users import acting_for
from accounts.errors import Invalid
from accounts.models import Membership
from accounts.principal import Principal
from accounts.tenants import LOCAL, owner_of, principal_of
from memory.redaction import redact
from memoryproject.client.terminal import print_reply
from memoryproject.operations.framework.arguments import ForUser
from memoryproject.operations.framework.declaration import Operation
from memoryproject.server import store


class Parser(CommandParser):
    def error(self, message: str) -> NoReturn:
        raise Invalid(f"{redact(message)}.", guidance=f"See `{self.prog} --help`.")


class Command(BaseCommand):
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath", "--traceback"),
        *("--no-color", "--force-color"),
    }

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, allow_abbrev=False, **kwargs)
        parser.__class__ = Parser  # Django offers no way to choose the class.
        return parser

    def print(self, reply: Mapping[str, Any]) -> None:
        print_reply(reply, self.stdout)


def add_tenant_flag(parser: argparse.ArgumentParser, default: str = LOCAL) -> None:
    parser.add_argument("--tenant", default=default, metavar="SLUG", help="By default, local.")


def owner(slug: str, *, create: bool = False) -> Membership:
    store.open_store()
    return owner_of(slug, create=create)


def add_user_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--user-id", help="Your app's end user.")


def caller(slug: str) -> Principal:
    return replace(principal_of(owner(slug)), is_local=True)


def caller_for_user(options: Mapping[str, Any], *, create: bool = False) -> Principal:
    """For a command with both `add_tenant_flag` and `add_user_flag`."""
    user_id = ForUser.read({"user_id": options["user_id"]}, UTC).user_id
    return acting_for(caller(options["tenant"]), user_id, create=create)


class ToolCommand(Command):
    """Offers an operation, with its arguments as flags."""

    operation: Operation[Any, Any]

    def add_arguments(self, parser: CommandParser) -> None:
        parser.description = self.operation.description
        add_tenant_flag(parser)
        for name, schema in self.operation.input_schema["properties"].items():
            # The operation reads numbers, booleans and lists from strings, as it does over MCP.
            options: dict[str, Any] = {"help": schema.get("description", "").replace("%", "%%")}
            if schema["type"] == "boolean":
                options |= {"nargs": "?", "const": "true", "metavar": "true|false"}
            elif schema["type"] == "array":
                options |= {"nargs": "+", "action": "extend"}
            elif name == "content":
                options["help"] += " A dash reads it from standard input."
            parser.add_argument(f"--{name.replace('_', '-')}", **options)

    def handle(self, *args: Any, **options: Any) -> None:
        from memoryproject.operations.jobs import jobs

        actor = caller(options["tenant"])
        arguments = {
            name: _value(options[name]) for name in self.operation.input_schema["properties"]
        }
        if arguments.get("content") == "-":
            arguments["content"] = sys.stdin.buffer.read().decode(errors="replace")
        jobs.keep_work_here(lambda tenant_id: None)
        if arguments.get("user_id"):  # The jobs that the command does are then the end user's.
            actor = self.operation.actor(
                actor, self.operation.arguments.read(arguments, actor.zone)
            )
        self.print(self.answer(actor, arguments))

    def answer(self, actor: Principal, arguments: dict[str, Any]) -> Mapping[str, Any]:
        from memoryproject.operations.jobs import runner

        # Nothing else may be running, so take a turn at whatever earlier commands had to leave.
        runner.work(actor.tenant_id)
        reply: Mapping[str, Any] = self.operation(actor, arguments)
        return reply


def _value(given: Any) -> Any:
    """One word for a list may be JSON or comma-separated; several words are its items."""
    return given[0] if isinstance(given, list) and len(given) == 1 else given
