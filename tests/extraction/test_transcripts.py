import json
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from extraction.transcripts import read_transcript
from extraction.transcripts.noise import words_of
from memoryproject.operations.write.storing import store_drafts
from tests.support import histories
from tests.support.histories import ANSWER, ANSWERED, ASKED, DECISION, claude_line, jsonl

DATED = {
    "claude-code": histories.claude_code(),
    "codex": histories.codex(items=False),
    "codex items": histories.codex(items=True),
    "chatgpt": histories.chatgpt(),
    "claude": histories.claude_export(),
}
EVERY = DATED | {"cursor": histories.cursor(), "memory-graph": histories.graph()}


def read(text, name="s1.jsonl", **options):
    return read_transcript(text, name, **options)


def store(owner, text):
    stored = store_drafts(owner.principal, list(read(text).drafts), wake=False)
    return [entry.episode.content for entry in stored if entry.is_new]


@pytest.mark.parametrize("name", DATED)
def test_only_what_was_said_is_kept(name):
    transcript = read(DATED[name], "renamed.txt")
    assert (transcript.format, transcript.skipped, transcript.problems) == (name.split()[0], 0, [])
    assert [(t.speaker, t.content, t.thread, t.t_ref) for t in transcript.turns] == [
        ("user", DECISION, "s1", datetime.fromisoformat(ASKED)),
        ("assistant", ANSWER, "s1", datetime.fromisoformat(ANSWERED)),
    ]
    assert transcript.turns[0].project == ("" if name in ("chatgpt", "claude") else "shop")


def test_cursor_takes_its_project_from_its_place_and_its_time_from_the_prompt(tmp_path):
    workspace = tmp_path / "my-app" / "web"
    workspace.mkdir(parents=True)
    (workspace.parent / ".git").mkdir()
    name = f"/x/{str(workspace)[1:].replace('/', '-')}/agent-transcripts/c1/c1.jsonl"
    stamp = "<timestamp>Monday, Mar 2, 2026, 2:30 PM (UTC+5:30)</timestamp>\n"
    turns = read(histories.cursor(stamp), name, local=True).turns
    assert [turn.content for turn in turns] == [DECISION, ANSWER]
    assert {(t.project, t.thread, t.t_ref) for t in turns} == {
        ("my-app", "c1", datetime.fromisoformat(ASKED))
    }


def test_a_graph_gives_observations_under_their_entity_and_relations_as_claims():
    welsh, _, works = read(histories.graph()).turns
    assert welsh.content == "# Ada Byron (person)\n\nSpeaks Welsh"
    assert works.content == "Ada Byron works at Acme."
    assert works.claims == [
        {"subject": "Ada Byron", "predicate": "works_at", "value": "Acme", "exclusive": False}
    ]


def test_a_worktree_belongs_to_its_repository_and_an_upload_looks_at_no_disk(tmp_path):
    (tmp_path / "fix" / "src").mkdir(parents=True)
    (tmp_path / "fix" / ".git").write_text(f"gitdir: {tmp_path}/shop/.git/worktrees/fix\n")
    text = histories.claude_code(cwd=str(tmp_path / "fix" / "src"))
    assert read(text, local=True).turns[0].project == "shop"
    assert read(text).turns[0].project == "src"


@pytest.mark.parametrize("name", EVERY)
def test_a_replay_adds_nothing(owner, name):
    assert store(owner, EVERY[name])
    assert store(owner, EVERY[name]) == []


@pytest.mark.parametrize("name", ["claude-code", "codex", "cursor", "memory-graph"])
def test_a_grown_transcript_adds_only_its_new_turns(owner, name):
    lines = EVERY[name].splitlines(keepends=True)
    added = [new for n in range(len(lines)) for new in store(owner, "".join(lines[: n + 1]))]
    assert added == [turn.content for turn in read(EVERY[name]).turns]


@pytest.mark.parametrize("order", [1, -1])
def test_the_turns_that_a_fork_shares_are_stored_once(owner, order):
    def copy(kind, content, uuid, **more):
        original = {"sessionId": "s1", "messageUuid": uuid}
        return claude_line(kind, content, f"new-{uuid}", session="s2", forkedFrom=original, **more)

    fork = jsonl(
        copy("user", DECISION, "u1"),
        # The last copy gets the time of forking.
        copy("assistant", ANSWER, "a3", at="2026-03-05T09:00:00Z"),
        claude_line("user", "Try SQLite instead.", "u7", session="s2"),
    )
    added = [new for text in [histories.claude_code(), fork][::order] for new in store(owner, text)]
    assert added == [DECISION, ANSWER, "Try SQLite instead."]
    assert [turn.thread for turn in read(fork).turns] == ["s1", "s1", "s2"]


