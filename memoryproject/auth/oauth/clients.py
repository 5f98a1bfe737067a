"""What a client may register as, and what it may ask a token for."""

import json
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from allauth.idp.oidc.adapter import DefaultOIDCAdapter
from django.core.exceptions import ValidationError

from accounts.members import grants
from memoryproject.settings.environment import LOOPBACK
from memoryproject.web.http import base_url, mcp_url

GRANT_TYPES = ["authorization_code", "refresh_token"]
LONGEST_METADATA = 8192
RUN_BY_BROWSERS = ("about", "blob", "data", "file", "javascript", "vbscript")


class Adapter(DefaultOIDCAdapter):  # type: ignore[misc]
    def get_issuer(self) -> str:
        return base_url(self.request)

    def get_default_scopes(self, *, client: Any, **_: Any) -> list[str]:
        return list(client.get_scopes())

    def validate_resource_uris(self, *, uris: list[str], **_: Any) -> None:
        own = mcp_url(self.request)
        if not all(grants.names(uri, own) for uri in uris):
            raise ValidationError(f"Tokens are issued only for {own}.")

    def validate_client_registration(
        self, *, client: Any, client_metadata: dict[str, Any], **_: Any
    ) -> None:
        text = json.dumps(client_metadata, ensure_ascii=False)
        if len(text) > LONGEST_METADATA:
            raise ValidationError(f"The metadata is longer than {LONGEST_METADATA} characters.")
        if "authorization_code" not in client.get_grant_types():
            raise ValidationError("grant_types: must include authorization_code.")
        if not all(map(destination, client_metadata["redirect_uris"])):
            raise ValidationError(
                "redirect_uris: each must be https, http on localhost, or an app's own scheme."
            )
        client.set_grant_types([kind for kind in client.get_grant_types() if kind in GRANT_TYPES])
        client.set_response_types(["code"])
        client.data = {"dcr": True}  # The rest is a stranger's JSON, which we have no use for.


def destination(redirect_uri: str) -> str:
    """Where a code would go, as a person can judge it; blank if it would not be safe."""
    with suppress(ValueError):
        parts = urlsplit(redirect_uri)
        if (
            parts.fragment
            or parts.username
            or not redirect_uri.isprintable()
            or "\\" in redirect_uri
        ):
            return ""
        if parts.scheme in ("http", "https"):
            if parts.hostname in LOOPBACK:
                return "a program on this computer"
            return (parts.hostname or "") if parts.scheme == "https" else ""
        if parts.scheme and parts.scheme not in RUN_BY_BROWSERS:
            return f"the app that opens {parts.scheme}: links"
    return ""
