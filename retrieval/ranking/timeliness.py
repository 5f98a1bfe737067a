"""Whether a fact can speak of the time that a question names."""

from datetime import timedelta

from memory.dates import Lean, Period, find_periods
from memory.kinds import LASTING, Kind
from retrieval.facts import FactView

# People tell of an event in the days after it.
TOLD_WITHIN = timedelta(days=7)
LOOSELY = timedelta(days=1)  # A day's edge depends on the time zone.


def speaks_of(fact: FactView, period: Period, *, of_an_event: bool = False) -> bool:
    """January's failure says nothing of August. A home that one had by then does."""
    leans: list[Lean] = ["future"] if fact.kind == Kind.PLAN else ["past", "future"]
    said_at = fact.t_ref.astimezone(period.start.tzinfo)
    text = f"{fact.heading} {fact.text}"
    named = [own for lean in leans for own in find_periods(text, said_at, lean)]
    if any(own.start < period.end and period.start < own.end for own in named):
        return True
    # A report such as "it went out to 400 readers" may pass for a state, and is of one day.
    lasting = {Kind.PROFILE} if of_an_event else LASTING - {Kind.PLAN}
    if fact.kind in lasting and fact.valid_from < period.end:
        return fact.valid_to is None or period.start < fact.valid_to
    return period.start <= fact.t_ref < period.end + (LOOSELY if named else TOLD_WITHIN)
