"""What hosts send to a hook, and how each wants to be answered."""

import json
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Any

from accounts.errors import Invalid


class Occasion(Enum):
    START = auto()
    PROMPT = auto()
    CAPTURE = auto()


# Codex uses Claude Code's names and shapes.
CLAUDE_EVENTS = {
    "SessionStart": Occasion.START,
    "UserPromptSubmit": Occasion.PROMPT,
    **dict.fromkeys(("Stop", "PreCompact", "SessionEnd"), Occasion.CAPTURE),
}
# Cursor's hook for a prompt can stop it, but cannot add to it.
CURSOR_EVENTS = {
    "sessionStart": Occasion.START,
    **dict.fromkeys(("stop", "preCompact", "sessionEnd"), Occasion.CAPTURE),
}
# Gemini CLI answers in Claude Code's shapes, and hands over each exchange as it ends.
GEMINI_EVENTS = {
    "SessionStart": Occasion.START,
    "BeforeAgent": Occasion.PROMPT,
    "AfterAgent": Occasion.CAPTURE,
}


@dataclass(frozen=True)
class Event:
    name: str
    occasion: Occasion
    session: str
    folder: str
    transcript: str
    prompt: str
    exchange: tuple[str, ...]  # A prompt and its reply, in place of a transcript.
    lost_context: bool  # The model no longer sees the session's earlier turns.

    def output(self, context: str, notice: str) -> dict[str, Any]:
        """`context` is for the model, and `notice` for the person."""
        if self.name in CURSOR_EVENTS:
            return {"additional_context": context} if context else {}
        output: dict[str, Any] = {"systemMessage": f"Memory MCP: {notice}"} if notice else {}
        if context:
            output["hookSpecificOutput"] = {
                "hookEventName": self.name,
                "additionalContext": context,
            }
        return output


def read_event(raw: bytes, cwd: str) -> Event | None:
    """None for an event that is no concern of ours. `cwd` is the hook's."""
    try:
        sent = json.loads(raw.decode("utf-8-sig", errors="replace"))
    except (RecursionError, ValueError):
        sent = None
    if not isinstance(sent, dict) or not (name := _first(sent.get("hook_event_name"))):
        raise Invalid("stdin: must be the host's JSON object, with `hook_event_name`.")
    occasion = (CLAUDE_EVENTS | CURSOR_EVENTS | GEMINI_EVENTS).get(name)
    if occasion is None:
        return None
    roots = sent.get("workspace_roots")
    folder = _first(*roots if isinstance(roots, list) else (), sent.get("cwd"))
    prompt = _first(sent.get("prompt"))
    return Event(
        name=name,
        occasion=occasion,
        session=_first(sent.get("conversation_id"), sent.get("session_id")),
        folder=str(Path(cwd, folder)),
        transcript=str(Path(cwd, Path(_first(sent.get("transcript_path"))).expanduser())),
        prompt=prompt,
        exchange=(prompt, _first(sent.get("prompt_response"))) if name == "AfterAgent" else (),
        lost_context=occasion is Occasion.START and sent.get("source") in ("compact", "clear"),
    )


def _first(*values: object) -> str:
    return next((value for value in values if value and isinstance(value, str)), "")
