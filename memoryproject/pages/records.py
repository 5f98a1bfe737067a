"""The page of a fact, a message or a name, and merging two names."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts.principal import Principal
from memory import ids
from memoryproject.operations.browse.inspector import inspect
from memoryproject.operations.browse.names import find_entities
from memoryproject.operations.write.entities import merge_entities, preview_merge, unmerge_entity
from memoryproject.pages.frame import address_of, done, given, page


@page()
def show(request: HttpRequest, caller: Principal, target: str) -> HttpResponse:
    kind = ids.kind_of(target)
    asked = {"target_type": kind, "target_id": target} | given(request.GET, "offset")
    inspection = inspect(caller, asked)["result"]
    names = [one["name"] for one in inspection["entity"]["names"]] if kind == "entity" else []
    context = {"view": dict(inspection)[str(kind)], "target": target, "names": names}
    return render(request, f"memory/{kind}.html", context)


@page()
def namesakes(request: HttpRequest, caller: Principal, target: str) -> HttpResponse:
    asked = given(request.GET, "name")
    found = find_entities(caller, asked)["result"] if asked else []
    others = [card for card in found if card["entity_id"] != target]
    context = {"others": others, "target": target, **asked}
    return render(request, "memory/parts/namesakes.html", context)


@page("GET", "HEAD", "POST")
def merge(request: HttpRequest, caller: Principal, target: str) -> HttpResponse:
    asked = {"into_id": target} | given(request.GET, "entity_id")
    if request.method == "POST":
        merged = merge_entities(caller, asked)["result"]
        return done(request, "Merged. Split undoes it.", address_of(merged["entity_id"]))
    context = {"view": preview_merge(caller, asked)["result"], "target": target}
    return render(request, "memory/merge.html", context)


@page("POST")
def split(request: HttpRequest, caller: Principal, target: str) -> HttpResponse:
    unmerge_entity(caller, given(request.POST, "entity_id"))
    return done(request, "Split. That name stands alone again.", address_of(target))
