"""Folders, secrets, operators, and what Django needs to start."""

from accounts.errors import Misconfigured
from memoryproject.datafolder import locations
from memoryproject.datafolder.secrets import generated_secrets
from memoryproject.settings import environment

DATA_DIR, CACHE_DIR = locations.data_dir(), locations.cache_dir()
EMBEDDED = not environment.text("DATABASE_URL")


def _secret(name: str) -> str:
    if EMBEDDED and not environment.text(name):
        return generated_secrets(DATA_DIR)[name]
    return environment.secret(name, "and the same for every process that shares the database")


SECRET_KEY = _secret("SECRET_KEY")
API_KEY_PEPPER = _secret("MEMORY_MCP_API_KEY_PEPPER")


def _identity(entry: str) -> tuple[str, str]:
    issuer, _, subject = entry.partition("|")
    if not (issuer and subject):
        raise Misconfigured(
            f"MEMORY_MCP_HTTP_OPERATOR_IDENTITIES: {entry!r} must look like ISSUER|SUBJECT."
        )
    return issuer, subject


OPERATOR_IDENTITIES = list(
    map(_identity, environment.listing("MEMORY_MCP_HTTP_OPERATOR_IDENTITIES"))
)

INSTALLED_APPS = [
    "memoryproject",
    "retrieval",
    "memory",
    "accounts",
    "allauth",
    "allauth.account",
    "allauth.idp.oidc",
    "allauth.mfa",
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "django_q",
    "pgtrigger",
]
AUTH_USER_MODEL = "accounts.User"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False

LOGGING_CONFIG = "memoryproject.server.logs.configure"
LOGGING = {"file": environment.text("MEMORY_LOG_FILE")}
