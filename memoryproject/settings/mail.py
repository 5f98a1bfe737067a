"""The server that sends mail."""

from urllib.parse import SplitResult, unquote, urlsplit

from accounts.errors import Misconfigured
from memoryproject.settings import environment
from memoryproject.settings.web import PUBLIC_BASE_URL


def _server() -> SplitResult:
    url = environment.text("EMAIL_URL")
    refusal = Misconfigured("EMAIL_URL: must look like smtp://user:password@host:587, or smtps://.")
    try:
        server = urlsplit(url)
        if url and (
            server.scheme not in ("smtp", "smtps") or not server.hostname or server.port == 0
        ):
            raise refusal
    except ValueError:
        raise refusal from None  # The parser's own message may quote the password.
    return server


_smtp = _server()
EMAIL_BACKEND = (
    "django.core.mail.backends.smtp.EmailBackend"
    if _smtp.hostname
    else "memoryproject.operations.accounts.mail.Printed"
)
EMAIL_HOST = _smtp.hostname or ""
EMAIL_USE_SSL = _smtp.scheme == "smtps"
EMAIL_USE_TLS = not EMAIL_USE_SSL and EMAIL_HOST not in environment.LOOPBACK
EMAIL_PORT = _smtp.port or (465 if EMAIL_USE_SSL else 587)
EMAIL_HOST_USER = unquote(_smtp.username or "")
EMAIL_HOST_PASSWORD = unquote(_smtp.password or "")
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = environment.text(
    "DEFAULT_FROM_EMAIL", f"Memory MCP <memory@{urlsplit(PUBLIC_BASE_URL).hostname or 'localhost'}>"
)
