"""What has faded or been archived. Nothing here destroys anything."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from accounts.principal import Principal
from memoryproject.operations.framework.paging import Page
from memoryproject.operations.lifecycle.archiving import archive_candidates, restore_archived
from memoryproject.operations.lifecycle.dashboard import (
    DashboardArguments,
    Listed,
    lifecycle_dashboard,
)
from memoryproject.operations.lifecycle.decay import recompute_decay
from memoryproject.pages.formatting import counted
from memoryproject.pages.frame import done, given, page

CONFIRMED = {"confirmed": True}


@page()
def show(request: HttpRequest, caller: Principal) -> HttpResponse:
    offsets = given(request.GET, "candidates_offset", "archived_offset")
    asked = DashboardArguments.read(offsets, caller.zone)
    view = lifecycle_dashboard(caller, offsets)["result"]
    context = {
        "view": view,
        "cold": _page(
            view["candidates"], asked.candidates_offset, asked.limit, view["more_candidates"]
        ),
        "archived": _page(
            view["archived"], asked.archived_offset, asked.limit, view["more_archived"]
        ),
    }
    return render(request, "memory/upkeep.html", context)


@page("POST")
def archive(request: HttpRequest, caller: Principal) -> HttpResponse:
    """Those named, or else everything that is cold."""
    asked = {"target_ids": request.POST.getlist("target_ids")} | CONFIRMED
    return _done(request, "Archived", archive_candidates(caller, asked)["result"]["facts"])


@page("POST")
def restore(request: HttpRequest, caller: Principal) -> HttpResponse:
    asked = {"target_ids": request.POST.getlist("target_ids")} | CONFIRMED
    return _done(request, "Restored", restore_archived(caller, asked)["result"]["facts"])


@page("POST")
def decay(request: HttpRequest, caller: Principal) -> HttpResponse:
    moved = recompute_decay(caller, CONFIRMED)["result"]
    return _done(request, "Changed the confidence of", moved["lowered"] + moved["raised"])


def _page(episodes: list[Listed], offset: int, limit: int, has_more: bool) -> Page[Listed]:
    shelf: Page[Listed] = {"entries": episodes, "offset": offset, "limit": limit}
    if has_more:
        shelf["next_offset"] = offset + limit
    return shelf


def _done(request: HttpRequest, deed: str, facts: int) -> HttpResponse:
    return done(request, f"{deed} {counted(facts, 'fact')}.", reverse("memory:upkeep"))
