"""What has faded or been archived. Nothing here destroys anything."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from accounts.principal import Principal
from memoryproject.operations.lifecycle.archiving import archive_candidates, restore_archived
from memoryproject.operations.lifecycle.decay import recompute_decay
from memoryproject.operations.lifecycle.shelves import shelves
from memoryproject.pages.display.formatting import counted
from memoryproject.pages.frame import CONFIRMED, done, given, page


@page()
def show(request: HttpRequest, caller: Principal) -> HttpResponse:
    offsets = given(request.GET, "candidates_offset", "archived_offset")
    return render(request, "memory/upkeep.html", {"view": shelves(caller, offsets)["result"]})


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


def _done(request: HttpRequest, deed: str, facts: int) -> HttpResponse:
    return done(request, f"{deed} {counted(facts, 'fact')}.", reverse("memory:upkeep"))
