"""All that a program can rely on, as lines.

An offer may be added and never withdrawn. A demand on something that is offered, such as a bound
or being required, may be dropped or loosened and never added or tightened.
"""

import argparse
import json
import re
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from unittest import mock

PROJECT = Path(__file__).resolve().parents[2] / "memoryproject"
FLOORS = ("minimum", "exclusiveMinimum", "minLength", "minItems")
CEILINGS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems")


def surface():
    lines = [*_tools(), *_operations(), *_routes(), *_commands()]
    lines += [f"setting {name}" for name in setting_names()]
    return sorted(set(lines))


def breaks(released, current):
    """A demand is the line `OFFER | NAME` or `OFFER | NAME NUMBER`."""
    released, current = set(released), set(current)
    found = [f"withdrawn: {line}" for line in released - current if " | " not in line]
    before = dict(_demand(line) for line in released if " | " in line)
    for line in current - released:
        if " | " in line and line.partition(" | ")[0] in released:
            name, strictness = _demand(line)
            if strictness > before.get(name, float("-inf")):
                found.append(f"narrowed: {line}")
    return sorted(found)


def setting_names():
    readers = [*PROJECT.glob("settings/*.py"), PROJECT / "datafolder/paths.py"]
    source = "".join(path.read_text() for path in readers)
    return set(re.findall(r'\(\s*"([A-Z][A-Z_]+)"[,)]', source)) - {"HOME"}


def _demand(line):
    name, _, last = line.rpartition(" ")
    if name.endswith((*FLOORS, *CEILINGS)):
        return name, float(last) if name.endswith(FLOORS) else -float(last)
    return line, 0


def taken(place, schema):
    yield place
    yield f"{place}: {schema.get('type')}"
    if "default" in schema:
        yield f"{place} = {json.dumps(schema['default'])}"
    if "enum" in schema:
        yield f"{place} | is a choice"
        yield from (f"{place} may be {choice}" for choice in schema["enum"])
    yield from (f"{place} | {name} {schema[name]}" for name in FLOORS + CEILINGS if name in schema)
    yield from (f"{place} | requires {name}" for name in schema.get("required", ()))
    for name, field in schema.get("properties", {}).items():
        yield from taken(f"{place}.{name}", field)
    if "items" in schema:
        yield from taken(f"{place}[]", schema["items"])


def given(place, schema):
    yield f"{place}: {schema.get('type')}"
    yield from (f"{place}.{name} always" for name in schema.get("required", ()))
    for name, field in schema.get("properties", {}).items():
        yield from given(f"{place}.{name}", field)
    if "items" in schema:
        yield from given(f"{place}[]", schema["items"])


def _tools():
    from memoryproject.mcp.toolsets import MODULES, load
    from memoryproject.toolsets.declaration import Channel

    for name in MODULES:
        for transport, stdio in (("stdio", True), ("http", False)):
            toolset = load(name, Channel(stdio))
            for operation in (tool.operation for tool in toolset.by_name.values()):
                yield f"tool {name}/{operation.name} over {transport}"
                yield from taken(f"tool {name}/{operation.name} takes", operation.input_schema)
                yield from given(f"tool {name}/{operation.name} gives", operation.reply_schema)
            yield from (f"resource {name} {resource.uri}" for resource in toolset.resources)
            for prompt in toolset.prompts:
                yield (place := f"prompt {name}/{prompt.name}")
                for argument, is_required in prompt.arguments.items():
                    yield f"{place}.{argument}"
                    yield from [f"{place} | requires {argument}"] * is_required


def _operations():
    """Those that are tools too have been described already."""
    from drf_spectacular.generators import SchemaGenerator

    from memoryproject.toolsets.native import TOOLS

    for path, methods in SchemaGenerator().get_schema(public=True)["paths"].items():
        for method, operation in methods.items():
            yield (place := f"{method.upper()} {path}")
            if operation["operationId"] not in TOOLS:
                for body in operation.get("requestBody", {}).get("content", {}).values():
                    yield from taken(f"{place} takes", body["schema"])
                for body in operation["responses"].get("200", {}).get("content", {}).values():
                    yield from given(f"{place} gives", body["schema"])


def _routes(patterns=None, prefix="route /"):
    from django.urls import get_resolver

    for entry in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(entry.pattern)
        if hasattr(entry, "url_patterns") and route != "route /admin/":  # Those are Django's.
            yield from _routes(entry.url_patterns, route)
        else:
            yield route


def _commands():
    from django.core.management import get_commands, load_command_class

    from memoryproject import cli
    from memoryproject.client import standalone

    for name, app in get_commands().items():
        if app == "memoryproject":
            command = load_command_class(app, name)
            yield from _flags(f"command {name}", command.create_parser("memory_mcp", name))
    for name, module in cli.STANDALONE.items():
        with mock.patch.object(standalone.Parser, "print_help", autospec=True) as asked:
            with suppress(SystemExit):
                import_module(module).main(["--help"])
            yield from _flags(f"command {name}", asked.call_args.args[0])


def _flags(place, parser):
    yield place
    for action in parser._actions:
        if action.help == argparse.SUPPRESS or action.dest == "help":
            continue
        if isinstance(action, argparse._SubParsersAction):
            for name, inner in action.choices.items():
                yield from _flags(f"{place} {name}", inner)
            continue
        for flag in action.option_strings or [action.dest.upper()]:
            yield f"{place} {flag}"
            yield from (f"{place} {flag} may be {choice}" for choice in action.choices or ())
            yield from [f"{place} | requires {flag}"] * action.required
