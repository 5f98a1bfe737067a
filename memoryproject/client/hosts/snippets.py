"""What each host needs in its settings to start our server and call our hooks."""

import json
import os
import shlex
from dataclasses import dataclass
from typing import Any

from accounts.errors import Invalid
from memoryproject.client.hooks.address import KEY, SETTINGS, URL, server_url
from memoryproject.client.hooks.command import SECONDS
from memoryproject.client.hooks.events import CLAUDE_EVENTS, CURSOR_EVENTS, GEMINI_EVENTS
from memoryproject.client.standalone import own_command
from memoryproject.datafolder import locations

NAME = "memory_mcp"
PLACES = {
    "vscode": ".vscode/mcp.json",
    "claude-desktop": "claude_desktop_config.json (Settings > Developer > Edit Config)",
    "claude-code": "a shell",
    "cursor": "~/.cursor/mcp.json",
    "codex": "~/.codex/config.toml",
    "gemini-cli": "~/.gemini/settings.json",
    "opencode": "~/.config/opencode/opencode.json",
    "zed": "~/.config/zed/settings.json",
    "env": "your shell's profile",
}
HOOK_PLACES = {
    "claude-code": "~/.claude/settings.json",
    "cursor": "~/.cursor/hooks.json",
    "codex": "~/.codex/hooks.json",
    "gemini-cli": "~/.gemini/settings.json",
}
# How each host is told to take the key from its environment, so that we never print it.
KEY_REFERENCES = {
    "vscode": f"${{env:{KEY}}}",
    "cursor": f"${{env:{KEY}}}",
    "claude-code": f"${{{KEY}}}",
    "gemini-cli": f"${{{KEY}}}",
    "opencode": f"{{env:{KEY}}}",
    "zed": "YOUR_KEY",
}
# Codex allows no more, and warns at every start if it is asked for more.
CODEX_SESSION_END_SECONDS = 3
REMOTE_PLACES = {name: PLACES[name] for name in PLACES if name in (*KEY_REFERENCES, "codex")}


@dataclass(frozen=True)
class Setup:
    command: list[str]
    flags: list[str]
    env: dict[str, str]
    url: str


def remote_snippet(target: str, url: str) -> str:
    """For a target in `REMOTE_PLACES`."""
    return server_snippet(target, Setup([], [], {}, url))


def current_setup(tenant: str) -> Setup:
    """A host that is started from a desktop does not get this shell's environment."""
    env = {}
    if _is_set("MEMORY_DATA_DIR") or _is_set("XDG_DATA_HOME"):
        env["MEMORY_DATA_DIR"] = str(locations.data_dir())
    if _is_set("MEMORY_CACHE_DIR") or _is_set("XDG_CACHE_HOME"):
        env["MEMORY_CACHE_DIR"] = str(locations.cache_dir())
    if url := server_url():
        env[URL] = url
    flags = [] if tenant == "local" or url else [f"--tenant={tenant}"]
    return Setup(own_command(), flags, env, url)


def _is_set(name: str) -> bool:
    return bool(os.environ.get(name, "").strip())


def _unprinted(setup: Setup) -> list[str]:
    """The names of this shell's other settings. Their values may be secrets."""
    names = sorted(os.environ.keys() - setup.env.keys() - {KEY})
    return [name for name in names if name.startswith(SETTINGS) and _is_set(name)]


def warnings(target: str, setup: Setup) -> list[str]:
    if setup.url:
        return [f"The key is not printed. The host needs {KEY} in its environment."]
    if not (names := ", ".join(_unprinted(setup))):
        return []
    place = "the snippet's `env`" if target == "claude-desktop" else "its environment"
    return [f"Settings are not printed, since some are secret. The host needs {names} in {place}."]


