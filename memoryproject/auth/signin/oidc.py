"""Company sign-in, over mozilla-django-oidc. Left alone, that checks no issuer or audience."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import jwt
import requests
from django.conf import settings
from django.contrib import auth
from django.contrib.auth.backends import ModelBackend
from django.core.cache import caches
from django.core.exceptions import SuspiciousOperation
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from mozilla_django_oidc.auth import OIDCAuthenticationBackend
from mozilla_django_oidc.views import OIDCAuthenticationCallbackView, OIDCAuthenticationRequestView

from accounts.errors import Failure, Forbidden, Misconfigured, NotFound, Unavailable
from accounts.models import User
from memoryproject.auth.signin import sessions
from memoryproject.auth.signin.passwords import invitation_of
from memoryproject.operations.accounts import admission
from memoryproject.web.error_pages import failure_page

logger = logging.getLogger(__name__)
CLOCK_SKEW_SECONDS = 60
AUTH_TIME = "auth_time"
DISCOVERED = {
    "OIDC_OP_AUTHORIZATION_ENDPOINT": "authorization_endpoint",
    "OIDC_OP_TOKEN_ENDPOINT": "token_endpoint",
    "OIDC_OP_USER_ENDPOINT": "userinfo_endpoint",
    "OIDC_OP_JWKS_ENDPOINT": "jwks_uri",
}


def login(request: HttpRequest) -> HttpResponse:
    return _run(Departure, request)


def callback(request: HttpRequest) -> HttpResponse:
    return _run(Return, request)


def _run(view: Any, request: HttpRequest) -> HttpResponse:
    try:
        if not settings.OIDC_ISSUER:
            raise NotFound("Company sign-in is not set up here.", guidance="Sign in another way.")
        with _plain_failures():
            response: HttpResponse = view.as_view()(request)
    except Failure as failure:
        return failure_page(request, failure)
    return response


@contextmanager
def _plain_failures() -> Iterator[None]:
    try:
        yield
    except (jwt.PyJWTError, SuspiciousOperation) as error:
        logger.warning("A company sign-in was refused: %s", error)
        raise _refusal(str(error).rstrip(".")) from error
    except requests.RequestException as error:
        logger.warning("The company's provider failed: %s", error)
        raise Unavailable(
            "The company's sign-in service failed to answer.", guidance="Try again."
        ) from error


def _refusal(cause: str) -> Forbidden:
    return Forbidden("Company sign-in was refused.", guidance=f"{cause}.")


def _fetch(url: str) -> dict[str, Any]:
    response = requests.get(url, timeout=settings.OIDC_TIMEOUT)
    response.raise_for_status()
    document: dict[str, Any] = response.json()
    return document


def _provider() -> dict[str, Any]:
    url = f"{settings.OIDC_ISSUER.rstrip('/')}/.well-known/openid-configuration"
    found: Any = caches["process"].get_or_set(url, lambda: _fetch(url), 3600)
    if found.get("issuer") != settings.OIDC_ISSUER:
        raise Misconfigured(
            f"MEMORY_MCP_HTTP_OIDC_ISSUER: the provider calls itself {found.get('issuer')!r}."
        )
    return dict(found)


def _setting(name: str, *default: Any) -> Any:
    if name in DISCOVERED:
        return _provider().get(DISCOVERED[name])
    if name == "OIDC_TOKEN_USE_BASIC_AUTH":
        basic = "client_secret_basic"
        methods = _provider().get("token_endpoint_auth_methods_supported", [basic])
        return bool(settings.OIDC_RP_CLIENT_SECRET) and basic in methods
    return getattr(settings, name, *default)


class Departure(OIDCAuthenticationRequestView):  # type: ignore[misc]
    get_settings = staticmethod(_setting)

    def get_extra_params(self, request: HttpRequest) -> dict[str, str]:
        """`max_age` obliges the provider to say when it last saw the person prove who they are."""
        if request.user.is_authenticated:  # They have come to prove it afresh.
            return {"prompt": "login", "max_age": "0"}
        return {"max_age": str(settings.SESSION_MAX_SECONDS)}


class Return(OIDCAuthenticationCallbackView):  # type: ignore[misc]
    def get(self, request: HttpRequest) -> HttpResponse:
        if request.GET.get("error"):  # The library would let any link sign the person out.
            raise _refusal("The provider turned the request down")
        response: HttpResponse = super().get(request)
        return response

    def login_success(self) -> HttpResponse:
        proved_at = self.request.session.pop(AUTH_TIME)
        auth.login(self.request, self.user)
        self.request.session[sessions.PROVED_AT] = proved_at
        return HttpResponseRedirect(self.success_url)

    def login_failure(self) -> HttpResponse:
        raise _refusal("The attempt is out of date, or the account is disabled")


class Backend(ModelBackend):
    """Django makes one for every request, so the provider is not asked until there is a code."""

    def authenticate(  # type: ignore[override]
        self, request: HttpRequest, *, nonce: str, code_verifier: str
    ) -> User | None:
        person: User | None = Exchange().authenticate(
            request, nonce=nonce, code_verifier=code_verifier
        )
        return person


class Exchange(OIDCAuthenticationBackend):  # type: ignore[misc]
    get_settings = staticmethod(_setting)

    def verify_token(self, token: str, nonce: str | None = None) -> dict[str, Any]:
        header = jwt.get_unverified_header(token)
        if header.get("alg") not in settings.OIDC_ALGORITHMS:
            raise jwt.InvalidAlgorithmError("The token's algorithm is not allowed")
        claims: dict[str, Any] = jwt.decode(
            token,
            self._key(header),
            algorithms=settings.OIDC_ALGORITHMS,
            issuer=settings.OIDC_ISSUER,
            leeway=CLOCK_SKEW_SECONDS,
            options={"require": ["exp", "iat", "sub", "aud"], "verify_aud": False},
        )
        if claims["aud"] not in (settings.OIDC_AUDIENCE, [settings.OIDC_AUDIENCE]):
            raise jwt.InvalidAudienceError("The token is for another audience")
        if not claims["sub"] or not nonce or claims.get("nonce") != nonce:
            raise jwt.InvalidTokenError("The token does not answer this attempt")
        return claims

    def _key(self, header: dict[str, Any]) -> jwt.PyJWK:
        """Unlike the library's, takes a token that names no key."""
        for key in jwt.PyJWKSet.from_dict(_fetch(self.OIDC_OP_JWKS_ENDPOINT)).keys:
            named = header.get("kid", key.key_id) == key.key_id
            if named and key.algorithm_name == header["alg"] and key.public_key_use != "enc":
                return key
        raise jwt.InvalidKeyError("The token is signed with an unknown key")

    def get_or_create_user(self, access_token: str, id_token: str, claims: dict[str, Any]) -> User:
        if "email" not in claims and self.OIDC_OP_USER_ENDPOINT:
            more = self.get_userinfo(access_token, id_token, claims)
            if more.get("sub") == claims["sub"]:
                claims = more | claims
        is_stated = isinstance(claims.get("auth_time"), int | float)
        self.request.session[AUTH_TIME] = min(claims["auth_time"], time.time()) if is_stated else 0
        identity = admission.Identity(
            issuer=claims["iss"],
            subject=claims["sub"],
            email=str(claims.get("email") or "").lower(),
            email_verified=claims.get("email_verified") is True,
            name=str(claims.get("name") or ""),
        )
        return admission.company_person(identity, invitation_of(self.request))
