"""The `memory_mcp` command: Django's management commands, with `serve` as the default."""

from __future__ import annotations

import atexit
import gc
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from importlib import import_module

from accounts.errors import Failure, Invalid

TYPE_CHECKING = False  # Every hook loads this module, and `typing` is slow to import.
if TYPE_CHECKING:
    from typing import NoReturn

# Django's own commands that need the embedded server to be running.
NEED_THE_DATABASE = {"dbshell", "makemigrations", "migrate", "qcluster", "shell", "showmigrations"}
# These work through a whole memory or store, so their statements have no timeout.
LENGTHY = {"export", "import", "lifecycle", "migrate", "reprocess", "shell"}
# These start without Django, whose settings take a second to load and create the data folder.
STANDALONE = {
    "doctor": "memoryproject.client.doctor.command",
    "hook": "memoryproject.client.hooks.command",
    "init": "memoryproject.client.hosts.command",
}
HELP = ("help", "-h", "--help")


def main() -> None:
    # At the default threshold, the collector takes a fifth of an import and finds next to nothing.
    gc.set_threshold(50_000)
    os.environ["DJANGO_SETTINGS_MODULE"] = "memoryproject.settings"
    arguments = sys.argv[1:]
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in (*HELP, "--version")):
        arguments.insert(0, "serve")
    if arguments[0] in HELP and arguments[1:] and not arguments[1].startswith("-"):
        arguments = [arguments[1], "--help"]
    with _keeping_the_exit_code():
        try:
            _run(arguments[0], arguments[1:])
        except Failure as failure:
            fail(failure)
        except KeyboardInterrupt:
            sys.exit(130)


@contextmanager
def _keeping_the_exit_code() -> Iterator[None]:
    """If a model is still loading in a thread, taking the interpreter down aborts the process."""
    code = 1

    @atexit.register  # Registered first, so it runs after every other library's clean-up.
    def leave() -> None:
        if threading.active_count() > 1:
            for stream in (sys.stdout, sys.stderr):
                with suppress(OSError, ValueError):
                    stream.flush()
            os._exit(code)

    try:
        yield
        code = 0
    except SystemExit as ending:
        code = ending.code if isinstance(ending.code, int) else int(ending.code is not None)
        raise


def _run(name: str, arguments: list[str]) -> None:
    if name == "--version":
        from importlib.metadata import version

        print(version("memory-mcp"))
    elif name in STANDALONE:
        import_module(STANDALONE[name]).main(arguments)
    else:
        _run_in_django(name, arguments)


def _run_in_django(name: str, arguments: list[str]) -> None:
    import django
    from django.core.management import execute_from_command_line, get_commands

    django.setup()
    from accounts import timeouts
    from memoryproject.operations.framework.errors import translate_errors
    from memoryproject.server import store

    if name in HELP:
        print(_overview())
        return
    command = name.replace("-", "_")
    if command not in get_commands():
        raise Invalid(f"{name}: is not a command.", guidance="`memory_mcp help` lists them.")
    is_lengthy = command in LENGTHY
    with translate_errors(), timeouts.unhurried() if is_lengthy else nullcontext():
        if command in NEED_THE_DATABASE and "--help" not in arguments:
            store.start()
            if command == "migrate":
                store.prepare_to_migrate()
        execute_from_command_line(["memory_mcp", command, *arguments])


def _overview() -> str:
    from django.core.management import get_commands, load_command_class

    about = {name: import_module(module).__doc__ for name, module in STANDALONE.items()}
    for name, app in get_commands().items():
        if app == "memoryproject":
            parser = load_command_class(app, name).create_parser("memory_mcp", name)
            about[name.replace("_", "-")] = parser.description
    lines = [
        f"  {name:<18}{' '.join((text or '').split()).partition('. ')[0].rstrip('.')}."
        for name, text in sorted(about.items())
    ]
    usage = "Usage: memory_mcp [COMMAND] [FLAGS]. Without a command, it serves MCP over stdio."
    more = (
        "`memory_mcp help COMMAND` lists its flags. Django's commands, such as migrate, work too."
    )
    return "\n".join([usage, "", *lines, "", more])


def fail(failure: Failure) -> NoReturn:
    from memoryproject.client.terminal import print_failure

    print_failure(failure, sys.stderr)
    sys.exit(failure.exit_code)


if __name__ == "__main__":
    main()
