"""What is done for each hook. The host is answered first, and turns are delivered afterwards."""

import json
import socket
import threading
import time
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from accounts.errors import Failure
from extraction.transcripts.projects import checkout_of, repository_of
from extraction.transcripts.turns import label
from memoryproject.client.hooks import capture, recall
from memoryproject.client.hooks.events import Event, Occasion
from memoryproject.client.hooks.sessions import Session
from memoryproject.datafolder.spool import Memory, Spool


class Host:
    """The waiting hook, which can be answered once."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection: socket.socket | None = connection

    def answer(self, output: dict[str, Any] | None = None, error: Failure | None = None) -> bool:
        """Whether it was still waiting."""
        connection, self._connection = self._connection, None
        if connection is not None:
            report = {"output": output, "error": error and error.reply()}
            with suppress(OSError), connection:
                connection.sendall(json.dumps(report).encode())
                return True
        return False


def answer(host: Host, event: Event, memory: Memory, timeout: float) -> None:
    spool = Spool.of(memory)
    session = Session(spool, event.session)
    if event.occasion is Occasion.START:
        _start(host, event, memory, spool, session, patience=timeout / 2)
    elif event.occasion is Occasion.PROMPT:
        inject(host, event, memory, session, notice="")
    else:
        capture.begin(event, spool)
        host.answer()
        _catch_up(memory, spool)
    capture.finish_due(spool)
    spool.deliver(memory)


def _catch_up(memory: Memory, spool: Spool) -> None:
    with suppress(Failure):
        capture.read_due(spool)
        spool.deliver(memory)


def _start(
    host: Host, event: Event, memory: Memory, spool: Spool, session: Session, *, patience: float
) -> None:
    """What the last session left may still be on its way, and is what this one most needs."""
    deadline = time.monotonic() + patience
    session.save("unbriefed", True)
    courier = threading.Thread(target=_catch_up, args=[memory, spool], daemon=True)
    courier.start()
    courier.join(patience)
    refused = len(spool.refused())
    notice = f"Captured turns that memory refused: {refused}. {recall.ADVICE}" if refused else ""
    inject(host, event, memory, session, notice=notice, deadline=deadline)
    session.sweep_others()
    courier.join()
    if root := repository_of(Path(event.folder)):
        with suppress(Failure):
            located = {"project": _project(event, memory, session), "repo_root": str(root)}
            memory.call("locate_project", located)


def inject(
    host: Host, event: Event, memory: Memory, session: Session, *, notice: str, deadline: float = 0
) -> None:
    if event.lost_context:
        session.lose_context()
    elif event.occasion is Occasion.START:
        session.save("project", None)
    try:
        project = _project(event, memory, session)
        items = recall.items_for(event, project, memory, session.noted("shown"), deadline)
        if is_late := event.occasion is Occasion.PROMPT and session.saved("unbriefed"):
            # The start went on without its briefing, as it does while a new store is being made.
            shown = {*session.noted("shown"), *_fact_ids(items)}
            items += recall.items_for(
                replace(event, occasion=Occasion.START), project, memory, shown
            )
    except Failure as failure:
        # Said once, at the start: a broken setup should be neither silent nor nagging.
        is_news = event.occasion is Occasion.START and not failure.retryable
        host.answer(event.output("", f"{failure} {recall.ADVICE}" if is_news else notice), failure)
        return
    if host.answer(event.output(recall.block(items), notice)):
        session.note("shown", _fact_ids(items))
        if is_late or event.occasion is Occasion.START:
            session.save("unbriefed", False)


def _fact_ids(items: list[recall.Item]) -> list[str]:
    return [fact_id for item in items for fact_id in item["fact_ids"]]


def _project(event: Event, memory: Memory, session: Session) -> str:
    """That of the folder where the session began, wherever the agent wanders afterwards."""
    if not (project := event.session and session.saved("project")):
        checkout = checkout_of(event.folder, local=True)
        arguments = asdict(checkout) | {"root": label(checkout.root)}
        project = memory.call("find_project", arguments)["result"]
        session.save("project", project)
    return str(project)
