"""The process behind a hook. Replies to the host, then uploads the spool in the background."""

import json
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from accounts.errors import Failure, Internal
from extraction.transcripts.projects import repository_of
from extraction.transcripts.turns import label
from memoryproject.client.hooks import capture, recall
from memoryproject.client.hooks.clients import chosen_memory
from memoryproject.client.hooks.command import read_flags
from memoryproject.client.hooks.events import Event, Occasion, read_event
from memoryproject.client.hooks.sessions import Session
from memoryproject.datafolder.spool import Memory, Spool

LIFETIME_SECONDS = 1800  # Enough for a first download. After that, a later hook takes over.
LAG_SECONDS = 1.0


class Host:
    """The waiting hook, which can be answered once."""

    def __init__(self, pipe: int) -> None:
        os.set_inheritable(pipe, False)
        self._pipe: int | None = pipe

    def answer(self, output: dict[str, Any] | None = None, error: Failure | None = None) -> bool:
        """Whether it was still waiting."""
        pipe, self._pipe = self._pipe, None
        if pipe is not None:
            with suppress(BrokenPipeError), os.fdopen(pipe, "w") as file:
                json.dump({"output": output, "error": error and error.reply()}, file)
                file.flush()
                return True
        return False


def run(host: Host, arguments: list[str]) -> None:
    flags = read_flags(arguments)
    signal.alarm(int(flags.timeout) + 1)  # For a host that never closes its end.
    event = read_event(sys.stdin.buffer.read())
    signal.alarm(LIFETIME_SECONDS)
    if event is None:
        return
    memory = chosen_memory(flags.tenant)
    spool = Spool.of(memory)
    session = Session(spool.path / "sessions", event.session)
    if event.occasion is Occasion.START:
        _start(host, event, memory, spool, session, patience=flags.timeout / 2)
    elif event.occasion is Occasion.PROMPT:
        _inject(host, event, memory, session, notice="")
    else:
        capture.capture(event, session, spool)
        host.answer()
        with suppress(Failure):
            spool.deliver(memory)
        # Hosts write their transcripts in the background, so the last reply may come after us.
        time.sleep(LAG_SECONDS)
        capture.capture(event, session, spool)
    if spool.waiting():
        spool.deliver(memory)


def _start(
    host: Host, event: Event, memory: Memory, spool: Spool, session: Session, *, patience: float
) -> None:
    """What the last session left may still be on its way, and is what this one most needs."""

    def catch_up() -> None:
        with suppress(Failure):
            spool.deliver(memory)

    courier = threading.Thread(target=catch_up)
    courier.start()
    courier.join(patience)
    refused = len(spool.refused())
    notice = f"Captured turns that memory refused: {refused}. {recall.ADVICE}" if refused else ""
    _inject(host, event, memory, session, notice=notice)
    session.sweep_others()
    courier.join()
    if root := repository_of(Path(event.folder)):
        with suppress(Failure):
            memory.call("locate_project", {"project": label(root.name), "repo_root": str(root)})


def _inject(host: Host, event: Event, memory: Memory, session: Session, *, notice: str) -> None:
    if event.lost_context:
        session.lose_context()
    try:
        items = recall.items_for(event, memory, session.noted("shown"))
    except Failure as failure:
        # Said once, at the start: a broken setup should be neither silent nor nagging.
        is_news = event.occasion is Occasion.START and not failure.retryable
        host.answer(event.output("", f"{failure} {recall.ADVICE}" if is_news else notice), failure)
        return
    if host.answer(event.output(recall.block(items), notice)):
        session.note("shown", [fact_id for item in items for fact_id in item["fact_ids"]])


@contextmanager
def _answering(pipe: int) -> Iterator[Host]:
    host = Host(pipe)
    try:
        yield host
    except Failure as failure:
        host.answer(error=failure)
    except OSError as error:
        host.answer(error=Internal(f"{error}.", guidance="Check MEMORY_DATA_DIR and the disk."))
    except Exception as error:
        host.answer(error=Internal(f"Unexpected {type(error).__name__}.", guidance=recall.ADVICE))
    host.answer()


if __name__ == "__main__":
    with _answering(int(sys.argv[1])) as waiting:
        run(waiting, sys.argv[2:])
