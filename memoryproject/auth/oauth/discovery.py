"""The two documents that lead a client from a 401 to a token: RFC 9728 and RFC 8414."""

from django.conf import settings
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from accounts.members.grants import SCOPES
from memoryproject.auth.oauth.clients import GRANT_TYPES
from memoryproject.web.http import base_url, mcp_url

PUBLIC = {"Access-Control-Allow-Origin": "*"}
AUTH_METHODS = ["none", "client_secret_basic", "client_secret_post"]


@require_safe
def protected_resource(request: HttpRequest) -> JsonResponse:
    document = {
        "resource": mcp_url(request),
        "resource_name": "Memory MCP",
        "authorization_servers": [base_url(request)],
        "scopes_supported": SCOPES,
        "bearer_methods_supported": ["header"],
    }
    return JsonResponse(document, headers=PUBLIC)


@require_safe
def authorization_server(request: HttpRequest) -> JsonResponse:
    base = base_url(request)
    document = {
        "issuer": base,
        "authorization_endpoint": f"{base}/oauth/authorize",
        "token_endpoint": f"{base}/oauth/token",
        "registration_endpoint": f"{base}/oauth/register",
        "revocation_endpoint": f"{base}/oauth/revoke",
        "scopes_supported": SCOPES,
        "response_types_supported": ["code"],
        "grant_types_supported": GRANT_TYPES,
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": AUTH_METHODS,
        "revocation_endpoint_auth_methods_supported": AUTH_METHODS,
        "authorization_response_iss_parameter_supported": True,
        "client_id_metadata_document_supported": settings.IDP_OIDC_CIMD_ENABLED,
    }
    return JsonResponse(document, headers=PUBLIC)
