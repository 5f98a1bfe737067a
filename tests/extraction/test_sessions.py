"""Rewinds, commands and questions in transcripts, and reading one as it grows."""

import json

import pytest

from extraction.transcripts import read_gained, read_stream, read_transcript, work
from tests.support import histories
from tests.support.histories import claude_line, jsonl, linked, text

REWOUND = linked(
    ">a Help me set up billing.",
    "a>B Which database should it use?",
    "B>c We decided on MongoDB.",
    "c>D Billing is in MongoDB.",
    "D>e Add an index.",
    "B>f Keep it on Postgres.",
    "f>G Billing stays on Postgres.",
)


def said(transcript):
    read = read_transcript(transcript, "s1.jsonl")
    assert read.problems == []
    return [turn.content for turn in read.turns], [turn.content for turn in read.taken_back]


def keys(transcript):
    read = read_transcript(transcript, "s1.jsonl")
    return ["".join(t.source_id[-1] for t in turns) for turns in (read.turns, read.taken_back)]


@pytest.mark.parametrize(
    ("links", "standing", "taken_back"),
    [
        (">a a>B B>c c>D D>e B>f f>G", "aBfG", "cDe"),
        (">a a>B B>c B>d d>E B>f", "aBf", "cdE"),
        (">a a>B >c c>D", "cD", "aB"),
        (">a a>B a>C C>d", "aBCd", ""),
        (">a a>B B>c B>d c>e d>f", "aBcdef", ""),
        (">a a>B x>c c>D", "aBcD", ""),
        (">a >B >c", "aBc", ""),
        (">a a>b b>c c>d d>e e>f >g", "abcdefg", ""),
        (">a a>B B>c >a a>B c>d", "aBcaBd", ""),
    ],
    ids=[
        *("rewound", "twice", "first prompt", "parallel tools", "two terminals", "lost parent"),
        *("no links", "lost link", "written again"),
    ],
)
def test_only_a_rewind_takes_turns_back(links, standing, taken_back):
    session = linked(*(f"{link} Some words." for link in links.split()))
    assert keys(session) == [standing, taken_back]


def test_a_rewind_is_followed_through_the_hosts_own_lines():
    session = linked(">a Start here.", "a>B Started it.", "B>c Use MongoDB.") + jsonl(
        {"type": "system", "uuid": "x", "parentUuid": "B", "sessionId": "s1"},
        claude_line("user", "Search the code.", "s", parentUuid=None, isSidechain=True),
        claude_line("user", "Use Postgres.", "d", parentUuid="x"),
        {"type": "system", "subtype": "compact_boundary", "uuid": "y", "parentUuid": None},
        claude_line("user", "Add an index.", "e", parentUuid="y"),
    )
    assert keys(session) == ["aBde", "c"]


def codex(*payloads, kind="event_msg"):
    return jsonl(*({"type": kind, "payload": payload} for payload in payloads))


def test_codex_rolls_back_by_prompts_of_any_kind():
    prompts = [{"type": "user_message", "message": words} for words in ("Use MongoDB.", "ok")]
    rollout = histories.codex(items=False) + codex(
        *prompts,
        {"type": "thread_rolled_back", "num_turns": 2},
        {"type": "user_message", "message": "Use Postgres."},
    )
    assert said(rollout) == (
        [histories.DECISION, histories.ANSWER, "Use Postgres."],
        ["Use MongoDB."],
    )


@pytest.mark.parametrize(
    ("leaf", "standing", "taken_back"),
    [({}, "ef", "abcd"), ({"current_leaf_message_uuid": "b"}, "ab", "cdef")],
)
def test_claudes_export_gives_the_branch_that_was_kept(leaf, standing, taken_back):
    messages = [
        {"uuid": own, "parent_message_uuid": parent, "sender": "human", "text": "Some words."}
        for parent, own in ("0a", "ab", "bc", "cd", "0e", "ef")
    ]
    export = json.dumps([{"uuid": "s1", "chat_messages": messages} | leaf])
    assert keys(export) == [standing, taken_back]


