"""The facts that may have been replaced, as far as that is worth a person's time."""

from datetime import datetime
from functools import lru_cache

from django.db.models import F, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone
from pydantic import Field
from typing_extensions import TypedDict

from accounts.principal import Principal
from accounts.scope import tenant_scope
from memory.claims.proposals import open_proposals
from memory.clock import last_stamp
from memory.models import FactVersion
from memoryproject.operations.browse.lines import Line, lines_of
from memoryproject.operations.framework.arguments import Arguments, Label
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.paging import Offset
from memoryproject.operations.framework.replies import Envelope
from retrieval.graph.entities import present
from retrieval.models import Heat


class MaybesArguments(Arguments):
    project: Label | None = Field(None, description="Only this project's.")
    limit: int = Field(50, ge=1, le=500, description="The most to list.")
    offset: Offset = Field(0, description="How many to skip.")


class Maybe(TypedDict):
    fact: Line
    later: Line
    uses: int


class Maybes(Envelope):
    result: list[Maybe]
    total: int


@operation(writes=False)
def list_maybes(reader: Principal, arguments: MaybesArguments) -> Maybes:
    """List the recalled facts that a later one may have replaced, most used first.

    Settle one with `mark_replaced` or `reinstate`, or leave it: a recall returns both.
    """
    with tenant_scope(reader.tenant_id):
        maybes = _recalled_maybes(reader)
        if arguments.project:
            maybes = maybes.filter(fact__episode__source__project=arguments.project)
        ordered = maybes.annotate(uses=F("heat_points")).order_by("-uses", "fact")
        found = list(ordered.values_list("fact", "maybe_superseded_by", "uses"))
        proposed = open_proposals(reader).filter(fact__in=[fact for fact, _, _ in found])
        asked = set(proposed.values_list("fact", "candidate__fact"))
        unasked = [row for row in found if row[:2] not in asked]
        listed = unasked[arguments.offset :][: arguments.limit]
        lines = lines_of(present(reader), [pk for row in listed for pk in row[:2]])
        entries: list[Maybe] = [
            {"fact": lines[fact], "later": lines[later], "uses": uses}
            for fact, later, uses in listed
            if {fact, later} <= lines.keys()  # Else one was erased just now.
        ]
        return {"status": "success", "result": entries, "total": len(unasked)}


def count_waiting(reader: Principal, most: int) -> int:
    """How many proposals and maybes there are to review, up to `most`. Every page asks."""
    with tenant_scope(reader.tenant_id):
        proposed = _proposed(reader, last_stamp(reader), most)
        maybes = _recalled_maybes(reader).values_list("fact", "maybe_superseded_by")[:most]
        return min(len(proposed) + len(set(maybes).difference(proposed)), most)


@lru_cache(maxsize=256)
def _proposed(reader: Principal, stamp: datetime, most: int) -> list[tuple[int, int | None]]:
    """The query is slow to plan, and its answer changes only with a write, and so the stamp."""
    return list(open_proposals(reader).values_list("fact", "candidate__fact")[:most])


def _recalled_maybes(reader: Principal) -> QuerySet[FactVersion]:
    # As a value it is one probe for each. As a join, it may read the heat of every fact.
    heat = Heat.objects.filter(tenant_id=reader.tenant_id, fact=OuterRef("fact")).values("points")
    return FactVersion.objects.alias(heat_points=Subquery(heat)).filter(
        reader.readable("fact__episode__source"),
        Q(valid_to=None) | Q(valid_to__gt=timezone.now()),
        heat_points__isnull=False,
        maybe_superseded_by__isnull=False,
        known_to=None,
        archived=False,
    )
