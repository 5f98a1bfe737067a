"""Checks that what hooks captured has arrived."""

from contextlib import suppress

from memoryproject.client.doctor.findings import FIX, Finding
from memoryproject.client.hooks import capture
from memoryproject.client.hooks.clients import chosen_memory
from memoryproject.datafolder.spool import Spool, lines_of


def check(tenant: str, *, fix: bool) -> Finding:
    memory = chosen_memory(tenant)
    spool = Spool.of(memory)
    if fix:
        capture.finish_due(spool)
    if fix and (spool.waiting() or spool.refused()):
        spool.try_refused_again()
        spool.deliver(memory)
        memory.finish()
    if refused := spool.refused():
        why = " ".join(lines_of(refused[-1].with_suffix(".why")))
        mend = f"Mend the cause and run {FIX}, or delete them from {refused[-1].parent}."
        return Finding("failed", f"Captured turns that were refused: {len(refused)}. {why}", mend)
    if (trouble := capture.trouble_file(spool)).exists():
        mend = "If the host has been updated, update Memory MCP; then import its transcripts."
        return Finding("warning", f"The latest capture failed: {trouble.read_text().strip()}", mend)
    if waiting := _waiting_turns(spool):
        mend = f"The next hook delivers them, and {FIX} does so now."
        return Finding("warning", f"Captured turns that are waiting: {waiting}.", mend)
    for other in map(Spool, sorted(spool.path.parent.glob("*"))):
        if left := _waiting_turns(other) + len(other.refused()):
            detail = f"Turns in {other.path}, captured for another server, key or tenant: {left}."
            mend = f"If they belong here, move its folders waiting and refused into {spool.path}."
            return Finding("warning", detail, mend)
    return Finding("ok", "No captured turn is waiting.")


def _waiting_turns(spool: Spool) -> int:
    turns = 0
    for file in spool.waiting():
        with suppress(FileNotFoundError):  # A hook has just delivered it.
            turns += len(lines_of(file))
    return turns
