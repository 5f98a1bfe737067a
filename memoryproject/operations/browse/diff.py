"""What differs between two moments, on either clock."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from accounts.principal import Principal
from accounts.scope import tenant_scope
from memoryproject.operations.browse.lines import Line, believed, in_view, lines_of
from memoryproject.operations.framework.arguments import Moment
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.paging import Page, Paging
from memoryproject.operations.framework.replies import Reply, iso, reply
from retrieval.filters import Filters
from retrieval.graph.entities import present, rows

MAX_EXPORTED = 10_000
COLUMNS = (
    *("change", "fact_id", "content", "status", "t_valid", "t_invalid", "t_ingested"),
    *("source_id", "speaker", "project", "replaced_by"),
)

Axis = Literal["valid", "ingested"]
Kind = Literal["added", "removed", "changed"]


class DiffArguments(Paging):
    as_of_left: Moment = Field(description="The moment to compare from.")
    as_of_right: Moment = Field(description="The moment to compare with.")
    time_axis: Axis = Field(
        "valid", description="valid: what was true at each. ingested: what was known at each."
    )
    change: Kind | None = Field(None, description="List only this kind of change.")
    limit: int = Field(50, ge=1, le=MAX_EXPORTED, description="The most changes to list.")


class Difference(TypedDict):
    change: Kind
    fact: Line  # as on the right, if it is known there
    before: NotRequired[Line]  # as on the left, if the belief differs
    replaced_by: NotRequired[Line]


class Counts(TypedDict):
    added: int
    removed: int
    changed: int


class Diff(TypedDict):
    as_of_left: str
    as_of_right: str
    time_axis: Axis
    counts: Counts
    changes: Page[Difference]


@operation(writes=False)
def diff(reader: Principal, arguments: DiffArguments) -> Reply[Diff]:
    """List the facts that were added, removed or changed between two moments, latest first."""
    moments = arguments.as_of_left, arguments.as_of_right
    with tenant_scope(reader.tenant_id):
        now = present(reader)
        if arguments.time_axis == "valid":
            left = right = replace(now, valid_at=arguments.as_of_right)
            query = _by_truth(now)
        else:
            left, right = (replace(now, known_at=min(at, now.known_at)) for at in moments)
            query, moments = _by_knowledge(now), (left.known_at, right.known_at)
        ((totals, listed),) = rows(
            now,
            f"""
            WITH differing (fact_id, change, moment, successor) AS MATERIALIZED ({query})
            SELECT (SELECT json_object_agg(change, count)
                    FROM (SELECT change, count(*) FROM differing GROUP BY change) counted),
                   ARRAY(SELECT json_build_array(fact_id, change, successor) FROM (
                       SELECT * FROM differing WHERE change = coalesce(%(change)s, change)
                       ORDER BY moment DESC, fact_id DESC OFFSET %(offset)s LIMIT %(limit)s + 1
                   ) page)
            """,
            left=moments[0],
            right=moments[1],
            **arguments.model_dump(include={"change", "offset", "limit"}),
        )
        differences = _differences(left, right, listed)
    count = Counter(totals)
    view: Diff = {
        "as_of_left": iso(arguments.as_of_left),
        "as_of_right": iso(arguments.as_of_right),
        "time_axis": arguments.time_axis,
        "counts": {
            "added": count["added"],
            "removed": count["removed"],
            "changed": count["changed"],
        },
        "changes": arguments.page(differences),
    }
    return reply(view)


def as_csv(entries: Iterable[Mapping[str, Any]], columns: Sequence[str] = COLUMNS) -> str:
    table = io.StringIO()
    writer = csv.writer(table, quoting=csv.QUOTE_ALL)
    writer.writerow(columns)
    for entry in entries:
        successor = entry["replaced_by"]["content"] if entry.get("replaced_by") else ""
        cells = {**entry, **entry["fact"], "replaced_by": successor}
        writer.writerow([_inert(str(cells.get(column, ""))) for column in columns])
    return table.getvalue()


def _inert(text: str) -> str:
    """A spreadsheet runs a cell that begins like a formula, unless an apostrophe comes first."""
    is_formula = text.lstrip().startswith(tuple("=+-@＝＋－＠")) or text.startswith(tuple("\t\r\n"))
    return f"'{text}" if is_formula else text


def _by_truth(filters: Filters) -> str:
    """Facts that are true at one of the moments only. One that gave way to another has changed."""
    left, right = (
        f"(valid_from <= %({side})s AND coalesce(valid_to > %({side})s, true))"
        for side in ("left", "right")
    )
    has_ended = "valid_to <= %(right)s"
    return f"""
        SELECT fact_id,
               CASE WHEN {right} THEN 'added'
                    WHEN {has_ended} AND superseded_by_id IS NOT NULL THEN 'changed'
                    ELSE 'removed' END,
               CASE WHEN {has_ended} THEN valid_to ELSE valid_from END,
               CASE WHEN {has_ended} THEN superseded_by_id END
        FROM memory_factversion version
        WHERE {believed("version")} AND {left} <> {right} AND {in_view(filters, "version")}
    """


def _by_knowledge(filters: Filters) -> str:
    """Facts with another version at each moment. One that was invalidated has been removed."""
    left, right = believed("version", "left"), believed("version", "right")
    return f"""
        SELECT fact_id,
               CASE WHEN NOT bool_or({left}) THEN 'added'
                    WHEN NOT bool_or({right}) THEN 'removed'
                    WHEN bool_and({right} = (retracted_at IS NOT NULL)) THEN 'removed'
                    ELSE 'changed' END,
               max(known_from), max(superseded_by_id) FILTER (WHERE {right})
        FROM memory_factversion version
        WHERE {left} <> {right} AND {in_view(filters, "version")} GROUP BY fact_id
    """


def _differences(
    left: Filters, right: Filters, listed: list[tuple[int, Kind, int | None]]
) -> list[Difference]:
    after = lines_of(right, {pk for own, _, successor in listed for pk in (own, successor) if pk})
    before = {} if left is right else lines_of(left, [pk for pk, _, _ in listed])
    differences = []
    for pk, change, successor in listed:
        if line := after.get(pk) or before.get(pk):
            difference: Difference = {"change": change, "fact": line}
            if pk in before and pk in after:
                difference["before"] = before[pk]
            if successor and successor in after:
                difference["replaced_by"] = after[successor]
            differences.append(difference)
    return differences