def server_snippet(target: str, setup: Setup) -> str:
    if target == "env":
        env = {"MEMORY_DATA_DIR": str(locations.data_dir())} | setup.env
        exports = [f"export {name}={shlex.quote(value)}" for name, value in env.items()]
        return "\n".join([*exports, f"alias {NAME}={shlex.quote(shlex.join(setup.command))}"])
    server = server_entry(target, setup)
    if target == "codex":
        pairs = (f"{key} = {_toml(value)}" for key, value in server.items())
        return "\n".join([f"[mcp_servers.{NAME}]", *pairs])
    if target == "claude-code":
        return shlex.join(
            ["claude", "mcp", "add-json", "--scope", "user", NAME, json.dumps(server)]
        )
    section, name = server_path(target)
    return json.dumps({section: {name: server}}, indent=2)


def server_path(target: str) -> list[str]:
    """The keys that lead to our entry in a JSON file."""
    sections = {"vscode": "servers", "zed": "context_servers", "opencode": "mcp"}
    # Gemini CLI's policies split a tool's full name at an underscore.
    return [sections.get(target, "mcpServers"), "memory-mcp" if target == "gemini-cli" else NAME]


def server_entry(target: str, setup: Setup) -> dict[str, Any]:
    server = _remote_server(target, setup.url) if setup.url else _local_server(target, setup)
    if target in ("vscode", "claude-code"):
        return {"type": "http" if setup.url else "stdio"} | server
    if target == "opencode":
        return {"type": "remote" if setup.url else "local"} | server
    return server


def _local_server(target: str, setup: Setup) -> dict[str, Any]:
    words = [*setup.command, "serve", *setup.flags]
    if target in HOOK_PLACES:  # So that the server and the hooks agree on the project.
        words.append("--folder=${workspaceFolder}" if target == "cursor" else "--folder=.")
    server: dict[str, Any] = {"command": words[0], "args": words[1:], "env": setup.env}
    if target == "opencode":
        server = {"command": words, "environment": setup.env}
    elif target == "codex":  # It gives a server none of its own environment but what is named.
        server["env_vars"] = _unprinted(setup)
    elif target == "gemini-cli":  # It withholds what looks like a secret, unless it is named.
        server["env"] = setup.env | {name: f"${{{name}}}" for name in _unprinted(setup)}
    return {name: value for name, value in server.items() if value}


def _remote_server(target: str, url: str) -> dict[str, Any]:
    if target == "codex":
        return {"url": f"{url}/mcp", "bearer_token_env_var": KEY}
    if target not in KEY_REFERENCES:
        raise Invalid(
            f"--target: {target} takes only local servers from its file, and {URL} is set.",
            guidance=f"Add {url}/mcp as a connector in the host's settings, or unset {URL}.",
        )
    return {
        "httpUrl" if target == "gemini-cli" else "url": f"{url}/mcp",
        "headers": {"Authorization": f"Bearer {KEY_REFERENCES[target]}"},
    }


def _toml(value: object) -> str:
    """JSON's strings and lists of strings are TOML's too."""
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{key} = {_toml(item)}' for key, item in value.items())} }}"
    return json.dumps(value, ensure_ascii=False)


def hooks_snippet(target: str, setup: Setup) -> str:
    return json.dumps(hook_settings(target, setup), indent=2)


def hook_settings(target: str, setup: Setup) -> dict[str, Any]:
    settings = [f"{name}={value}" for name, value in setup.env.items()]
    words = [*(["env", *settings] if settings else []), *setup.command, "hook", *setup.flags]
    # The host's own limit is only a backstop, but Claude Code's default at SessionEnd is too short.
    limit = 2 * SECONDS * (1000 if target == "gemini-cli" else 1)
    handler = {"command": shlex.join(words), "timeout": limit}
    if target == "cursor":
        return {"version": 1, "hooks": {event: [handler] for event in CURSOR_EVENTS}}
    events = GEMINI_EVENTS if target == "gemini-cli" else CLAUDE_EVENTS
    handlers = {event: {"type": "command"} | handler for event in events}
    if target == "codex":
        handlers["SessionEnd"]["timeout"] = CODEX_SESSION_END_SECONDS
    return {"hooks": {event: [{"hooks": [own]}] for event, own in handlers.items()}}
