"""Claude Code's sessions: ~/.claude/projects/FOLDER/SESSION.jsonl."""

from extraction.transcripts import questions, work
from extraction.transcripts.noise import is_typed
from extraction.transcripts.turns import (
    Record,
    Transcript,
    kind_of,
    moment,
    part,
    records,
    text_of,
    word,
)

FORMAT = "claude-code"
_BOOKKEEPING = {
    *("system", "summary", "progress", "file-history-snapshot", "queue-operation", "last-prompt"),
    *("custom-title", "ai-title", "agent-name", "permission-mode", "pr-link"),
    "api-request-route",
}
# These lines have a speaker's type, but the host or another agent wrote them.
_NOT_SPOKEN = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage", "toolUseResult")
_QUESTION = "AskUserQuestion"


def recognises(line: Record) -> bool:
    if kind_of(line) in ("user", "assistant"):
        return "content" in part(line, "message")
    return kind_of(line) in _BOOKKEEPING and bool({"sessionId", "leafUuid", "snapshot"} & set(line))


def read_line(line: Record, transcript: Transcript) -> bool:
    _follow(line, transcript)
    # A fork begins with copies under new ids. Read as their originals, they are stored once.
    if original := part(line, "forkedFrom"):
        line = line | {"sessionId": original.get("sessionId"), "uuid": original.get("messageUuid")}
    transcript.thread = word(line, "sessionId") or transcript.thread
    transcript.started_in(line.get("cwd"))
    kind, message = kind_of(line), part(line, "message")
    if kind == "attachment":
        # What a person types while the agent is at work is recorded only here.
        queued = part(line, "attachment")
        is_prompt = queued.get("commandMode", "prompt") == "prompt"
        if kind_of(queued) == "queued_command" and is_prompt and _is_spoken(queued):
            _say("user", queued.get("prompt"), line, transcript)
    elif kind not in ("user", "assistant"):
        return kind in _BOOKKEEPING
    elif message.get("model") != "<synthetic>":
        _say(kind, message.get("content"), line, transcript)
        _read_tools(records(message.get("content")), line, transcript)
    return True


def _follow(line: Record, transcript: Transcript) -> None:
    branches, own, parent = transcript.branches, word(line, "uuid"), word(line, "parentUuid")
    if not own or line.get("isSidechain"):
        return
    branches.follow(own, parent)
    if own not in branches.lines and _is_prompt(line):
        if line.get("parentUuid", "") is None and word(line, "sessionId") == transcript.thread:
            branches.start_over()
        branches.prompt()
        transcript.calls.clear()
        transcript.doing.clear()
        transcript.done.clear()
    branches.lines[own] = branches.current


def _is_prompt(line: Record) -> bool:
    content = part(line, "message").get("content")
    is_spoken = kind_of(line) == "user" and _is_spoken(line) and isinstance(content, str | list)
    is_result = any(kind_of(block) == "tool_result" for block in records(content))
    return is_spoken and not is_result and is_typed(text_of(content))


def _read_tools(blocks: list[Record], line: Record, transcript: Transcript) -> None:
    for block in blocks if not line.get("isSidechain") else ():
        if kind_of(block) == "tool_use":
            transcript.calls[word(block, "id")] = word(block, "name")
            if deed := _deed(word(block, "name"), part(block, "input"), transcript.folder):
                transcript.doing[word(block, "id")] = deed
        elif kind_of(block) == "tool_result":
            _read_result(block, line, transcript)


def _deed(tool: str, given: Record, folder: str) -> work.Deed:
    if tool in ("Edit", "MultiEdit", "Write", "NotebookEdit"):
        return work.edit(word(given, "file_path") or word(given, "notebook_path"), folder)
    is_awaited = tool == "Bash" and not given.get("run_in_background")
    return work.run(word(given, "command"), folder) if is_awaited else []


def _read_result(block: Record, line: Record, transcript: Transcript) -> None:
    """Any other tool's output could imitate these, so it matters which tool was called."""
    tool, result = transcript.calls.pop(word(block, "tool_use_id"), ""), part(line, "toolUseResult")
    content = block.get("content")
    text = text_of(content) if isinstance(content, str | list) else ""
    key, stamp = word(line, "uuid") or str(transcript.position), line.get("timestamp")
    deed = transcript.doing.pop(word(block, "tool_use_id"), [])
    if not (block.get("is_error") or result.get("interrupted")):
        work.add(transcript.done, deed)
    if block.get("is_error"):
        if not tool.startswith("mcp__") and (reason := questions.claude_refusal(text)):
            transcript.say("user", reason, key=f"{key}:reason", at=moment(stamp))
    elif tool == _QUESTION or (not tool and part(result, "answers")):
        transcript.answer(questions.claude_answers(result, text), key=key, at=moment(stamp))


def _say(speaker: str, content: object, line: Record, transcript: Transcript) -> None:
    if _is_spoken(line):
        key = word(line, "uuid") or transcript.position
        transcript.say(speaker, text_of(content), key=key, at=moment(line.get("timestamp")))


def _is_spoken(record: Record) -> bool:
    from_a_person = part(record, "origin").get("kind", "human") == "human"
    return from_a_person and not any(map(record.get, _NOT_SPOKEN))
