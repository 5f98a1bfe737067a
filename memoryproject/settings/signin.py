"""Who may come in, and how: local accounts, company sign-in and OAuth clients."""

from accounts.errors import Misconfigured
from memoryproject.settings import environment

SIGNUP_MODE = environment.choice(
    "MEMORY_MCP_HTTP_SIGNUP_MODE", "invite_only", ("invite_only", "open")
)
SESSION_IDLE_SECONDS = environment.integer("MEMORY_MCP_HTTP_SESSION_IDLE_SECS", 86_400, least=120)
SESSION_MAX_SECONDS = environment.integer(
    "MEMORY_MCP_HTTP_SESSION_MAX_SECS", 14 * 86_400, least=120
)

SESSION_ENGINE = "accounts.sessions"
LOGIN_URL = LOGOUT_REDIRECT_URL = "/account/login/"
LOGIN_REDIRECT_URL = "/memory/"
AUTHENTICATION_BACKENDS = [
    "allauth.account.auth_backends.AuthenticationBackend",
    "memoryproject.auth.signin.oidc.Backend",
]
_validators = "django.contrib.auth.password_validation"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"{_validators}.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": f"{_validators}.CommonPasswordValidator"},
    {"NAME": f"{_validators}.UserAttributeSimilarityValidator"},
]
PASSWORD_RESET_TIMEOUT = 3600

CACHES = {
    # Rate limits and spent codes. A full cache drops live entries, so it is given room.
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "accounts_cacheentry",
        "OPTIONS": {"MAX_ENTRIES": 1_000_000},
    },
    "process": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"},
}

ACCOUNT_ADAPTER = "memoryproject.auth.signin.passwords.Adapter"
ACCOUNT_FORMS = {
    "signup": "memoryproject.auth.signin.passwords.Signup",
    "reset_password": "memoryproject.auth.signin.passwords.Reset",
    "reset_password_from_key": "memoryproject.auth.signin.new_password.AfterReset",
    "change_password": "memoryproject.auth.signin.new_password.Change",
}
ACCOUNT_USER_DISPLAY = "builtins.str"  # A username is a random id.
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_EMAIL_VERIFICATION = "mandatory"
ACCOUNT_LOGIN_ON_EMAIL_CONFIRMATION = True
ACCOUNT_MAX_EMAIL_ADDRESSES = 3
ACCOUNT_EMAIL_NOTIFICATIONS = True
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_SUBJECT_PREFIX = ""
ACCOUNT_REAUTHENTICATION_REQUIRED = True
ACCOUNT_SESSION_REMEMBER = True
MFA_ADAPTER = "memoryproject.auth.signin.passwords.SecondFactorAdapter"
MFA_TOTP_ISSUER = "Memory MCP"
MFA_TOTP_TOLERANCE = 1


def _algorithms(name: str) -> list[str]:
    allowed, chosen = ("RS256", "ES256", "EdDSA"), environment.listing(name, "RS256")
    if not chosen or not set(chosen) <= set(allowed):
        raise Misconfigured(f"{name}: must list some of {', '.join(allowed)}.")
    return chosen


OIDC_ISSUER = environment.web_address("MEMORY_MCP_HTTP_OIDC_ISSUER")
OIDC_RP_CLIENT_ID = environment.text("MEMORY_MCP_HTTP_OIDC_CLIENT_ID")
OIDC_RP_CLIENT_SECRET = environment.text("MEMORY_MCP_HTTP_OIDC_CLIENT_SECRET") or None
OIDC_AUDIENCE = environment.text("MEMORY_MCP_HTTP_OIDC_AUDIENCE", OIDC_RP_CLIENT_ID)
OIDC_ALGORITHMS = _algorithms("MEMORY_MCP_HTTP_OIDC_ALLOWED_ALG")
OIDC_RP_SCOPES = "openid email profile"
OIDC_USE_PKCE = True
OIDC_TIMEOUT = 10
if bool(OIDC_ISSUER) != bool(OIDC_RP_CLIENT_ID):
    raise Misconfigured(
        "MEMORY_MCP_HTTP_OIDC_ISSUER and MEMORY_MCP_HTTP_OIDC_CLIENT_ID: set both, or neither."
    )

IDP_OIDC_ADAPTER = "memoryproject.auth.oauth.clients.Adapter"
IDP_OIDC_SCOPE_CHOICES = IDP_OIDC_DEFAULT_SCOPES = ["memory:read", "memory:write"]
IDP_OIDC_REFRESH_TOKEN_EXPIRES_IN = 90 * 86_400
IDP_OIDC_DCR_REQUIRES_INITIAL_ACCESS_TOKEN = False
IDP_OIDC_CIMD_ALLOWED_HOSTS = environment.exact_names("MEMORY_MCP_HTTP_OAUTH_CLIENT_HOSTS")
IDP_OIDC_CIMD_ENABLED = bool(IDP_OIDC_CIMD_ALLOWED_HOSTS)
# A hosted assistant registers for all of its users from a few addresses.
IDP_OIDC_RATE_LIMITS = {"client_registration": "30/m/ip"}
