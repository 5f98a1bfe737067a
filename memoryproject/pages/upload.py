"""Adding a file or a note, and watching its processing."""

import io

from django.contrib.auth.middleware import AuthenticationMiddleware
from django.contrib.sessions.middleware import SessionMiddleware
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts.errors import Invalid, Unauthenticated
from accounts.principal import Principal
from extraction.files.limits import LARGEST_FILE, MIB
from memoryproject.auth.signin.guard import caller_of
from memoryproject.operations.browse.overview import progress as processing_of
from memoryproject.operations.framework.errors import translate_errors
from memoryproject.operations.imports.erased import WARNING as ERASED
from memoryproject.operations.imports.uploads import import_upload
from memoryproject.operations.library.listing import list_projects
from memoryproject.operations.write.ingest import ingest
from memoryproject.pages.frame import address_of, done, given, given_moment, page
from memoryproject.server import store


@page("GET", "HEAD", "POST")
def upload(request: HttpRequest, caller: Principal) -> HttpResponse:
    context: dict[str, object] = {"largest": LARGEST_FILE // MIB}
    context["projects"] = list_projects(caller, {})["result"]
    if request.method == "POST":
        if len(files := request.FILES.getlist("file")) != 1:
            raise Invalid("file: choose one.")
        name, fields = files[0].name or "upload", given(request.POST, "project", "lift_tombstones")
        fields |= given_moment(request.POST, "t_ref", "now")
        imported = import_upload(caller, files[0].file or io.BytesIO(), name, fields)
        warnings = [text for text in imported.get("warnings", []) if not text.endswith(ERASED)]
        context |= {"name": name, "imported": imported["result"], "warnings": warnings}
        context |= {"was_erased": warnings != imported.get("warnings", []), **_progress(caller)}
    return render(request, "memory/upload.html", context)


@page()
def progress(request: HttpRequest, caller: Principal) -> HttpResponse:
    context = _progress(caller, request.GET.get("of", ""))
    return render(request, "memory/parts/progress.html", context)


@page("POST")
def note(request: HttpRequest, caller: Principal) -> HttpResponse:
    episode_id = ingest(caller, given(request.POST, "content", "project"))["result"]
    return done(request, "Remembered.", address_of(episode_id))


def uploader_of(request: HttpRequest) -> Principal:
    """Who is signed in, for a request whose body is unread and that no middleware has seen."""
    with translate_errors():
        store.open_store()
        for middleware in (SessionMiddleware, AuthenticationMiddleware):
            middleware(lambda request: HttpResponse()).process_request(request)
        if not request.user.is_authenticated:
            raise Unauthenticated("You are signed out.", guidance="Reload the page to sign in.")
        return caller_of(request)


def _progress(caller: Principal, at_first: str = "") -> dict[str, object]:
    """`at_first` is how many episodes waited when the page began to watch."""
    processing = processing_of(caller, {})["result"]
    total = max(processing["pending"], int(at_first[:9]) if at_first.isdecimal() else 0)
    return {"processing": processing, "total": total, "read": total - processing["pending"]}
