"""Moves a session's new turns from the host's transcript to the spool.

The host does not wait for the reading. A capture is noted on disk as due, so that another process
takes it up if this one stops.
"""

import hashlib
import json
import os
import time
from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

from accounts.errors import Invalid, Unavailable
from extraction.transcripts import Transcript, read_gained
from extraction.transcripts.projects import checkout_of
from extraction.transcripts.turns import Turn, label
from memory.redaction import redact, redact_json
from memoryproject.client.hooks.command import as_failure
from memoryproject.client.hooks.events import Event
from memoryproject.client.hooks.sessions import Session, mark_of
from memoryproject.datafolder.spool import Spool, write_lines

# Hosts write their transcripts in the background, so the last reply may come after the hook.
LAG_SECONDS = 1.0


def begin(event: Event, spool: Spool) -> None:
    if event.exchange:
        session = Session(spool, event.session)
        with session.capturing():
            _spool_new(_transcript_of_exchange(event), event.folder, session, spool)
        return
    due = {"session": event.session, "folder": event.folder, "transcript": event.transcript}
    write_lines(spool.path / "due" / f"{time.time_ns()}-{os.getpid()}.json", [json.dumps(due)])


def read_due(spool: Spool) -> None:
    for file in _due(spool):
        with suppress(Unavailable):
            _read(file, spool)


def finish_due(spool: Spool) -> None:
    """Reads each once more when its host has had time to write, and is then done with it."""
    for file in _due(spool):
        with suppress(FileNotFoundError, Unavailable):  # Another hook has finished it, or holds it.
            time.sleep(min(max(file.stat().st_mtime + LAG_SECONDS - time.time(), 0), LAG_SECONDS))
            _read(file, spool)
            file.unlink()


def trouble_file(spool: Spool) -> Path:
    """Says why the latest capture failed, if it did. By then its host has stopped listening."""
    return spool.path / "trouble"


def _due(spool: Spool) -> list[Path]:
    return sorted(spool.path.glob("due/*.json"))


def _read(file: Path, spool: Spool) -> None:
    try:
        due = json.loads(file.read_text())
        capture(Path(due["transcript"]), due["folder"], Session(spool, due["session"]), spool)
    except FileNotFoundError:
        pass  # Another hook has finished it, or nothing was said and there is no transcript.
    except Unavailable:
        raise  # It stays due.
    except Exception as error:
        write_lines(trouble_file(spool), [redact(str(as_failure(error)))])
    else:
        trouble_file(spool).unlink(missing_ok=True)


def capture(path: Path, folder: str, session: Session, spool: Spool) -> None:
    if not path.is_file():
        return
    with session.capturing():
        transcript, bookmark = read_gained(path, session.saved("bookmark"))
        if transcript is not None:
            _spool_new(transcript, transcript.folder or folder, session, spool)
            session.save("bookmark", bookmark)
        elif path.stat().st_size:
            raise Invalid(f"transcript_path: {path} is in no format that this release knows.")


def _transcript_of_exchange(event: Event) -> Transcript:
    transcript = Transcript("gemini-cli", event.session, local=True, thread=event.session)
    for speaker, text in zip(("user", "assistant"), event.exchange, strict=True):
        now = datetime.now(UTC)
        transcript.say(speaker, text, key=f"{speaker}:{now.timestamp():.3f}", at=now)
    return transcript


def _spool_new(transcript: Transcript, folder: str, session: Session, spool: Spool) -> None:
    if not (transcript.turns or transcript.taken_back):
        return
    captured = session.noted("captured")
    said = {_fingerprint(turn): turn for turn in transcript.turns}
    rewound = {_fingerprint(turn): turn for turn in transcript.taken_back}
    rewound = {f"-{key}": turn for key, turn in rewound.items() if key in captured}
    if new := {key: turn for key, turn in (rewound | said).items() if key not in captured}:
        checkout = checkout_of(folder, local=True)
        name = label(checkout.project or checkout.name)
        lines = [_line(turn, name, taken_back=key in rewound) for key, turn in new.items()]
        # In this order, a crash in between repeats turns instead of losing them.
        spool.add(lines, asdict(checkout) | {"root": label(checkout.root)})
        session.note("shown", [mark_of(turn.source_id) for turn in new.values()])
        session.note("captured", new)


def _fingerprint(turn: Turn) -> str:
    return hashlib.sha256(f"{turn.source_id}\n{turn.content}".encode()).hexdigest()[:24]


def _line(turn: Turn, project: str, *, taken_back: bool) -> str:
    arguments = asdict(turn) | {
        "project": project,
        "t_ref": turn.t_ref and turn.t_ref.isoformat(),
        "taken_back": taken_back,
    }
    return json.dumps(redact_json({name: value for name, value in arguments.items() if value}))