@pytest.mark.parametrize(
    ("command", "words", "kept"),
    [
        ("plan", "Never reuse an invoice number.", True),
        ("team:review", "Look at <Table>\nand its tests.", True),
        ("plan", "发票按分公司编号", True),
        ("remember", "vegetarian", True),
        ("fix-issue", "412", False),
        ("commit", "--no-verify", False),
        ("model", "opus", False),
        ("plugin", "install linter", False),
        ("clear", "", False),
    ],
)
def test_words_after_a_command_are_kept_unless_they_are_a_setting(command, words, kept):
    typed = (
        f"<command-name>/{command}</command-name>\n  <command-message>{command}</command-message>\n"
        f"  <command-args>{words}</command-args>"
    )
    assert said(jsonl(claude_line("user", typed, "u")))[0] == [words] * kept


def test_a_command_that_the_host_did_not_mark_is_kept_whole_or_not_at_all():
    typed = ["/remember vegetarian", "/model opus", "/clear"]
    session = jsonl(*(claude_line("user", line, line) for line in typed))
    assert said(session)[0] == typed[:1]


def tool(name, output, *, is_error=False, **more):
    result = {"type": "tool_result", "tool_use_id": "t", "content": output, "is_error": is_error}
    return jsonl(
        claude_line("assistant", [{"type": "tool_use", "id": "t", "name": name}], "a"),
        claude_line("user", [result], "u", **more),
    )


TOLD = (
    'User has answered your questions: "Which queue?"="Redis (Recommended)", "Keep "v1"?"="No". Go.'
)
REFUSED = (
    "The user doesn't want to proceed with this tool use. The tool use was rejected. "
    "To tell you how to proceed, the user said:\nNever edit a migration."
)
ANSWERS = ["# Which queue?\n\nRedis", '# Keep "v1"?\n\nNo']
RESULT = {
    "answers": {"Which queue?": ["Redis", "SQS"]},
    "annotations": {"Which queue?": {"notes": "Only in the EU."}},
}


@pytest.mark.parametrize(
    ("session", "turns"),
    [
        (tool("AskUserQuestion", TOLD), ANSWERS),
        (tool("AskUserQuestion", [text(TOLD)]), ANSWERS),
        (
            tool("AskUserQuestion", "", toolUseResult=RESULT),
            ["# Which queue?\n\nRedis\n\nSQS\n\nOnly in the EU."],
        ),
        (tool("Edit", REFUSED, is_error=True, toolUseResult="Error"), ["Never edit a migration."]),
        (tool("Bash", TOLD, toolUseResult=RESULT), []),
        (tool("Read", REFUSED), []),
        (tool("mcp__web__get", REFUSED, is_error=True), []),
    ],
    ids=["told", "in blocks", "with notes", "refusal", "output", "file", "another server"],
)
def test_what_a_person_says_through_a_tool_is_kept_and_no_other_output(session, turns):
    assert said(session)[0] == turns


def codex_question():
    asked = [
        {"id": "q", "question": "Which queue?"},
        {"id": "k", "question": "PIN?", "isSecret": True},
    ]
    answers = {"q": {"answers": ["None of the above", "user_note: Redis"]}, "k": {"answers": ["1"]}}
    call = {"name": "request_user_input", "arguments": json.dumps({"questions": asked})}
    return histories.codex(items=True) + codex(
        {"type": "function_call", "call_id": "c"} | call,
        {
            "type": "function_call_output",
            "call_id": "c",
            "output": json.dumps({"answers": answers}),
        },
        kind="response_item",
    )


def test_codexs_questions_are_answered_too_but_for_secret_ones():
    assert said(codex_question())[0][2:] == ANSWERS[:1]


@pytest.mark.parametrize(
    "whole",
    [
        histories.claude_code(),
        histories.cursor(),
        codex_question(),
        tool("AskUserQuestion", TOLD),
        REWOUND,
    ],
    ids=["claude-code", "cursor", "codex", "question", "rewound"],
)
def test_reading_on_gives_what_reading_it_whole_does(tmp_path, whole):
    path, data, bookmark, turns = tmp_path / "s1.jsonl", whole.encode(), None, {}
    for size in [*range(len(whole.partition("\n")[0]), len(data), 97), len(data)]:
        path.write_bytes(data[:size])
        gained, bookmark = read_gained(path, json.loads(json.dumps(bookmark)))
        assert gained.problems == []
        turns |= {turn.source_id: turn for turn in gained.turns}
        for turn in gained.taken_back:
            del turns[turn.source_id]
    assert list(turns.values()) == read_transcript(whole, str(path), local=True).turns


