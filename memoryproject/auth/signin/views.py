"""The ways in that allauth does not have: links, invitations, and proving it again."""

from functools import wraps
from typing import Any

from allauth.account.adapter import get_adapter
from allauth.account.models import EmailAddress
from allauth.account.views import LoginView
from allauth.core import ratelimit
from django.conf import settings
from django.contrib import auth, messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.http import urlencode
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from accounts.errors import Failure, QuotaExceeded
from accounts.members import links
from memory.redaction import storable
from memoryproject.auth.signin import sessions
from memoryproject.auth.signin.guard import View, person_signed_in
from memoryproject.auth.signin.passwords import verification_page
from memoryproject.operations.accounts import invitations
from memoryproject.web.error_pages import failure_page
from memoryproject.web.tenant_prefix import address_in


class Login(LoginView):  # type: ignore[misc]
    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return dict(
            super().get_context_data(**kwargs),
            company_url=_company_url(self.request),
            can_sign_up=get_adapter().is_open_for_signup(self.request),
            is_local=settings.EMBEDDED,
        )


def _by_secret(view: View) -> View:
    """Only a POST spends the secret, since mail and chat programs open links to preview them."""

    @never_cache
    @require_http_methods(["GET", "POST"])
    @wraps(view)
    def opened(request: HttpRequest) -> HttpResponseBase:
        try:
            return view(request, request.GET.get("token", ""))
        except Failure as failure:
            return failure_page(request, failure)

    return opened


@_by_secret
def link(request: HttpRequest, token: str) -> HttpResponse:
    if request.method == "GET":
        return render(request, "account/link.html", {"member": links.holder(token)})
    member = links.spend(token)
    auth.login(request, member.user, settings.AUTHENTICATION_BACKENDS[0])
    sessions.choose(request, member)
    return redirect(address_in(member.tenant))


@_by_secret
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    invited = invitations.by_token(token)
    if request.method == "POST":
        member = invitations.accept(invited, sessions.person_of(request))
        sessions.choose(request, member)
        messages.success(request, f"You have joined {member.tenant}.")
        return redirect(address_in(member.tenant))
    request.session[sessions.INVITATION] = invited.pk
    return render(
        request,
        "account/invitation.html",
        {"invitation": invited, "has_company_sign_in": bool(settings.OIDC_ISSUER)},
    )


@require_POST
def resend(request: HttpRequest) -> HttpResponse:
    """Mails the confirmation link again. The answer does not tell whether there is an account."""
    email = storable(request.POST.get("email", "")).strip().lower()[:254]
    request.session[sessions.UNCONFIRMED] = email
    if email and not ratelimit.consume(request, action="confirm_email", key=email):
        guidance = "Look in your spam folder, or ask again after that."
        refusal = QuotaExceeded("One mail is sent in three minutes.", guidance=guidance)
        return verification_page(request, refusal)
    if address := EmailAddress.objects.filter(email=email, primary=True, verified=False).first():
        address.send_confirmation(request, signup=True)
    messages.success(request, f"If {email} is waiting to be confirmed, a new link is on its way.")
    return redirect("account_email_verification_sent")


@require_safe
@person_signed_in
def again(request: HttpRequest) -> HttpResponse:
    person = sessions.person_of(request)
    if person.issuer and settings.OIDC_ISSUER:
        return render(request, "account/again.html", {"company_url": _company_url(request)})
    if methods := get_adapter().get_reauthentication_methods(person):
        return redirect(methods[0]["url"] + _onwards(request))
    return render(request, "account/again.html")


def _company_url(request: HttpRequest) -> str:
    return "/auth/oidc/login" + _onwards(request) if settings.OIDC_ISSUER else ""


def _onwards(request: HttpRequest) -> str:
    return f"?{urlencode({'next': request.GET['next']})}" if request.GET.get("next") else ""
