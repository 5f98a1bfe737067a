"""All that happened within a range of time, on either clock.

Unlike `diff`, which compares two moments, this also has what both began and ended in between.
"""

from datetime import datetime
from typing import Any, Literal, NamedTuple, Self

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Value
from django.db.models.functions import Coalesce
from pydantic import Field, model_validator
from typing_extensions import TypedDict

from accounts.principal import Principal
from memory.models import Fact, FactVersion, Reinstatement
from memoryproject.operations.browse.bounds import count_up_to, reading_in_order
from memoryproject.operations.browse.diff import MAX_EXPORTED, Axis
from memoryproject.operations.browse.lines import Line, lines_of
from memoryproject.operations.framework.arguments import Moment
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.paging import Page, Paging
from memoryproject.operations.framework.replies import Reply, iso, reply
from retrieval.graph.entities import present

Kind = Literal["added", "changed", "removed", "restored"]


class ChangesArguments(Paging):
    as_of_left: Moment = Field(description="The start of the range.")
    as_of_right: Moment = Field(description="Its end.")
    time_axis: Axis = Field(
        "valid", description="valid: by when it happened. ingested: by when it was learned."
    )
    change: Kind | None = Field(None, description="List only this kind of change.")
    limit: int = Field(50, ge=1, le=MAX_EXPORTED, description="The most changes to list.")

    @model_validator(mode="after")
    def _runs_forwards(self) -> Self:
        if self.as_of_right < self.as_of_left:
            raise ValueError("The range runs backwards: its end is before its start")
        return self


class Change(TypedDict):
    change: Kind
    at: str
    fact: Line  # as it stands now
    replaced_by: Line | None


class Changes(TypedDict):
    counts: dict[Kind, int]  # each up to `bounds.COUNTED`
    changes: Page[Change]


class _Event(NamedTuple):
    at: datetime
    fact: int
    successor: int | None
    kind: Kind


@operation(writes=False)
def list_changes(reader: Principal, arguments: ChangesArguments) -> Reply[Changes]:
    """List the facts that began, were replaced, ended or came back in a range, latest first."""
    kinds = _by_truth(reader) if arguments.time_axis == "valid" else _by_knowledge(reader)
    in_range = Q(at__range=(arguments.as_of_left, arguments.as_of_right))
    within = {kind: rows.filter(in_range).order_by("-at", "-pk") for kind, rows in kinds.items()}
    columns = "at", "own", "successor"
    with reading_in_order(reader):
        counts = {kind: count_up_to(events) for kind, events in within.items()}
        latest = [
            _Event(at, fact, successor, kind)
            for kind, events in within.items()
            if arguments.change in (None, kind)
            for at, fact, successor in events.values_list(*columns)[: arguments.window.stop]
        ]
        # The sort is stable, so each kind keeps its own order from page to page.
        latest.sort(key=lambda event: (event.at, event.kind != "added"), reverse=True)
        listed = latest[arguments.window]
        named = {pk for event in listed for pk in (event.fact, event.successor) if pk}
        lines = lines_of(present(reader), named)
    entries = [
        Change(
            change=e.kind, at=iso(e.at), fact=lines[e.fact], replaced_by=lines.get(e.successor or 0)
        )
        for e in listed
        if e.fact in lines
    ]
    return reply(Changes(counts=counts, changes=arguments.page(entries)))


def _by_truth(reader: Principal) -> dict[Kind, QuerySet[Any]]:
    """As believed now. What was never true never happened."""
    held = _versions(reader).filter(known_to=None).exclude(valid_to__lte=F("valid_from"))
    ended = held.filter(valid_to__isnull=False).annotate(at=F("valid_to"))
    begun = held.annotate(at=F("valid_from"), successor=Value(0))
    return {"added": begun, **_endings(ended)}


def _by_knowledge(reader: Principal) -> dict[Kind, QuerySet[Any]]:
    learned = {"at": F("known_from"), "successor": Value(0)}
    # A version may differ from the last in something else, such as being archived.
    known_already = FactVersion.objects.alias(later=Coalesce("superseded_by", 0)).filter(
        fact=OuterRef("fact"),
        known_to=OuterRef("known_from"),
        valid_to=OuterRef("valid_to"),
        later=Coalesce(OuterRef("superseded_by"), 0),
    )
    # A fact that only has a date on which it will run out has not ended.
    is_news = Q(superseded_by__isnull=False) | Q(valid_to__lte=F("known_from"))
    is_news |= Q(valid_to__lte=F("valid_from"))
    ended = _versions(reader).filter(is_news, ~Exists(known_already), valid_to__isnull=False)
    facts = Fact.objects.filter(reader.readable("episode__source"))
    undone = Reinstatement.objects.filter(reader.readable("fact__episode__source"))
    return {
        "added": facts.annotate(own=F("pk"), **learned),
        **_endings(ended.annotate(at=F("known_from"))),
        "restored": undone.annotate(own=F("fact"), **learned),
    }


def _versions(reader: Principal) -> QuerySet[Any]:
    readable = FactVersion.objects.filter(reader.readable("fact__episode__source"))
    return readable.annotate(own=F("fact"))


def _endings(ended: QuerySet[Any]) -> dict[Kind, QuerySet[Any]]:
    ended = ended.annotate(successor=F("superseded_by"))
    return {
        "changed": ended.filter(superseded_by__isnull=False),
        "removed": ended.filter(superseded_by=None),
    }
