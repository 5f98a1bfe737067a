"""The page of a fact, an episode or an entity, and what a person can do from it."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from accounts.principal import Principal
from memory import ids
from memoryproject.operations.browse.inspector import inspect
from memoryproject.operations.browse.names import find_entities
from memoryproject.operations.write import correct as correcting
from memoryproject.operations.write.entities import merge_entities, unmerge_entity
from memoryproject.operations.write.invalidate import invalidate as invalidate_fact
from memoryproject.pages.frame import done, given, page


@page()
def show(request: HttpRequest, caller: Principal, target: str) -> HttpResponse:
    kind = ids.kind_of(target)
    asked = {"target_type": kind, "target_id": target} | given(request.GET, "offset")
    inspection = inspect(caller, asked)["result"]
    names = [one["name"] for one in inspection["entity"]["names"]] if kind == "entity" else []
    context = {"view": dict(inspection)[str(kind)], "target": target, "names": names}
    return render(request, f"memory/{kind}.html", context)


@page("POST")
def correct(request: HttpRequest, caller: Principal, target: str) -> HttpResponse:
    asked = {"fact_id": target} | given(request.POST, "content", "since")
    episode_id = correcting.correct(caller, asked)["result"]
    return done(request, "Corrected. The old words stay in history.", _address(episode_id))


@page("POST")
def invalidate(request: HttpRequest, caller: Principal, target: str) -> HttpResponse:
    asked = {"fact_id": target} | given(request.POST, "reason", "t_invalid")
    if start := request.POST.get("never_true"):
        asked["t_invalid"] = start
    invalidate_fact(caller, asked)
    return done(request, "Invalidated. It stays in history.", _address(target))


@page()
def namesakes(request: HttpRequest, caller: Principal, target: str) -> HttpResponse:
    asked = given(request.GET, "name")
    found = find_entities(caller, asked)["result"] if asked else []
    others = [card for card in found if card["entity_id"] != target]
    context = {"others": others, "target": target, **asked}
    return render(request, "memory/parts/namesakes.html", context)


@page("POST")
def merge(request: HttpRequest, caller: Principal, target: str) -> HttpResponse:
    merged = merge_entities(caller, {"into_id": target} | given(request.POST, "entity_id"))
    return done(request, "Merged. Split undoes it.", _address(merged["result"]["entity_id"]))


@page("POST")
def split(request: HttpRequest, caller: Principal, target: str) -> HttpResponse:
    unmerge_entity(caller, given(request.POST, "entity_id"))
    return done(request, "Split. That name is an entity of its own again.", _address(target))


def _address(target: str) -> str:
    return reverse("memory:record", args=[target])
