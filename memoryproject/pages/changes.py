"""What happened within a range of time, as a page and as a spreadsheet."""

from datetime import timedelta
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from accounts.principal import Principal
from memoryproject.operations.browse.changes import ChangesArguments, list_changes
from memoryproject.operations.browse.diff import COLUMNS, MAX_EXPORTED, as_csv
from memoryproject.operations.framework.replies import iso
from memoryproject.pages.frame import given, given_moment, page

BY_DEFAULT = timedelta(days=7)


@page()
def show(request: HttpRequest, caller: Principal) -> HttpResponse:
    asked = _asked(request) | given(request.GET, "offset")
    view, read = list_changes(caller, asked)["result"], ChangesArguments.read(asked, caller.zone)
    context = {
        "view": view,
        "since": iso(read.as_of_left),
        "until": iso(read.as_of_right),
        "time_axis": read.time_axis,
        "total": sum(view["counts"].values()),
        "most": MAX_EXPORTED,
    }
    return render(request, "memory/changes.html", context)


@page()
def export(request: HttpRequest, caller: Principal) -> HttpResponse:
    view = list_changes(caller, _asked(request) | {"limit": MAX_EXPORTED})["result"]
    table = as_csv(view["changes"]["entries"], (*COLUMNS, "at"))
    return HttpResponse(
        table.encode("utf-8-sig"),  # Without the mark, Excel guesses another encoding.
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": 'attachment; filename="changes.csv"'},
    )


def _asked(request: HttpRequest) -> dict[str, Any]:
    fields, today = request.GET.copy(), timezone.localdate()
    fields["as_of_left"] = fields.get("as_of_left") or str(today - BY_DEFAULT)
    fields["as_of_right"] = fields.get("as_of_right") or str(today)
    within = given_moment(fields, "as_of_left", "start")
    within |= given_moment(fields, "as_of_right", "end")
    return {"time_axis": "ingested"} | within | given(fields, "time_axis", "change")
