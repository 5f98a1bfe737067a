"""The conversations.json in ChatGPT's and in Claude's data export."""

import re
from collections.abc import Iterable

from extraction.transcripts import values
from extraction.transcripts.turns import (
    Record,
    Transcript,
    Unreadable,
    kind_of,
    moment,
    part,
    records,
    text_of,
    word,
)

_CLAUDE = re.compile(r'"chat_messages"\s*:\s*\[')
_CHATGPT = re.compile(r'"mapping"\s*:\s*\{')
_CHATGPT_TOO = re.compile(r'"(?:create_time|current_node|conversation_id)"\s*:')
# ChatGPT marks its citations with private-use characters, and formerly with thick brackets.
_CITATION = re.compile("\ue200[^\ue200\ue201]*\ue201|[\ue200-\ue206]|【[^【】]*†[^【】]*】")
_NAMED = re.compile('\ue200entity\ue202\\["[^"]*", ?"([^"]*)"[^\ue200\ue201]*\ue201')


def format_of(opening: str) -> str | None:
    if not values.begins_with_an_object(opening):
        return None
    if _CHATGPT.search(opening) and _CHATGPT_TOO.search(opening):
        return "chatgpt"
    return "claude" if _CLAUDE.search(opening) else None


def read(text: Iterable[str], transcript: Transcript) -> None:
    for line, conversation in values.numbered(text, transcript):
        place = f"Line {line}, conversation {transcript.position}"
        _read_conversation(conversation, place, transcript)


def _read_conversation(conversation: Record, place: str, transcript: Transcript) -> None:
    if not {"mapping", "chat_messages"} & set(conversation):
        transcript.skipped += 1
        return
    names = (word(conversation, key) for key in ("conversation_id", "id", "uuid", "title", "name"))
    transcript.thread = next(filter(None, names), "")
    if "mapping" in conversation:
        (shown, left), read_message = _chatgpt_branches(conversation), _read_chatgpt
    else:
        (shown, left), read_message = _claude_branches(conversation), _read_claude
    for number, message in enumerate(shown, 1):
        with transcript.reporting(f"{place}, message {number}"):
            read_message(message, conversation, number, transcript)
    # An earlier export may have had these, from before a prompt was edited or answered again.
    aside = Transcript(transcript.format, transcript.name, local=False, thread=transcript.thread)
    for number, message in enumerate(left, len(shown) + 1):
        with aside.reporting(place):
            read_message(message, conversation, number, aside)
    transcript.taken_back += aside.turns


def _chatgpt_branches(conversation: Record) -> tuple[list[Record], list[Record]]:
    """The messages that the conversation shows, and the others."""
    nodes = part(conversation, "mapping")
    key = word(conversation, "current_node")
    shown = _take_branch(nodes, key if key in nodes else next(reversed(nodes), ""), "parent")
    left = records(list(nodes.values()))
    return [part(node, "message") for node in shown], [part(node, "message") for node in left]


def _claude_branches(conversation: Record) -> tuple[list[Record], list[Record]]:
    """Older exports name no parents, and so show no branches."""
    messages = records(conversation["chat_messages"])
    nodes = {word(message, "uuid"): message for message in messages}
    parents = {word(message, "parent_message_uuid") for message in messages}
    # In a tree that is whole, only the first prompts have a parent that is no message.
    if len(nodes) < len(messages) or len(parents - nodes.keys()) != 1 or len(parents) == 1:
        return messages, []
    key = word(conversation, "current_leaf_message_uuid")
    if key not in nodes:
        key = max(
            reversed(nodes), key=lambda key: (key not in parents, word(nodes[key], "created_at"))
        )
    return _take_branch(nodes, key, "parent_message_uuid"), list(nodes.values())


def _take_branch(nodes: Record, leaf: str, link: str) -> list[Record]:
    """Takes it out of `nodes`, so that a cycle ends too."""
    branch = []
    while isinstance(node := nodes.pop(leaf, None), dict):
        branch.append(node)
        leaf = word(node, link)
    return branch[::-1]


def _read_chatgpt(message: Record, chat: Record, number: int, transcript: Transcript) -> None:
    speaker, content = kind_of(part(message, "author"), "role"), part(message, "content")
    if (
        speaker in ("user", "assistant")
        and kind_of(content, "content_type") in ("text", "multimodal_text", "")
        and word(message, "recipient") in ("all", "")
        and not part(message, "metadata").get("is_visually_hidden_from_conversation")
    ):
        text = _CITATION.sub("", _NAMED.sub(r"\1", text_of(content.get("parts"))))
        at = moment(message.get("create_time") or chat.get("create_time"))
        transcript.say(speaker, text, key=word(message, "id") or number, at=at)


def _read_claude(message: Record, chat: Record, number: int, transcript: Transcript) -> None:
    speaker = kind_of(message, "sender").replace("human", "user")
    if speaker not in ("user", "assistant"):
        raise Unreadable("sender: must be human or assistant")
    # `text` also holds the thinking, so it serves only for old messages, which have no blocks.
    text = text_of(message.get("content") or word(message, "text"))
    at = moment(message.get("created_at") or chat.get("created_at"))
    transcript.say(speaker, text, key=word(message, "uuid") or number, at=at)
