"""The graph, and the panel that a click on a node or an edge opens."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts.principal import Principal
from memory import ids
from memoryproject.operations.browse.graph import edge_details, neighbours, path_between
from memoryproject.operations.browse.names import find_entities
from memoryproject.pages.frame import given, moments, page

ADDED_BY_A_CLICK, LONGEST_PATH = 15, 6


@page()
def show(request: HttpRequest, caller: Principal) -> HttpResponse:
    """The hubs; or with one entity named, those round it; or with two, the path between them."""
    clocks = moments(request, caller, "valid_at")
    named = {name: _entity_id(caller, name) for name in given(request.GET, "from", "to").values()}
    ends = [entity_id for entity_id in named.values() if entity_id]
    context: dict[str, Any] = {"unknown": [name for name in named if not named[name]], **clocks}
    if len(ends) == 2:
        asked = {"from_entity_id": ends[0], "to_entity_id": ends[1], "max_depth": LONGEST_PATH}
        graph = context["path"] = path_between(caller, asked | clocks)["result"]
        context |= {"graph": graph, "start": graph["nodes"][0], "goal": graph["nodes"][-1]}
    elif ends:
        around = neighbours(caller, {"entity_id": ends[0], "depth": 2} | clocks)["result"]
        context |= {"graph": around, "start": around["nodes"][0]}
    else:
        context["graph"] = neighbours(caller, clocks)["result"]
    return render(request, "memory/graph.html", context)


@page()
def panel(request: HttpRequest, caller: Principal, target: str) -> HttpResponse:
    clocks = moments(request, caller, "valid_at")
    if ids.kind_of(target) == "triple":
        edge = edge_details(caller, {"triple_id": target} | clocks)["result"]
        return render(request, "memory/parts/edge.html", {"edge": edge})
    graph = neighbours(caller, {"entity_id": target, "limit": ADDED_BY_A_CLICK} | clocks)["result"]
    card_of = {node["entity_id"]: node for node in graph["nodes"]}
    centre = graph["nodes"][0]
    edges = [
        {**edge, "subject": card_of[edge["subject_id"]], "object": card_of[edge["object_id"]]}
        for edge in graph["edges"]
        if centre["entity_id"] in (edge["subject_id"], edge["object_id"])
    ]
    context = {"graph": graph, "centre": centre, "edges": edges, **clocks}
    return render(request, "memory/parts/node.html", context)


def _entity_id(caller: Principal, name: str) -> str | None:
    if ids.kind_of(name) == "entity":
        return name
    closest = find_entities(caller, {"name": name, "limit": 1})["result"]
    return closest[0]["entity_id"] if closest else None
