"""Local accounts: what we tell allauth."""

import base64
import secrets
from contextlib import suppress
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.forms import ResetPasswordForm, SignupForm
from allauth.account.models import EmailAddress
from allauth.core import context, ratelimit
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.mfa.adapter import DefaultMFAAdapter
from cryptography.fernet import Fernet, InvalidToken
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render

from accounts import keys
from accounts.errors import Failure, Forbidden
from accounts.models import User
from accounts.models.people import Invitation
from memoryproject.auth.signin import sessions
from memoryproject.operations.accounts import admission, invitations, mail
from memoryproject.web.error_pages import failure_page
from memoryproject.web.tenant_prefix import Handler

PASSWORD_PAGES = ("/account/email/", "/account/password/", "/account/2fa/")
SIGN_UP_MAIL = ("account/email/email_confirmation", "account/email/account_already_exists")


def not_for_company_accounts(handler: Handler) -> Handler:
    """Middleware. The provider decides how these people sign in; we would never ask for a code."""

    def handle(request: HttpRequest) -> HttpResponseBase:
        person = request.user if request.path_info.startswith(PASSWORD_PAGES) else None
        if isinstance(person, User) and person.issuer:
            guidance = "Change your address, password or second factor there."
            refusal = Forbidden("Your company manages how you sign in.", guidance=guidance)
            return failure_page(request, refusal)
        return handler(request)

    return handle


def invitation_of(request: HttpRequest) -> Invitation | None:
    """The one whose link this browser followed."""
    return invitations.still_open().filter(pk=request.session.get(sessions.INVITATION, 0)).first()


def verification_page(request: HttpRequest, failure: Failure) -> HttpResponse:
    """Says why no confirmation mail went, and offers to send it again."""
    context = {"failure": failure}
    return render(request, "account/verification_sent.html", context, status=failure.http_status)


class Adapter(DefaultAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return admission.is_open() or invitation_of(request) is not None

    def populate_username(self, request: HttpRequest, user: User) -> None:
        user.username = admission.new_username()

    def pre_login(self, request: HttpRequest, user: User, **options: Any) -> HttpResponse | None:
        if user.issuer:  # A password of their own would outlast their job.
            refusal = Forbidden("This account has no password.", guidance="Use company sign-in.")
            return failure_page(request, refusal)
        response: HttpResponse | None = super().pre_login(request, user, **options)
        return response

    def is_reauthentication_required(self, *, app: str, **options: Any) -> bool:
        return not sessions.is_recent(context.request)

    def _get_login_attempts_cache_key(self, request: HttpRequest, **credentials: Any) -> str:
        """allauth's includes the Host header, whose port the guesser chooses."""
        return str(credentials.get("email", "")).lower()

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        request = self.request
        is_newcomer = template_prefix.startswith(SIGN_UP_MAIL) and request.user.is_anonymous
        if is_newcomer:
            request.session[sessions.UNCONFIRMED] = email
        try:
            with mail.sending():
                super().send_mail(template_prefix, email, context)
        except Failure as failure:
            # allauth has counted it as sent, and would skip the next without a word.
            ratelimit.clear(request, action="confirm_email", key=email.lower())
            page = verification_page if is_newcomer else failure_page
            raise ImmediateHttpResponse(page(request, failure)) from failure

    def send_notification_mail(self, *args: Any, **kwargs: Any) -> None:
        """It tells of a change that has been made, which its failure must not seem to deny."""
        with suppress(ImmediateHttpResponse):
            super().send_notification_mail(*args, **kwargs)


class Signup(SignupForm):  # type: ignore[misc]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.invitation = invitation_of(context.request)
        if self.invitation:
            self.initial["email"] = self.invitation.email
            self.fields["email"].disabled = True

    def validate_unique_email(self, value: str) -> str:
        """Adding someone's address to one's own account, unverified, does not reserve it."""
        EmailAddress.objects.filter(email=value.lower(), verified=False, primary=False).delete()
        return str(super().validate_unique_email(value))

    def save(self, request: HttpRequest) -> User:
        if self.invitation:  # Its link came by mail, which proves the address.
            Adapter().stash_verified_email(request, self.invitation.email)
        try:
            with transaction.atomic():
                person: User = super().save(request)
                admission.admit(person, self.invitation)
        except Failure as failure:
            raise ImmediateHttpResponse(failure_page(request, failure)) from failure
        return person


class Reset(ResetPasswordForm):  # type: ignore[misc]
    users: list[User]

    def clean_email(self) -> str:
        """Or the address's real owner would be led into an account whose keys a stranger holds."""
        email: str = super().clean_email()
        self.users = [person for person in self.users if _may_reset(person, email.lower())]
        return email


def _may_reset(person: User, email: str) -> bool:
    verified = EmailAddress.objects.filter(user=person, verified=True)
    return bool(verified.filter(email=email).exists() or (person.email == email and not verified))


class SecondFactorAdapter(DefaultMFAAdapter):  # type: ignore[misc]
    """A copy of the database is not enough to make someone's codes."""

    def encrypt(self, text: str) -> str:
        return _cipher().encrypt(text.encode()).decode()

    def decrypt(self, encrypted_text: str) -> str:
        try:
            return _cipher().decrypt(encrypted_text).decode()
        except InvalidToken:
            # The pepper has changed. No code will match, but the factor can still be removed.
            return base64.b32encode(secrets.token_bytes(20)).decode()


def _cipher() -> Fernet:
    return Fernet(base64.urlsafe_b64encode(keys.digest("second factor")))
