"""An application's end users: which there are, and exporting or erasing one.

Their memories are read on the ordinary pages, under an address with their tag.
"""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render

from accounts.end_users import acting_for
from accounts.principal import Principal
from memoryproject.api.exports import download
from memoryproject.auth.signin.guard import recently_signed_in
from memoryproject.auth.signin.sessions import membership_of
from memoryproject.operations.browse.end_users import list_end_users
from memoryproject.operations.erasure import erase as erasing
from memoryproject.operations.framework.arguments import ForUser
from memoryproject.pages.frame import CONFIRMED, DRY_RUN, done, given, page
from memoryproject.web.tenant_prefix import address_in


@page()
def show(request: HttpRequest, caller: Principal) -> HttpResponse:
    listed = list_end_users(caller, given(request.GET, "prefix", "offset"))["result"]
    return render(request, "memory/end_users/list.html", {"listed": listed})


@page()
def export(request: HttpRequest, caller: Principal) -> HttpResponseBase:
    user_id = ForUser.read(_named(request), caller.zone).user_id
    return download(request, acting_for(caller, user_id))


@page("GET", "HEAD", "POST", guard=recently_signed_in)
def erase(request: HttpRequest, caller: Principal) -> HttpResponse:
    if request.method != "POST":
        extent = erasing.erase(caller, _named(request) | DRY_RUN)["result"]
        return render(request, "memory/end_users/erase.html", {"extent": extent})
    for warning in erasing.erase(caller, _named(request) | CONFIRMED).get("warnings", []):
        messages.warning(request, warning)
    return done(request, "Erased.", address_in(membership_of(request).tenant, "/memory/users"))


def has_any(caller: Principal) -> bool:
    return bool(list_end_users(caller, {"limit": 1})["result"]["entries"])


def _named(request: HttpRequest) -> dict[str, object]:
    """A missing id is sent on as blank, and so refused: none at all would mean everybody."""
    return {"user_id": request.GET.get("user_id", "")}
