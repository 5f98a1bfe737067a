"""The apps' resources: their list, the HTML view that hosts show, and each open session.

The operations are imported when they are called, so that the handshake does not wait for them.
"""

from functools import cache
from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from accounts.principal import Principal
from memoryproject.toolsets.declaration import APP_HTML, Answer, Resource

VIEW_URI = "ui://memory/view"
# Clients before 2026-07-28 never seem to support apps over stateless HTTP, so all are told of it.
VIEW = {"ui": {"resourceUri": VIEW_URI}}
TOOLS = ("open_app", "app_command")
ASSETS = Path(__file__).with_name("assets")
SCRIPTS = ("host", "parts", "inspector", "diff", "review", "lifecycle", "graph", "main")


def page(opened: Answer | None = None) -> str:
    """One document that loads nothing. Without a session it waits for the host to send one."""
    return render_to_string("apps/view.html", {"opened": opened, **_assets()})


@cache
def _assets() -> dict[str, str]:
    """The pages' styles and graph drawing, then our own."""

    def joined(shared: list[str], own: list[str]) -> str:
        paths = [Path(str(finders.find(name))) for name in shared] + [ASSETS / name for name in own]
        return "\n".join(path.read_text(encoding="utf-8") for path in paths)

    return {
        "styles": joined(["site.css", "graph.css"], ["view.css"]),
        "scripts": joined(["graph.js"], [f"{name}.js" for name in SCRIPTS]),
    }


def _catalogue(reader: Principal, variables: dict[str, Any]) -> Answer:
    from memoryproject.operations.apps.commands import catalogue

    return catalogue()


def _session(reader: Principal, variables: dict[str, Any]) -> Answer:
    from memoryproject.operations.apps.commands import show_session

    return show_session(reader, variables)["result"]


RESOURCES = [
    Resource(
        "ui://memory/apps",
        "apps",
        "The apps, with what each opens with and the actions that it takes.",
        _catalogue,
    ),
    Resource(
        VIEW_URI,
        "view",
        "What a host that supports MCP Apps shows for open_app and app_command.",
        lambda reader, variables: page(),
        APP_HTML,
    ),
    Resource(
        "ui://memory/app/{app}/{session_id}",
        "session",
        "An open app as it is now: as HTML, and as JSON.",
        _session,
        as_app=page,
    ),
]
