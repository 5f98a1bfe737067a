"""What the views of the memory pages share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.utils import timezone
from django.views.decorators.http import require_http_methods

from accounts.principal import Principal
from memoryproject.auth.signin.guard import View, go_to, signed_in
from memoryproject.operations.framework.arguments import Arguments, Moment
from memoryproject.operations.framework.replies import iso


def page(*methods: str, guard: Callable[[View], View] = signed_in) -> Callable[[View], View]:
    """A view for the signed-in person, by default read-only, with times in their tenant's zone."""

    def decorate(view: View) -> View:
        @wraps(view)
        def zoned(request: HttpRequest, caller: Principal, **kwargs: Any) -> HttpResponseBase:
            with timezone.override(caller.zone):
                return view(request, caller, **kwargs)

        return require_http_methods(list(methods or ("GET", "HEAD")))(guard(zoned))

    return decorate


def given(fields: QueryDict, *names: str) -> dict[str, Any]:
    """Those of the fields that were filled in, for an operation to check."""
    return {name: fields[name] for name in names if fields.get(name, "").strip()}


class _Clocks(Arguments):
    valid_at: Moment | None = None
    known_at: Moment | None = None


def moments(request: HttpRequest, caller: Principal, *names: str) -> dict[str, str]:
    """The clocks that the address sets, read as an operation would read them."""
    clocks = _Clocks.read(given(request.GET, *names), caller.zone)
    return {name: iso(moment) for name, moment in clocks if moment}


def done(request: HttpRequest, message: str, address: str) -> HttpResponse:
    messages.success(request, message)
    return go_to(request, address)
