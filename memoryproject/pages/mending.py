"""What a person can do to a fact. Each form says when its page read the fact, as `known_at`."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from accounts.principal import Principal
from memoryproject.operations.recall.context import assemble_context
from memoryproject.operations.write import correct as correcting
from memoryproject.operations.write.invalidate import invalidate as invalidate_fact
from memoryproject.operations.write.marks import dismiss_fact, pin_fact
from memoryproject.pages.frame import address_of, done, given, given_moment, page
from memoryproject.pages.search import AS_ON_A_SCREEN

CANDIDATES = 6


@page("POST")
def correct(request: HttpRequest, caller: Principal, target: str) -> HttpResponse:
    asked = _asked(request, target, "content") | given_moment(request.POST, "since", "now")
    episode_id = correcting.correct(caller, asked)["result"]
    return done(request, "Corrected. The old words stay in history.", address_of(episode_id))


@page("POST")
def invalidate(request: HttpRequest, caller: Principal, target: str) -> HttpResponse:
    asked = {"fact_id": target, "reason": "No reason was given."} | given(request.POST, "reason")
    asked |= given_moment(request.POST, "t_invalid", "now")
    if start := request.POST.get("never_true"):
        asked["t_invalid"] = start
    invalidate_fact(caller, asked)
    return done(
        request, "Saved. It stays in history, and Still true undoes it.", address_of(target)
    )


@page("POST")
def reinstate(request: HttpRequest, caller: Principal, target: str) -> HttpResponse:
    correcting.reinstate(caller, _asked(request, target) | {"reason": "It is still true."})
    return done(request, "Marked as still true.", address_of(target))


@page()
def successors(request: HttpRequest, caller: Principal, target: str) -> HttpResponse:
    """The facts of the same project that a few words find."""
    asked, found = given(request.GET, "query", "project"), []
    if "query" in asked:
        found = assemble_context(caller, asked | AS_ON_A_SCREEN | {"budget": CANDIDATES})["result"]
    others = [
        item
        for item in found
        if item["fact_id"] != target
        and item["status"] != "past"
        and item.get("project") == asked.get("project")
    ]
    return render(request, "memory/fact/successors.html", {"others": others, **asked})


@page("POST")
def replace(request: HttpRequest, caller: Principal, target: str) -> HttpResponse:
    correcting.mark_replaced(caller, _asked(request, target, "by_fact_id"))
    return done(request, "Marked as replaced. Still true undoes it.", address_of(target))


@page("POST")
def change_end(request: HttpRequest, caller: Principal, target: str) -> HttpResponse:
    end = {} if "no_end" in request.POST else given_moment(request.POST, "t_invalid", "now")
    correcting.change_end(caller, _asked(request, target) | end)
    return done(request, "The end date is saved." if end else "It has no end.", address_of(target))


@page("POST")
def mark(request: HttpRequest, caller: Principal, target: str) -> HttpResponse:
    """Pins it to briefings or dismisses it from them; or with `undo`, neither."""
    choose = dismiss_fact if "dismiss" in request.POST else pin_fact
    outcome = choose(caller, {"fact_id": target} | given(request.POST, "undo"))["result"]
    said = {
        "pinned": "Pinned. Every briefing will have it.",
        "dismissed": "Dismissed from briefings. A search still finds it.",
    }
    return done(request, said.get(outcome, "Undone."), reverse("memory:overview"))


def _asked(request: HttpRequest, target: str, *names: str) -> dict[str, Any]:
    return {"fact_id": target} | given(request.POST, "known_at", *names)
