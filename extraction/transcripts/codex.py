"""Codex's rollouts: ~/.codex/sessions/YEAR/MONTH/DAY/rollout-*.jsonl.

Turns are read from events. `response_item` lines repeat them, mixed with the host's own prompts.
"""

import hashlib
import re
import shlex

from extraction.transcripts import questions, work
from extraction.transcripts.turns import Record, Transcript, kind_of, moment, part, text_of, word

FORMAT = "codex"
_KINDS = {
    *("session_meta", "event_msg", "response_item", "turn_context", "compacted", "world_state"),
    *("inter_agent_communication", "inter_agent_communication_metadata"),
}
_SPEAKERS = {"usermessage": "user", "agentmessage": "assistant"}
# An editor puts its open files and selection above this.
_REQUEST = re.compile(r"^## My request(?: for Codex)?:", re.MULTILINE)


def recognises(line: Record) -> bool:
    return kind_of(line) in _KINDS and bool(part(line, "payload"))


def read_line(line: Record, transcript: Transcript) -> bool:
    kind, payload = kind_of(line), part(line, "payload")
    if kind == "session_meta" and not transcript.thread:  # A fork goes on to quote its parent's.
        transcript.thread = word(payload, "id")
        transcript.is_delegated = "subagent" in part(payload, "source")
    if kind in ("session_meta", "turn_context"):
        transcript.started_in(payload.get("cwd"))
    elif kind == "event_msg":
        _read_event(payload, line, transcript)
    elif kind == "response_item":
        _read_question(payload, line, transcript)
    return kind in _KINDS


def _read_question(item: Record, line: Record, transcript: Transcript) -> None:
    call = word(item, "call_id")
    if kind_of(item) == "function_call" and word(item, "name") == "request_user_input":
        transcript.asked[call] = word(item, "arguments")
    elif kind_of(item) == "function_call_output" and call in transcript.asked:
        answers = questions.codex_answers(transcript.asked.pop(call), word(item, "output"))
        transcript.answer(answers, key=call, at=moment(line.get("timestamp")))


def _read_event(event: Record, line: Record, transcript: Transcript) -> None:
    """Older releases write `user_message` and `agent_message`, newer ones `item_completed`."""
    if kind_of(event) == "thread_rolled_back" and isinstance(event.get("num_turns"), int):
        transcript.branches.roll_back(event["num_turns"])
        transcript.last_said = ""
    message = part(event, "item") if kind_of(event) == "item_completed" else event
    _read_work(message, transcript)
    speaker = _SPEAKERS.get(kind_of(message).replace("_", ""))
    if not speaker:
        return
    text = text_of(message.get("content", message.get("message")))
    if speaker == "user":
        text = _REQUEST.split(text, maxsplit=1)[-1]
    said = hashlib.sha256(ascii((speaker, text.strip())).encode()).hexdigest()[:16]
    if said == transcript.last_said:  # A turn may be there in both forms.
        return
    transcript.last_said = said
    if speaker == "user":
        transcript.branches.prompt()
        transcript.asked.clear()
        transcript.done.clear()
    at = moment(line.get("timestamp"))
    key = f"{speaker}:{at.timestamp():.3f}" if at else str(transcript.position)
    if at and at == transcript.latest:
        key += f":{transcript.position}"
    transcript.latest = at
    transcript.say(speaker, text, key=key, at=at)


def _read_work(event: Record, transcript: Transcript) -> None:
    kind, words = kind_of(event).replace("_", ""), event.get("command")
    if kind in ("execcommandend", "commandexecution") and event.get("exit_code") == 0:
        words = [str(each) for each in words] if isinstance(words, list) else []
        in_a_shell = len(words) == 3 and words[1] in ("-c", "-lc")
        command = words[2] if in_a_shell else shlex.join(words)
        work.add(transcript.done, work.run(command, transcript.folder))
    elif kind in ("patchapplyend", "filechange"):
        is_applied = event.get("success") or kind_of(event, "status") == "completed"
        for path in part(event, "changes") if is_applied else ():
            work.add(transcript.done, work.edit(path, transcript.folder))
