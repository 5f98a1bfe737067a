"""What the views of the memory pages share."""

import re
from collections.abc import Callable
from functools import wraps
from typing import Any, Literal

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.urls import reverse
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_http_methods

from accounts.errors import Failure, Invalid
from accounts.principal import Principal
from memoryproject.auth.signin.guard import View, go_to, signed_in
from memoryproject.operations.framework.arguments import Arguments, Moment
from memoryproject.operations.framework.replies import iso
from memoryproject.pages.display import wording

CONFIRMED, DRY_RUN = {"confirmed": True}, {"dry_run": True}
# What a date without a time stands for. With `now`, it is the day's start unless that is today.
Hour = Literal["start", "end", "now"]


def page(*methods: str, guard: Callable[[View], View] = signed_in) -> Callable[[View], View]:
    """A view for the signed-in person, by default read-only, with times in their tenant's zone."""

    def decorate(view: View) -> View:
        @wraps(view)
        def zoned(request: HttpRequest, caller: Principal, **kwargs: Any) -> HttpResponseBase:
            try:
                with timezone.override(caller.zone):
                    return view(request, caller, **kwargs)
            except Failure as failure:
                wording.reword(failure)
                raise

        return require_http_methods(list(methods or ("GET", "HEAD")))(guard(zoned))

    return decorate


def given(fields: QueryDict, *names: str) -> dict[str, Any]:
    """Those of the fields that were filled in, for an operation to check."""
    return {name: fields[name] for name in names if fields.get(name, "").strip()}


def given_moment(fields: QueryDict, name: str, hour: Hour) -> dict[str, str]:
    """As `given`, for a date with the optional `NAME_time` beside it."""
    day, time = (fields.get(field, "").strip() for field in (name, f"{name}_time"))
    if time and not day:
        raise Invalid(f"{name}: needs a date, as well as the time.")
    if not re.fullmatch(r"\d{4}-\d\d-\d\d", day):
        return given(fields, name)
    if not time and hour == "now" and day == str(timezone.localdate()):
        return {name: iso(timezone.now())}
    return {name: f"{day}T{time or ('23:59:59.999999' if hour == 'end' else '00:00')}"}


class _Clocks(Arguments):
    valid_at: Moment | None = None
    known_at: Moment | None = None


def moments(request: HttpRequest, caller: Principal, *names: str) -> dict[str, str]:
    """The clocks that the address sets, read as an operation would read them."""
    asked = {k: v for name in names for k, v in given_moment(request.GET, name, "end").items()}
    return {name: iso(moment) for name, moment in _Clocks.read(asked, caller.zone) if moment}


def address_of(public_id: str) -> str:
    return reverse("memory:record", args=[public_id])


def done(request: HttpRequest, message: str, address: str) -> HttpResponse:
    """Goes on to `address`, unless the form has a `next` of its own."""
    messages.success(request, message)
    wanted = request.POST.get("next", "")
    is_ours = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None)
    return go_to(request, wanted if is_ours else address)
