"""Searching, at any time on either clock. With no query, the latest episodes."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts.principal import Principal
from memoryproject.operations.browse.episodes import latest_episodes
from memoryproject.operations.browse.names import find_entities
from memoryproject.operations.recall.context import assemble_context
from memoryproject.pages.frame import given, moments, page

RESULTS, MAX_RESULTS = 10, 50
NAME_LENGTHS = range(2, 60)
# A person's screen has no token budget; the number of results is the bound.
ANY_SIZE = 10**6


@page()
def search(request: HttpRequest, caller: Principal) -> HttpResponse:
    clocks = moments(request, caller, "valid_at", "known_at")
    query = request.GET.get("query", "").replace("\0", "").strip()
    context: dict[str, Any] = {"query": query, **clocks}
    if query:
        budget = MAX_RESULTS if "more" in request.GET else RESULTS
        shape = {"budget": budget, "max_tokens": ANY_SIZE, "compact": False, "view_mode": "ranked"}
        found = assemble_context(caller, given(request.GET, "query", "project") | clocks | shape)
        context |= {"found": found, "has_more": len(found["result"]) == budget < MAX_RESULTS}
    else:
        asked = given(request.GET, "project", "offset")
        context["latest"] = latest_episodes(caller, asked)["result"]
    # Half a name matches no word yet, but it already finds the entity.
    if len(query) in NAME_LENGTHS:
        context["entities"] = find_entities(caller, {"name": query, "limit": 6})["result"]
    return render(request, "memory/search.html", context)
