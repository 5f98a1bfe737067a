"""The library: browsing by project, conversation and file, and acting on a whole one."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from accounts.principal import Principal
from memoryproject.auth.signin.guard import recently_signed_in
from memoryproject.operations.framework.replies import Reply
from memoryproject.operations.library import bulk, listing
from memoryproject.operations.library.reading import read_thread
from memoryproject.pages.display.formatting import counted
from memoryproject.pages.frame import CONFIRMED, DRY_RUN, done, given, page

Deed = Callable[[Principal, object], Reply[bulk.Outcome]]


@page()
def show(request: HttpRequest, caller: Principal) -> HttpResponse:
    asked, kind = given(request.GET, "project", "offset"), request.GET.get("kind")
    context: dict[str, Any] = {"projects": listing.list_projects(caller, {})["result"]}
    if kind == "files":
        context["listed"] = listing.list_files(caller, asked)["result"]
    else:
        context["listed"] = listing.list_threads(caller, asked | given(request.GET, "kind"))[
            "result"
        ]
    return render(request, "memory/library/list.html", context | {"kind": kind})


@page()
def file(request: HttpRequest, caller: Principal, target: str) -> HttpResponse:
    asked = {"file_of": target} | given(request.GET, "offset")
    view = listing.file_contents(caller, asked)["result"]
    return render(request, "memory/library/file.html", {"view": view, "target": target})


@page()
def read(request: HttpRequest, caller: Principal, target: str) -> HttpResponse:
    view = read_thread(caller, {"thread_of": target} | given(request.GET, "offset"))["result"]
    return render(request, "memory/library/read.html", {"view": view, "target": target})


@page("GET", "HEAD", "POST")
def archive(request: HttpRequest, caller: Principal) -> HttpResponse:
    return _after_a_preview(request, caller, bulk.archive_selection, "archive")


@page("GET", "HEAD", "POST")
def restore(request: HttpRequest, caller: Principal) -> HttpResponse:
    return _after_a_preview(request, caller, bulk.restore_selection, "restore")


@page("GET", "HEAD", "POST", guard=recently_signed_in)
def erase(request: HttpRequest, caller: Principal) -> HttpResponse:
    return _after_a_preview(request, caller, bulk.erase_selection, "erase")


def _after_a_preview(
    request: HttpRequest, caller: Principal, deed: Deed, verb: str
) -> HttpResponse:
    chosen = given(request.GET, "thread_of", "file_of", "project")
    answer = deed(caller, chosen | (CONFIRMED if request.method == "POST" else DRY_RUN))
    back = _address(chosen)
    if request.method != "POST":
        context = {"view": answer["result"], "verb": verb, "back": back}
        return render(request, "memory/library/preview.html", context)
    for warning in answer.get("warnings", []):
        messages.warning(request, warning)
    outcome = f"{verb.capitalize()}d {counted(answer['result']['facts'], 'fact')}."
    return done(request, outcome, reverse("memory:library") if verb == "erase" else back)


def _address(chosen: dict[str, str]) -> str:
    if "project" in chosen:
        return reverse("memory:library", query=chosen)
    ((argument, episode_id),) = chosen.items()
    return reverse(
        "memory:file" if argument == "file_of" else "memory:read", args=[episode_id.strip()]
    )
