"""The steps by which an OAuth client gets a person's token."""

import base64
import hashlib
import re
from urllib.parse import parse_qsl, urlsplit

from tests.support.browser import client_of

BACK = "https://app.example.test/back"
VERIFIER = "v" * 50
CHALLENGE = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).decode()[:43]
BOTH = ["memory:read", "memory:write"]


def register(**metadata):
    usual = {
        "client_name": "Notes",
        "redirect_uris": [BACK],
        "grant_types": ["authorization_code", "refresh_token"],
        "token_endpoint_auth_method": "none",
    }
    return client_of().post("/oauth/register", usual | metadata, "application/json")


def ask(browser, client_id, **changes):
    query = {
        "client_id": client_id,
        "response_type": "code",
        "redirect_uri": BACK,
        "state": "s",
        "code_challenge": CHALLENGE,
        "code_challenge_method": "S256",
        "resource": "http://localhost/mcp",
    }
    return browser.get("/oauth/authorize", {k: v for k, v in (query | changes).items() if v})


def answer(person, client_id, *, form=None, **changes):
    browser = client_of(person)
    signed = re.search(r'name="request" value="([^"]+)"', ask(browser, client_id, **changes).text)
    usual = {"action": "grant", "tenant": person.membership.tenant.slug, "scopes": BOTH}
    return browser.post("/oauth/authorize", usual | {"request": signed[1]} | (form or {}))


def sent_back(response):
    return dict(parse_qsl(urlsplit(response["Location"]).query))


def exchange(client_id, answered, **changes):
    usual = {"grant_type": "authorization_code", "redirect_uri": BACK, "code_verifier": VERIFIER}
    given = usual | {"client_id": client_id, "code": sent_back(answered)["code"]} | changes
    return client_of().post("/oauth/token", given).json()


def connect(person, client_id, **options):
    return exchange(client_id, answer(person, client_id, **options))
