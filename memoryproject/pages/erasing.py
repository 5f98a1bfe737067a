"""Erasing a fact or an episode, after showing what would go."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from accounts.principal import Principal
from memory import ids
from memoryproject.auth.signin.guard import recently_signed_in
from memoryproject.operations.browse.inspector import inspect
from memoryproject.operations.erasure.erase import erase
from memoryproject.pages.frame import CONFIRMED, DRY_RUN, done, page


@page("GET", "HEAD", "POST", guard=recently_signed_in)
def confirm(request: HttpRequest, caller: Principal, target: str) -> HttpResponse:
    kind = ids.kind_of(target)
    one = "fact_id" if kind == "fact" else "episode_id"
    asked = {"source_of" if "whole" in request.GET else one: target}
    if request.method == "POST":
        for warning in erase(caller, asked | CONFIRMED).get("warnings", []):
            messages.warning(request, warning)
        return done(request, "Erased.", reverse("memory:overview"))
    preview = erase(caller, asked | DRY_RUN)
    seen = inspect(caller, {"target_type": kind, "target_id": target})["result"]
    context = {"target": target, "extent": preview["result"], **seen}
    return render(request, "memory/erase.html", context)
