"""The geometry of the pages' charts, in percentages, so that they fit any width."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from math import ceil

from django.utils import timezone
from django.utils.dateformat import format as formatted

from memory.entities.names import name_key
from memoryproject.operations.browse.timelines import Term

NARROWEST_BAR = 1.0
MAX_TICKS = 5
# An open end runs this far past the last date, as a share of the time shown.
OVERRUN = 0.06


@dataclass(frozen=True)
class Bar:
    term: Term
    label: str
    left: float
    width: float


@dataclass(frozen=True)
class Lane:
    title: str
    bars: list[Bar]


@dataclass(frozen=True)
class Gantt:
    lanes: list[Lane]
    ticks: list[tuple[float, str]]
    now: float


def gantt(terms: Sequence[Term], names: Sequence[str] = ()) -> Gantt:
    """A lane for each slot. `names` are those of the entity whose page it is, if any."""
    now = timezone.now()
    spans = [(_moment(term["valid_from"]), _moment(term.get("valid_to"))) for term in terms]
    dates = [now, *(moment for span in spans for moment in span if moment)]
    last = max(dates)
    first = min(*dates, last - timedelta(hours=1))

    def place(moment: datetime | None) -> float:
        share = (moment - first) / (last - first) / (1 + OVERRUN) if moment else 1
        return round(100 * share, 2)

    own = {name_key(name) for name in names}
    lanes: dict[str, list[Bar]] = defaultdict(list)
    for term, (start, end) in zip(terms, spans, strict=True):
        title, label = _captions(term, own)
        width = max(round(place(end) - place(start), 2), NARROWEST_BAR)
        lanes[title].append(Bar(term, label, place(start), width))
    # What has changed is what a timeline is for, so that comes first.
    ordered = sorted(lanes, key=lambda title: not any("valid_to" in b.term for b in lanes[title]))
    ticks = [(place(moment), label) for moment, label in _ticks(first, last)]
    return Gantt([Lane(title, lanes[title]) for title in ordered], ticks, place(now))


def _moment(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None


def _captions(term: Term, own: set[str]) -> tuple[str, str]:
    """The title of the term's lane, and its own label."""
    predicate = " · ".join([term["predicate"].replace("_", " "), *term["qualifiers"].values()])
    if name_key(term["subject"]) in own:
        return predicate, term["value"]
    if name_key(term["value"]) in own:
        return f"{term['value']} as {predicate}", term["subject"]
    return f"{term['subject']} · {predicate}", term["value"]


def _ticks(first: datetime, last: datetime) -> list[tuple[datetime, str]]:
    """The starts of years, months, days or hours: the largest unit that gives a few of them."""
    first, last = timezone.localtime(first), timezone.localtime(last)
    hour = first.replace(minute=0, second=0, microsecond=0)
    midnight, days = hour.replace(hour=0), (last - first).days
    if days > 730:
        years = range(first.year, last.year + 1)
        starts, pattern = [midnight.replace(year, 1, 1) for year in years], "Y"
    elif days > 62:
        months = range(first.year * 12 + first.month - 1, last.year * 12 + last.month)
        starts, pattern = [midnight.replace(n // 12, n % 12 + 1, 1) for n in months], "M Y"
    elif days > 1:
        starts, pattern = [midnight + timedelta(days=n) for n in range(days + 2)], "j M"
    else:
        starts, pattern = [hour + timedelta(hours=n) for n in range(49)], "H:i"
    # The last stretch is left to the label for now.
    within = [start for start in starts if first <= start <= last - (last - first) / 5]
    every = ceil(len(within) / (MAX_TICKS - 1)) or 1
    return [(start, formatted(start, pattern)) for start in within[::every]]
