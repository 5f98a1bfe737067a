"""The web server: its addresses, its protections, and Django's pages and REST framework."""

import ipaddress
from pathlib import Path
from urllib.parse import urlsplit

from accounts.errors import Misconfigured
from memoryproject.settings import environment


def _origin(name: str) -> str:
    """As a browser would write it."""
    url = environment.web_address(name).rstrip("/").lower()
    if urlsplit(url).path:
        raise Misconfigured(f"{name}: must have no path; the service needs a host of its own.")
    return url.removesuffix(":443" if url.startswith("https:") else ":80")


def _networks(name: str) -> list[str]:
    try:
        return [str(ipaddress.ip_network(entry)) for entry in environment.listing(name)]
    except ValueError as error:
        raise Misconfigured(f"{name}: must list networks like 10.0.0.0/8: {error}.") from None


PUBLIC_BASE_URL = _origin("MEMORY_MCP_HTTP_PUBLIC_BASE_URL")
TRUSTED_PROXIES = _networks("MEMORY_MCP_HTTP_TRUSTED_PROXY_CIDRS")
_public_host = urlsplit(PUBLIC_BASE_URL).hostname or "localhost"
ALLOWED_HOSTS = environment.exact_names(
    "ALLOWED_HOSTS",
    "localhost,127.0.0.1,[::1]" if _public_host in environment.LOOPBACK else _public_host,
)
ALLOWED_ORIGINS = environment.exact_names("ALLOWED_ORIGINS")
DATA_UPLOAD_MAX_MEMORY_SIZE = environment.integer("MEMORY_MCP_HTTP_BODY_LIMIT", 8 * 2**20)

_https = PUBLIC_BASE_URL.startswith("https:")
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _https
SECURE_REDIRECT_EXEMPT = ["^health/", "^metrics$"]
SECURE_HSTS_SECONDS = 365 * 86_400 if _https else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = _https
# Clients open the consent page in a pop-up, which must be able to report to its opener.
SECURE_CROSS_ORIGIN_OPENER_POLICY = None
# Programs on localhost share its cookies. The prefix keeps sibling hosts from setting ours.
SESSION_COOKIE_NAME = "__Host-memory_session" if _https else "memory_session"
CSRF_COOKIE_NAME = "__Host-memory_csrf" if _https else "memory_csrf"
CSRF_FAILURE_VIEW = "memoryproject.web.error_pages.stale_form"
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],  # The authenticator's QR code.
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

ROOT_URLCONF = "memoryproject.urls"
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "memoryproject.web.tenant_prefix.route_past_prefix",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "memoryproject.auth.signin.sessions.keep_alive",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "memoryproject.auth.signin.passwords.not_for_company_accounts",
]

# A wheel carries these folders inside the package; a checkout has them beside it.
_package = Path(__file__).resolve().parents[1]
_assets = _package if (_package / "static").is_dir() else _package.parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "memoryproject.auth.signin.sessions.template_context",
            ]
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [_assets / "static"]
WHITENOISE_USE_FINDERS = True  # No `collectstatic` step to forget.

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["memoryproject.api.access.BearerAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": [],  # Operations check their caller.
    "DEFAULT_PARSER_CLASSES": ["memoryproject.api.access.BoundedJsonParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "memoryproject.api.errors.handle",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Memory MCP",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SERVE_AUTHENTICATION": [],
    "SERVE_INCLUDE_SCHEMA": False,
}
