"""Searching, at any time on either clock."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts.principal import Principal
from memoryproject.operations.browse.names import find_entities
from memoryproject.operations.library.listing import list_projects, list_threads
from memoryproject.operations.recall.context import assemble_context
from memoryproject.pages.frame import given, moments, page

RESULTS, MAX_RESULTS = 10, 50
NAME_LENGTHS = range(2, 60)
# A person's screen has no token budget; the number of results is the bound.
AS_ON_A_SCREEN = {"max_tokens": 10**6, "compact": False, "view_mode": "ranked"}


@page()
def search(request: HttpRequest, caller: Principal) -> HttpResponse:
    clocks = moments(request, caller, "valid_at", "known_at")
    query = request.GET.get("query", "").replace("\0", "").strip()
    projects = list_projects(caller, {})["result"]
    context: dict[str, Any] = {"query": query, "projects": projects, **clocks}
    if query:
        budget = MAX_RESULTS if "more" in request.GET else RESULTS
        asked = given(request.GET, "query", "project") | clocks | {"budget": budget}
        found = assemble_context(caller, asked | AS_ON_A_SCREEN)
        context |= {"found": found, "has_more": len(found["result"]) == budget < MAX_RESULTS}
    else:
        asked = given(request.GET, "project") | {"limit": RESULTS}
        context["latest"] = list_threads(caller, asked)["result"]["entries"]
    # Half a name matches no word yet, but it already finds the entity.
    if len(query) in NAME_LENGTHS:
        context["entities"] = find_entities(caller, {"name": query, "limit": 6})["result"]
    return render(request, "memory/search.html", context)
