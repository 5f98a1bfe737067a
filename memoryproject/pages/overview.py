"""A memory's first page."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts.principal import Principal
from memoryproject.operations.browse.episodes import latest_episodes
from memoryproject.operations.browse.overview import overview
from memoryproject.operations.jobs import runner
from memoryproject.pages.frame import page
from memoryproject.web.http import mcp_url

LATEST = 6


@page()
def show(request: HttpRequest, caller: Principal) -> HttpResponse:
    view = overview(caller, {})["result"]
    context = {
        "view": view,
        "learned": sum(day["learned"] for day in view["activity"]),
        "latest": latest_episodes(caller, {"limit": LATEST})["result"],
        "failed_models": [model.name for model in runner.MODELS if model.state == "failed"],
        "mcp_address": mcp_url(request),
    }
    return render(request, "memory/overview.html", context)
