"""Moves a session's new turns from the host's transcript to the spool."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path

from accounts.errors import Invalid
from extraction.transcripts import read_transcript
from extraction.transcripts.projects import project_of
from extraction.transcripts.turns import Turn, label
from memory.redaction import redact_json
from memoryproject.client.hooks.events import Event
from memoryproject.client.hooks.sessions import Session, mark_of
from memoryproject.datafolder.spool import Spool


def capture(event: Event, session: Session, spool: Spool) -> None:
    turns = {_fingerprint(turn): turn for turn in _turns(event)}
    project = label(project_of(event.folder, local=True))
    with session.capturing():
        captured = session.noted("captured")
        if new := [key for key in turns if key not in captured]:
            # In this order, a crash in between repeats turns instead of losing them.
            spool.add([_line(turns[key], project) for key in new])
            session.note("shown", [mark_of(turns[key].source_id) for key in new])
            session.note("captured", new)


def _turns(event: Event) -> list[Turn]:
    path = Path(event.transcript).expanduser()
    if not path.is_file():  # A session in which nothing was said has none.
        return []
    text = path.read_text("utf-8", "replace")
    transcript = read_transcript(text, str(path), local=True)
    if transcript is None and text.strip():
        raise Invalid(f"transcript_path: {path} is in no format that this release knows.")
    return transcript.turns if transcript else []


def _fingerprint(turn: Turn) -> str:
    return hashlib.sha256(f"{turn.source_id}\n{turn.content}".encode()).hexdigest()[:24]


def _line(turn: Turn, project: str) -> str:
    arguments = asdict(turn) | {
        "project": turn.project or project,
        "t_ref": turn.t_ref and turn.t_ref.isoformat(),
    }
    return json.dumps(redact_json({name: value for name, value in arguments.items() if value}))
