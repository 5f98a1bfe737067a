"""Print what to paste into a host's settings to connect it. Nothing is changed."""

import json
import os
import shlex
import sys
from dataclasses import asdict, dataclass
from typing import Any

from accounts.errors import Invalid
from memoryproject.client.hooks.clients import KEY, URL, server_url
from memoryproject.client.hooks.command import SECONDS
from memoryproject.client.hooks.events import CLAUDE_EVENTS, CURSOR_EVENTS
from memoryproject.client.standalone import Parser, own_command, print_reply
from memoryproject.datafolder import locations

NAME = "memory_mcp"
PLACES = {
    "vscode": ".vscode/mcp.json",
    "claude-desktop": "claude_desktop_config.json (Settings > Developer > Edit Config)",
    "claude-code": "a shell",
    "cursor": "~/.cursor/mcp.json",
    "codex": "~/.codex/config.toml",
    "zed": "~/.config/zed/settings.json",
    "env": "your shell's profile",
}
HOOK_PLACES = {
    "claude-code": "~/.claude/settings.json",
    "cursor": "~/.cursor/hooks.json",
    "codex": "~/.codex/hooks.json",
}
# How each host is told to take the key from its environment, so that we never print it.
KEY_REFERENCES = {
    "vscode": f"${{env:{KEY}}}",
    "cursor": f"${{env:{KEY}}}",
    "claude-code": f"${{{KEY}}}",
    "zed": "YOUR_KEY",
}
# How the names begin of the settings that a local server reads.
SETTINGS = (
    "DATABASE_URL",
    "SECRET_KEY",
    "MEMORY_",
    "EMBEDDINGS_",
    "NER_",
    "LIFECYCLE_",
    "QUERY_LOG",
)
# Codex allows no more, and warns at every start if it is asked for more.
CODEX_SESSION_END_SECONDS = 3
REMOTE_PLACES = {name: PLACES[name] for name in PLACES if name in (*KEY_REFERENCES, "codex")}


@dataclass(frozen=True)
class Paste:
    place: str
    snippet: str


@dataclass(frozen=True)
class Setup:
    command: list[str]
    flags: list[str]
    env: dict[str, str]
    url: str


def main(arguments: list[str]) -> None:
    parser = Parser("init", __doc__)
    parser.add_argument("--target", choices=PLACES, default="vscode", help="By default, vscode.")
    options = parser.parse_args(arguments)
    target, setup = options.target, _setup(options.tenant)
    pastes = [Paste(PLACES[target], _server_snippet(target, setup))]
    result = {"target": target} | asdict(pastes[0])
    if target in HOOK_PLACES:
        pastes.append(Paste(HOOK_PLACES[target], _hooks_snippet(target, setup)))
        result["hooks"] = asdict(pastes[1])
    guidance = "Paste each snippet into its place, restart the host, and run `memory_mcp doctor`."
    reply = {"status": "success", "result": result, "guidance": guidance}
    warnings = _warnings(target, setup)
    print_reply(reply | {"warnings": warnings} if warnings else reply)
    # Inside JSON a snippet is escaped, so people get it again as it is to be pasted.
    for paste in pastes:
        print(f"\nPaste into {paste.place}:\n\n{paste.snippet}", file=sys.stderr)


def remote_snippet(target: str, url: str) -> str:
    """For a target in `REMOTE_PLACES`."""
    return _server_snippet(target, Setup([], [], {}, url))


def _setup(tenant: str) -> Setup:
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


def _warnings(target: str, setup: Setup) -> list[str]:
    if setup.url:
        return [f"The key is not printed. The host needs {KEY} in its environment."]
    if not (names := ", ".join(_unprinted(setup))):
        return []
    place = "the snippet's `env`" if target == "claude-desktop" else "its environment"
    return [f"Settings are not printed, since some are secret. The host needs {names} in {place}."]


def _server_snippet(target: str, setup: Setup) -> str:
    if target == "env":
        env = {"MEMORY_DATA_DIR": str(locations.data_dir())} | setup.env
        exports = [f"export {name}={shlex.quote(value)}" for name, value in env.items()]
        return "\n".join([*exports, f"alias {NAME}={shlex.quote(shlex.join(setup.command))}"])
    server = _remote_server(target, setup.url) if setup.url else _local_server(setup)
    if target == "codex":
        # It gives a server none of its own environment but what is named here.
        if not setup.url and (names := _unprinted(setup)):
            server["env_vars"] = names
        pairs = (f"{key} = {_toml(value)}" for key, value in server.items())
        return "\n".join([f"[mcp_servers.{NAME}]", *pairs])
    if target in ("vscode", "claude-code"):
        server = {"type": "http" if setup.url else "stdio"} | server
    if target == "claude-code":
        return shlex.join(
            ["claude", "mcp", "add-json", "--scope", "user", NAME, json.dumps(server)]
        )
    section = {"vscode": "servers", "zed": "context_servers"}.get(target, "mcpServers")
    return json.dumps({section: {NAME: server}}, indent=2)


def _local_server(setup: Setup) -> dict[str, Any]:
    program, *arguments = setup.command
    server = {"command": program, "args": [*arguments, "serve", *setup.flags]}
    return server | {"env": setup.env} if setup.env else server


def _remote_server(target: str, url: str) -> dict[str, Any]:
    if target == "codex":
        return {"url": f"{url}/mcp", "bearer_token_env_var": KEY}
    if target not in KEY_REFERENCES:
        raise Invalid(
            f"--target: {target} takes only local servers from its file, and {URL} is set.",
            guidance=f"Add {url}/mcp as a connector in the host's settings, or unset {URL}.",
        )
    return {"url": f"{url}/mcp", "headers": {"Authorization": f"Bearer {KEY_REFERENCES[target]}"}}


def _toml(value: object) -> str:
    """JSON's strings and lists of strings are TOML's too."""
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{key} = {_toml(item)}' for key, item in value.items())} }}"
    return json.dumps(value, ensure_ascii=False)


def _hooks_snippet(target: str, setup: Setup) -> str:
    settings = [f"{name}={value}" for name, value in setup.env.items()]
    words = [*(["env", *settings] if settings else []), *setup.command, "hook", *setup.flags]
    # The host's own limit is only a backstop, but Claude Code's default at SessionEnd is too short.
    handler = {"command": shlex.join(words), "timeout": 2 * SECONDS}
    if target == "cursor":
        hooks = {event: [handler] for event in CURSOR_EVENTS}
        return json.dumps({"version": 1, "hooks": hooks}, indent=2)
    handlers = {event: {"type": "command"} | handler for event in CLAUDE_EVENTS}
    if target == "codex":
        handlers["SessionEnd"]["timeout"] = CODEX_SESSION_END_SECONDS
    groups = {event: [{"hooks": [own]}] for event, own in handlers.items()}
    return json.dumps({"hooks": groups}, indent=2)
