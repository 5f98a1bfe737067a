"""What changed between two moments, as a page and as a spreadsheet."""

from datetime import timedelta
from typing import Any, cast

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from accounts.principal import Principal
from memoryproject.operations.browse.diff import MAX_EXPORTED, as_csv, diff
from memoryproject.pages.frame import given, page

BY_DEFAULT = timedelta(days=7)


@page()
def show(request: HttpRequest, caller: Principal) -> HttpResponse:
    view = diff(caller, _asked(request) | given(request.GET, "offset"))["result"]
    counts = cast(dict[str, int], view["counts"])
    total = sum(counts.values())
    listed = counts.get(request.GET.get("change", ""), total)
    context = {"view": view, "total": total, "listed": listed, "most": MAX_EXPORTED}
    return render(request, "memory/changes.html", context)


@page()
def export(request: HttpRequest, caller: Principal) -> HttpResponse:
    view = diff(caller, _asked(request) | {"limit": MAX_EXPORTED})["result"]
    return HttpResponse(
        as_csv(view).encode("utf-8-sig"),  # Without the mark, Excel guesses another encoding.
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": 'attachment; filename="changes.csv"'},
    )


def _asked(request: HttpRequest) -> dict[str, Any]:
    # The form holds whole minutes, and this one is not over yet.
    now = timezone.now().replace(second=0, microsecond=0) + timedelta(minutes=1)
    usual = {"as_of_left": now - BY_DEFAULT, "as_of_right": now, "time_axis": "ingested"}
    return usual | given(request.GET, *usual, "change")
