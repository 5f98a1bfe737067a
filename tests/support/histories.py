"""Small histories, as each host writes them."""

import json

DECISION = "We decided to keep invoices in PostgreSQL."
ANSWER = "Invoices now live in the billing schema."
ASKED, ANSWERED = "2026-03-02T09:00:00.000Z", "2026-03-02T09:01:00.000Z"


def jsonl(*lines):
    return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)


def text(words):
    return {"type": "text", "text": words}


def claude_line(kind, content, uuid, *, at=ASKED, session="s1", cwd="/home/ada/shop", **more):
    message = {"role": kind, "content": content}
    line = {"type": kind, "uuid": uuid, "sessionId": session, "cwd": cwd, "timestamp": at}
    return line | {"message": message} | more


def claude_code(**where):
    def line(*arguments, **more):
        return claude_line(*arguments, **where, **more)

    return jsonl(
        {"type": "file-history-snapshot", "messageId": "m", "snapshot": {}},
        line("user", "Skill instructions.", "u0", isMeta=True),
        line("user", [text("<system-reminder>Be brief.</system-reminder>"), text(DECISION)], "u1"),
        line("assistant", [{"type": "thinking", "thinking": "Hidden."}], "a1"),
        line("assistant", [text("Let me read the schema."), {"type": "tool_use"}], "a2"),
        line("user", [{"type": "tool_result", "content": "CREATE TABLE"}], "u2"),
        line("user", "Search the code for invoices.", "u3", isSidechain=True),
        line("assistant", [text(ANSWER)], "a3", at=ANSWERED),
        line("user", "A summary of the work so far.", "u4", isCompactSummary=True),
        line("user", "<command-name>/model</command-name>", "u5"),
        line("user", "OK, thanks!", "u6"),
    )


def codex(*, items):
    def line(kind, at=ASKED, **payload):
        return {"timestamp": at, "type": kind, "payload": payload}

    def event(role, words, at):
        if not items:
            return line("event_msg", at, type=f"{role.lower()}_message", message=words)
        block = {"type": "Text" if role == "Agent" else "text", "text": words}
        item = {"type": f"{role}Message", "id": role, "content": [block]}
        return line("event_msg", at, type="item_completed", item=item)

    return jsonl(
        line("session_meta", id="s1", cwd="/home/ada/shop", source="cli"),
        line("response_item", type="message", role="user", content=[text(DECISION)]),
        event("User", f"## Open tabs:\n- a.py\n\n## My request for Codex:\n{DECISION}", ASKED),
        line("event_msg", type="agent_reasoning", text="Hidden."),
        event("Agent", ANSWER, ANSWERED),
    )


def cursor(stamp=""):
    return jsonl(
        {
            "role": "user",
            "message": {"content": [text(f"{stamp}<user_query>{DECISION}</user_query>")]},
        },
        {"role": "assistant", "message": {"content": [{"type": "tool_use", "name": "Read"}]}},
        {"role": "assistant", "message": {"content": [text(ANSWER)]}},
    )


def chatgpt():
    def node(key, parent, role, words, at=1772442000, **more):
        content = {"content_type": "text", "parts": [words]}
        message = {"id": key, "author": {"role": role}, "create_time": at, "content": content}
        return {key: {"parent": parent, "message": message | more}}

    mapping = (
        {"root": {"parent": None, "message": None}}
        | node("u", "root", "user", DECISION)
        | node("call", "u", "assistant", "search('invoices')", recipient="web")
        | node("tool", "call", "tool", "Ten results.")
        | node("a", "tool", "assistant", f"{ANSWER}\ue200cite\ue202turn0\ue201", 1772442060)
        | node("left", "root", "user", "A prompt that was edited away.")
    )
    return json.dumps([{"id": "s1", "mapping": mapping, "current_node": "a"}], indent=1)


def claude_export():
    blocks = [{"type": "thinking", "thinking": "Hidden."}, text(ANSWER)]
    messages = [
        {"uuid": "u", "sender": "human", "created_at": ASKED, "text": DECISION, "content": []},
        {"uuid": "a", "sender": "assistant", "created_at": ANSWERED, "content": blocks},
    ]
    return json.dumps([{"uuid": "s1", "name": "Invoices", "chat_messages": messages}])


def graph():
    notes = ["Speaks Welsh", "Prefers morning meetings"]
    return jsonl(
        {"type": "entity", "name": "Ada_Byron", "entityType": "person", "observations": notes},
        {"type": "relation", "from": "Ada_Byron", "to": "Acme", "relationType": "works_at"},
    )


def linked(*turns):
    """A Claude Code session. A turn is "PARENT>ID words"; a capital ID is the assistant's."""
    lines = []
    for turn in turns:
        link, _, words = turn.partition(" ")
        parent, _, own = link.partition(">")
        speaker = "assistant" if own.isupper() else "user"
        lines.append(claude_line(speaker, words, own, parentUuid=parent or None))
    return jsonl(*lines)
