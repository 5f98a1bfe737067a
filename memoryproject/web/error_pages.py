"""Failures as pages, and Django's own errors in the same shape."""

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from accounts.errors import Failure, Forbidden, Internal, Invalid, NotFound, QuotaExceeded
from memoryproject.web.http import failure_headers, failure_response, unknown_host


def failure_page(request: HttpRequest, failure: Failure) -> HttpResponse:
    # Showing who is signed in takes the database, which may be what failed.
    known = request if failure.http_status < 500 else None
    return HttpResponse(
        render_to_string("failure.html", {"failure": failure}, known),
        status=failure.http_status,
        headers=failure_headers(failure),
    )


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        return failure_response(unknown_host())
    return _answer(request, Invalid("The request cannot be read.", guidance="Start again."))


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _answer(request, Forbidden("You may not do this.", guidance="Ask whoever runs this."))


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    guidance = "Reload the page and try again. It needs cookies."
    return _answer(request, Forbidden("The form is out of date, or not ours.", guidance=guidance))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _answer(request, NotFound("There is nothing here.", guidance="Check the address."))


def too_many(request: HttpRequest) -> HttpResponse:
    return _answer(request, QuotaExceeded("Too many attempts.", guidance="Wait a minute."))


def server_error(request: HttpRequest) -> HttpResponse:
    return _answer(request, Internal("Something went wrong."))


def _answer(request: HttpRequest, failure: Failure) -> HttpResponse:
    if request.path_info.startswith(("/api/", "/mcp", "/.well-known/")):
        return failure_response(failure)
    return failure_page(request, failure)
