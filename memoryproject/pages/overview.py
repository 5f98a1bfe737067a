"""A memory's first page: what it knows about the person, and about a project."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts.principal import Principal
from memoryproject.operations.browse.overview import overview, progress
from memoryproject.operations.jobs import runner
from memoryproject.operations.library.listing import list_projects, list_threads
from memoryproject.pages import end_users
from memoryproject.pages.frame import given, page
from memoryproject.web.http import mcp_url

LATEST = 4


@page()
def show(request: HttpRequest, caller: Principal) -> HttpResponse:
    asked = given(request.GET, "project")
    context = {
        "view": overview(caller, asked)["result"],
        "projects": list_projects(caller, {})["result"],
        "latest": list_threads(caller, asked | {"limit": LATEST})["result"]["entries"],
        "processing": progress(caller, {})["result"],
        "failed_models": [model.name for model in runner.MODELS if model.state == "failed"],
        "has_end_users": end_users.has_any(caller),
        "mcp_address": mcp_url(request),
    }
    return render(request, "memory/overview.html", context)