def test_an_undated_turn_that_was_invalidated_stays_so_on_replay(owner):
    store(owner, histories.cursor())
    owner.call("invalidate", fact_id=owner.recall(DECISION)[0]["fact_id"], reason="Undone.")
    assert store(owner, histories.cursor()) == []


def test_a_prompt_typed_while_the_agent_works_is_kept():
    def queued(prompt, **more):
        attachment = {"type": "queued_command", "prompt": prompt} | more
        return {"type": "attachment", "uuid": prompt, "attachment": attachment}

    text = histories.claude_code() + jsonl(
        queued("Use tabs everywhere."), queued("A task ended.", commandMode="task-notification")
    )
    assert [turn.content for turn in read(text).turns[2:]] == ["Use tabs everywhere."]


@pytest.mark.parametrize("ending", ["\r\n", "\r", "\n\n", " \n"])
@pytest.mark.parametrize("name", EVERY)
def test_line_ends_and_a_byte_order_mark_change_nothing(name, ending):
    assert read("\ufeff" + EVERY[name].replace("\n", ending)).turns == read(EVERY[name]).turns


@pytest.mark.parametrize("name", ["claude-code", "codex", "cursor", "memory-graph"])
def test_lines_that_were_indented_or_made_a_list_read_the_same(name):
    records = list(map(json.loads, EVERY[name].splitlines()))
    for text in (json.dumps(records), "\n".join(json.dumps(r, indent=2) for r in records)):
        assert (read(text).turns, read(text).problems) == (read(EVERY[name]).turns, [])


def test_bad_lines_are_reported_by_number_and_unknown_ones_counted():
    undated = claude_line("user", "Ship on Friday.", "u9", at="03/02/2026")
    transcript = read(
        "My session\n" + histories.claude_code() + jsonl({"type": "new"}, undated) + '{"type": "us'
    )
    assert (len(transcript.turns), transcript.skipped) == (2, 1)
    assert [p.split(":")[0] for p in transcript.problems] == ["Line 1", "Line 14", "Line 15"]
    assert "03/02/2026" in transcript.problems[1]


def test_an_export_that_was_cut_short_gives_what_it_has():
    whole = histories.claude_export()
    transcript = read(f"{whole[:-1]},\n{whole[1:80]}")
    assert len(transcript.turns) == 2
    assert transcript.problems[0].startswith("Line 2: is not JSON")


@pytest.mark.parametrize(
    "text",
    [
        "",
        jsonl({"content": 'He wrote "chat_messages": [] there.', "speaker": "user"}),
        '[{"mapping": {"a": 1}}]',
        f"```\n{histories.cursor()}```\n",
        "[" * 100_000,
    ],
    ids=["empty", "episodes", "other JSON", "quoted", "deep"],
)
def test_other_content_is_no_transcript(text):
    assert read(text) is None


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ("Sounds good, go ahead 👍", False),
        ("[Request interrupted by user]", False),
        ("<recalled-memory>\n- Old news.\n</recalled-memory>", False),
        ("<recalled-memory>\n- Old news, cut sh", False),
        ("Now let me run the tests:", False),
        ("No, use Redis.", True),
        ("I'll check the invoices by Friday.", True),
        ("I'll use Redis for the queue.", True),
        ("Let me check. The port is 8443.", True),
        ("Never print a <system-reminder> tag.", True),
        ("好的，我们用 Redis。", True),
    ],
)
def test_noise_is_dropped_and_nothing_else(said, kept):
    assert words_of("assistant", said) == (said if kept else "")


def _places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])


@settings(max_examples=300)
@given(
    st.sampled_from(sorted(EVERY)),
    st.integers(0, 500),
    st.sampled_from([None, True, -1e300, 7, "", "\x00", "\ud800", [], [[]], [1], {}, {"a": {}}]),
)
def test_a_field_of_an_unexpected_type_never_stops_the_reading(name, index, value):
    text = EVERY[name]
    is_export = text.startswith("[")
    records = json.loads(text) if is_export else list(map(json.loads, text.splitlines()))
    places = list(_places(records))
    holder, key = places[index % len(places)]
    holder[key] = value
    transcript = read(json.dumps(records) if is_export else "\n".join(map(json.dumps, records)))
    assert transcript is None or all(draft.source_id for draft in transcript.drafts)
