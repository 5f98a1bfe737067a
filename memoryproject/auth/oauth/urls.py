"""The routes of OAuth, and of its discovery."""

from django.urls import include, path

from memoryproject.auth.oauth import consent, discovery, tokens

# allauth looks for the consent page under the name idp:oidc:authorization.
_consent = ([path("authorize", consent.authorize, name="authorization")], "oidc")

urlpatterns = [
    path(".well-known/oauth-protected-resource", discovery.protected_resource),
    path(".well-known/oauth-protected-resource/mcp", discovery.protected_resource),
    path(".well-known/oauth-authorization-server", discovery.authorization_server),
    path("oauth/", include(([path("", include(_consent))], "idp"))),
    path("oauth/token", tokens.token),
    path("oauth/revoke", tokens.revoke),
    path("oauth/register", tokens.Registration.as_view()),
]
