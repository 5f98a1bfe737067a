"""What waits for a person: proposals, facts that may have been replaced, and repeated lessons."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from accounts.principal import Principal
from memoryproject.operations.framework.declaration import Operation
from memoryproject.operations.framework.paging import Page, Paging
from memoryproject.operations.lifecycle.procedures import (
    dismiss_procedure,
    list_procedures,
    promote_procedure,
)
from memoryproject.operations.write.maybes import list_maybes
from memoryproject.operations.write.proposals import decide_proposal, list_proposals
from memoryproject.pages.frame import done, given, page

AT_A_TIME = 10


@page()
def show(request: HttpRequest, caller: Principal) -> HttpResponse:
    context = {
        "questions": _page_of(list_proposals, caller, request.GET.get("offset")),
        "maybes": _page_of(list_maybes, caller, request.GET.get("maybes_offset")),
    }
    return render(request, "memory/review.html", context)


@page("POST")
def decide(request: HttpRequest, caller: Principal, target: str) -> HttpResponse:
    decide_proposal(caller, {"proposal_id": target} | given(request.POST, "decision"))
    return done(request, "Settled.", reverse("memory:review"))


@page()
def lessons(request: HttpRequest, caller: Principal) -> HttpResponse:
    found = list_procedures(caller, {"recent": "older" not in request.GET})["result"]
    return render(request, "memory/lessons.html", {"procedures": found})


@page("POST")
def rule(request: HttpRequest, caller: Principal, target: str) -> HttpResponse:
    if "dismiss" in request.POST:
        dismiss_procedure(caller, {"procedure_id": target})
        return done(request, "Dismissed.", reverse("memory:lessons"))
    promote_procedure(caller, {"procedure_id": target} | given(request.POST, "lesson"))
    return done(request, "Promoted.", reverse("memory:lessons"))


def _page_of(listing: Operation[Any, Any], caller: Principal, offset: str | None) -> Page[Any]:
    paging = Paging.read({"limit": AT_A_TIME, "offset": offset}, caller.zone)
    return paging.page(
        listing(caller, {"offset": paging.offset, "limit": paging.limit + 1})["result"]
    )