def test_only_what_was_gained_is_read_unless_the_file_was_rewritten(tmp_path):
    path = tmp_path / "s1.jsonl"
    path.write_text(REWOUND)
    bookmark = read_gained(path, None)[1]
    assert "Postgres" not in json.dumps(bookmark)
    path.write_text(REWOUND + linked("G>h Back it up nightly.") + "{oops\n")
    gained = read_gained(path, bookmark)[0]
    assert [(turn.content, turn.project) for turn in gained.turns] == [
        ("Back it up nightly.", "shop")
    ]
    assert gained.problems[0].startswith("Line 9:")
    path.write_text(linked(">a Something else."))
    assert len(read_gained(path, bookmark)[0].turns) == 1


@pytest.mark.parametrize(
    "whole", [histories.chatgpt(), histories.claude_code()], ids=["list", "lines"]
)
def test_a_stream_may_be_cut_anywhere(whole):
    rest = (whole[at : at + 7] for at in range(400, len(whole), 7))
    streamed = read_stream(whole[:400], rest, "s1.json")
    assert (streamed.turns, streamed.problems) == (read_transcript(whole, "s1.json").turns, [])


def used(name, key, *, is_error=False, **given):
    call = {"type": "tool_use", "id": key, "name": name, "input": given}
    result = {"type": "tool_result", "tool_use_id": key, "content": "out", "is_error": is_error}
    return [claude_line("assistant", [call], f"{key}1"), claude_line("user", [result], f"{key}2")]


def test_a_reply_carries_the_files_edited_and_the_commands_that_worked(tmp_path):
    lines = [
        claude_line("user", "Add a login throttle.", "u"),
        *used("Edit", "a", file_path="/home/ada/shop/src/auth.ts", new_string="const limit = 5"),
        *used("Write", "b", file_path="/home/ada/.bashrc"),
        *used("Edit", "c", file_path="/home/ada/shop/refused.ts", is_error=True),
        *used("Bash", "d", command="npm test", is_error=True),
        *used("Bash", "e", command="cd /home/ada/shop && pnpm test 2>&1"),
        claude_line("assistant", [text("Logins are throttled now.")], "r1"),
        claude_line("assistant", [text("The limit is five a minute.")], "r2"),
    ]
    wanted = [{}, {"edited": "src/auth.ts", "ran": "pnpm test"}, {}]
    assert [turn.metadata for turn in read_transcript(jsonl(*lines), "s1.jsonl").turns] == wanted
    path, bookmark, turns = tmp_path / "s1.jsonl", None, []
    for count in range(1, len(lines) + 1):
        path.write_text(jsonl(*lines[:count]))
        gained, bookmark = read_gained(path, json.loads(json.dumps(bookmark)))
        turns += gained.turns
    assert [turn.metadata for turn in turns] == wanted


def test_a_codex_reply_carries_its_work_too():
    def event(**payload):
        return {"type": "event_msg", "payload": payload}

    change = {"type": "FileChange", "status": "completed", "changes": {"/app/a.py": {}}}
    lines = jsonl(
        {"type": "session_meta", "payload": {"id": "s1", "cwd": "/app"}},
        event(type="exec_command_end", command=["bash", "-lc", "make lint"], exit_code=2),
        event(type="exec_command_end", command=["bash", "-lc", "make test"], exit_code=0),
        event(type="item_completed", item=change),
        event(type="agent_message", message="The parser accepts tabs now."),
    )
    (turn,) = read_transcript(lines, "s1.jsonl").turns
    assert turn.metadata == {"edited": "a.py", "ran": "make test"}


@pytest.mark.parametrize(
    "command",
    [
        *("git status && ls src", "pytest | tail", "make; true", "python - <<EOF\nprint(1)\nEOF"),
        *("mysql -uroot -phunter2", "PGPASSWORD=x psql", "psql postgres://ada:pw@db/app"),
        *('deploy --as "ada"', "STRIPE=a8f5f167f44f4964e6c998dee827110c make charge"),
    ],
)
def test_a_command_is_not_kept_if_it_only_looks_may_have_failed_or_may_hold_a_secret(command):
    assert work.run(command, "/app") == []
