"""What a memory knows now, as its briefing has it, and whether it has read all that it holds."""

from typing import NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from accounts.principal import Principal
from accounts.scope import tenant_scope
from memoryproject.operations.browse.lines import Line, lines_of
from memoryproject.operations.framework.arguments import Arguments, Label
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import Reply, iso, reply
from memoryproject.operations.recall.briefing import briefing
from memoryproject.operations.recall.tenant_state import state_of
from retrieval.briefing.neighbours import needs_context, said_before
from retrieval.briefing.points import Point
from retrieval.graph.entities import present

POINTS = 40


class OverviewArguments(Arguments):
    project: Label | None = Field(None, description="This project, and what holds everywhere.")


class Known(TypedDict):
    fact: Line
    context: str  # the sentence before it, if it needs that
    is_pinned: bool
    maybe_superseded_by: str | None
    due: NotRequired[str]


class Change(TypedDict):
    before: Line
    after: Line
    context: str  # the sentence before `after`, if it needs that


class Overview(TypedDict):
    known_at: str
    sections: dict[str, list[Known]]  # in reading order
    changes: list[Change]
    dismissed: list[Line]


class Processing(TypedDict):
    """Counts of episodes."""

    pending: int
    failed: int


@operation(writes=False)
def overview(reader: Principal, arguments: OverviewArguments) -> Reply[Overview]:
    """Show the profile, rules, decisions and open tasks that hold now, and what changed lately."""
    with tenant_scope(reader.tenant_id):
        brief = briefing(reader, arguments.project, budget=POINTS)
        pairs = [(change.before.pk, change.after.pk) for change in brief.changes]
        shown = [point.hit.best for point in brief.points] + list(brief.dismissed)
        filters = present(reader)
        lines = lines_of(filters, {fact.pk for fact in shown}.union(*pairs))
        unclear = [change.after.pk for change in brief.changes if needs_context(change.after.text)]
        context = {pk: fact.text for pk, fact in said_before(filters, unclear).items()}
    view: Overview = {
        "known_at": iso(filters.known_at),
        "sections": {
            name: [_known(p, lines[p.hit.best.pk]) for p in points if p.hit.best.pk in lines]
            for name, points in brief.sections.items()
        },
        "changes": [
            Change(before=lines[before], after=lines[after], context=context.get(after, ""))
            for before, after in pairs
            if {before, after} <= lines.keys()  # Else one was erased just now.
        ],
        "dismissed": [lines[fact.pk] for fact in brief.dismissed if fact.pk in lines],
    }
    return reply(view)


@operation(writes=False)
def progress(reader: Principal, arguments: Arguments) -> Reply[Processing]:
    """Count the episodes that are still being processed, and those that could not be."""
    with tenant_scope(reader.tenant_id):
        state = state_of(reader)
    return reply(Processing(pending=state.pending, failed=state.failed))


def _known(point: Point, line: Line) -> Known:
    hit = point.hit
    before = [*(hit.exchange.excerpt if hit.exchange else ()), *hit.excerpt]
    known = Known(
        fact=line,
        context=" ".join(fact.text for fact in before if fact.pk < hit.best.pk),
        is_pinned=point.is_pinned,
        maybe_superseded_by=hit.best.maybe_superseded_by,
    )
    if point.due:
        known["due"] = iso(point.due)
    return known
