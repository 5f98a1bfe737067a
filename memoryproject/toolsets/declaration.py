"""A toolset: all that one MCP server offers."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.conf import settings

from accounts.error_reply import ErrorReply
from accounts.errors import Failure
from accounts.principal import Principal
from memoryproject.operations.framework.declaration import Operation
from memoryproject.operations.framework.replies import compact_json
from memoryproject.operations.framework.schemas import Schema, abridged

TASKS, APPS = "io.modelcontextprotocol/tasks", "io.modelcontextprotocol/ui"
APP_HTML = "text/html;profile=mcp-app"

Answer = Mapping[str, Any]
Identify = Callable[[], Principal]


@dataclass(frozen=True)
class Channel:
    """How a toolset is reached. Only over stdio is the working directory the client's."""

    stdio: bool

    @property
    def hosted(self) -> bool:
        """A service on an external database, whose callers do not own the machine."""
        return not self.stdio and not settings.EMBEDDED


class Listing:
    """A tool in a model's terms: the arguments that it is shown, with any words about each."""

    def __init__(self, description: str, /, **arguments: str) -> None:
        self.description, self.arguments = description, arguments


@dataclass(frozen=True)
class Tool:
    """An operation gives its tool the name, description, arguments and reply shape."""

    operation: Operation[Any, Any]
    text: Callable[[Any], str] = compact_json  # What goes beside the structured reply.
    idempotent: bool = True
    meta: Mapping[str, Any] | None = None
    listing: Listing | None = None

    @property
    def description(self) -> str:
        return (self.listing or self.operation).description

    @property
    def input_schema(self) -> Schema:
        whole = self.operation.input_schema
        return abridged(whole, self.listing.arguments) if self.listing else whole


@dataclass(frozen=True)
class Resource:
    """With `{variables}` in `uri` it is a template, and `read` is given their values."""

    uri: str
    name: str
    description: str
    read: Callable[[Principal, dict[str, Any]], Answer | str]
    mime_type: str = "application/json"
    # Makes an MCP App of what is read, which is then sent in both forms.
    as_app: Callable[[Any], str] | None = None


@dataclass(frozen=True)
class Prompt:
    """A function from strings to a user's message, which names and describes the prompt."""

    write: Callable[..., str]

    @property
    def name(self) -> str:
        return self.write.__name__

    @property
    def description(self) -> str:
        return " ".join((inspect.getdoc(self.write) or "").split())

    @property
    def arguments(self) -> dict[str, bool]:
        """Each argument, and whether it is required."""
        parameters = inspect.signature(self.write).parameters
        return {name: each.default is each.empty for name, each in parameters.items()}


@dataclass(frozen=True, kw_only=True, eq=False)
class Toolset:
    name: str
    instructions: str
    # As a function, they need not be imported before the handshake.
    tools: Sequence[Tool] | Callable[[], Sequence[Tool]]
    resources: Sequence[Resource] = ()
    prompts: Sequence[Prompt] = ()
    extensions: Sequence[str] = ()  # of TASKS and APPS
    # What a failed tool answers, and the type of that.
    refusal: Callable[[Failure], Answer] = Failure.reply
    refusal_type: type[Any] = ErrorReply
    # Over stdio, the project of calls that name none, unless `--project` says.
    default_project: str = ""
    # Entered for as long as a stdio server that may write is running. Entering must be quick.
    alongside: Callable[[Identify], AbstractContextManager[object]] = nullcontext

    @cached_property
    def by_name(self) -> dict[str, Tool]:
        tools = self.tools() if callable(self.tools) else self.tools
        return {tool.operation.name: tool for tool in tools}
