"""What the clients send: made-up notes about an office, and questions about them."""

from random import Random

from benchmarks.harness.server import tool_call

PEOPLE = ["Dana", "Omar", "Ingrid", "Mateo", "Priya", "Chen", "Zofia", "Kwame", "Aiko", "Lars"]
DEEDS = ["reviewed", "postponed", "approved", "rewrote", "tested", "cancelled", "priced", "shipped"]
AREAS = ["billing", "search", "payroll", "warehouse", "mobile", "security", "travel", "support"]
THINGS = ["report", "contract", "dashboard", "migration", "budget", "survey", "release", "audit"]
PLACES = ["Lisbon", "Oslo", "Nairobi", "Osaka", "Quito", "Leeds", "Tartu", "Perth"]
WRITES_IN_A_MIX = 0.2


def note(chance: Random) -> str:
    person, deed, area, thing, place = map(chance.choice, (PEOPLE, DEEDS, AREAS, THINGS, PLACES))
    return f"{person} {deed} the {area} {thing} in {place} for order {chance.randrange(10**9)}."


def write(chance: Random) -> bytes:
    return tool_call("ingest", content=note(chance))


def recall(chance: Random) -> bytes:
    deed, area, thing, place = map(chance.choice, (DEEDS, AREAS, THINGS, PLACES))
    return tool_call("assemble_context", query=f"Who {deed} the {area} {thing} in {place}?")


def mix(chance: Random) -> bytes:
    return write(chance) if chance.random() < WRITES_IN_A_MIX else recall(chance)
