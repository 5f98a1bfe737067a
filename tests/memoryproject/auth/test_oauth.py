"""OAuth for MCP clients, from the 401 to a revoked token."""

import base64
import json
import re
import ssl
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from allauth.idp.oidc.models import Client, Token
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from django.test import RequestFactory
from django.utils import timezone

from accounts.errors import Forbidden, Unauthenticated
from accounts.members import tidying
from accounts.models import Membership, Tenant
from accounts.models.people import Grant
from accounts.principal import Trust
from memoryproject.web.http import mcp_caller
from tests.memoryproject.auth.oauth_flow import (
    BACK,
    BOTH,
    answer,
    ask,
    connect,
    exchange,
    register,
    sent_back,
)
from tests.memoryproject.auth.people import new_person
from tests.support.browser import client_of


@pytest.fixture
def client_id():
    return register().json()["client_id"]


def refresh(client_id, tokens, **more):
    given = {"client_id": client_id, "refresh_token": tokens["refresh_token"], **more}
    return client_of().post("/oauth/token", {"grant_type": "refresh_token"} | given).json()


def caller(tokens, host="localhost"):
    headers = {"Authorization": f"Bearer {tokens['access_token']}", "Host": host}
    return mcp_caller(RequestFactory().post("/mcp", headers=headers))


def test_a_token_is_for_the_tenant_chosen_and_stays_so_when_refreshed(owner, client_id):
    person = new_person()
    Membership.objects.create(tenant=owner.membership.tenant, user=person.membership.user)
    own = connect(person, client_id)
    shared = connect(person, client_id, form={"tenant": owner.membership.tenant.slug})
    renewed = refresh(client_id, shared)
    assert caller(own) == person.principal
    assert (caller(renewed).tenant_id, caller(renewed).trust) == (
        owner.principal.tenant_id,
        Trust.AGENT,
    )


@pytest.mark.parametrize("replayed", ["first", "second", "code"])
def test_a_replay_ends_its_whole_family_and_no_other(client_id, replayed):
    person = new_person()
    answered, unrelated = answer(person, client_id), connect(person, client_id)
    family = {"first": exchange(client_id, answered)}
    family["second"] = refresh(client_id, family["first"])
    family["third"] = refresh(client_id, family["second"])
    assert caller(family["third"]) == person.principal
    if replayed == "code":
        assert exchange(client_id, answered)["error"] == "invalid_grant"
    else:
        assert refresh(client_id, family[replayed])["error"] == "invalid_grant"
    for tokens in family.values():
        with pytest.raises(Unauthenticated):
            caller(tokens)
    assert refresh(client_id, family["third"])["error"] == "invalid_grant"
    assert caller(refresh(client_id, unrelated)) == person.principal


def test_a_refused_refresh_does_not_spend_the_token(owner, client_id):
    tokens = connect(owner, client_id)
    assert refresh(client_id, tokens, scope="everything")["error"] == "invalid_scope"
    assert caller(refresh(client_id, tokens)) == owner.principal


@pytest.mark.parametrize("scope", ["offline_access", "memory:read offline_access memory:write"])
def test_asking_for_offline_access_does_no_harm(owner, client_id, scope):
    tokens = connect(owner, client_id, scope=scope, prompt="consent")
    assert caller(refresh(client_id, tokens, scope=scope)) == owner.principal


def test_nobody_consents_for_a_tenant_that_is_not_theirs(owner, client_id):
    response = answer(new_person(), client_id, form={"tenant": owner.membership.tenant.slug})
    assert response.status_code == 404
    assert not Token.objects.filter(client=client_id).exists()


def test_a_person_may_allow_only_reading_or_nothing(owner, client_id):
    tokens = connect(owner, client_id, form={"scopes": ["memory:read"]})
    assert caller(tokens).read_only
    assert refresh(client_id, tokens, scope=" ".join(BOTH))["error"] == "invalid_scope"
    assert "Location" not in answer(owner, client_id, scope="memory:read")
    denied = sent_back(answer(owner, client_id, form={"action": "cancel"}))
    assert denied == {"error": "access_denied", "state": "s", "iss": "http://localhost"}


def test_a_token_for_another_resource_is_neither_issued_nor_accepted(owner, client_id):
    other = "https://other.example.test/mcp"
    assert "issued only for" in ask(client_of(owner), client_id, resource=other).text
    assert (
        exchange(client_id, answer(owner, client_id), resource=other)["error"] == "invalid_target"
    )
    for resource in ("http://localhost/mcp?toolset=graph", "http://localhost/", None):
        tokens = connect(owner, client_id, resource=resource)
        assert caller(tokens) == owner.principal
        with pytest.raises(Unauthenticated, match="not issued for"):
            caller(tokens, host="127.0.0.1")
    headers = {"Authorization": f"Bearer {tokens['access_token']}"}
    assert client_of().post("/api/v1/ingest", headers=headers).status_code == 401


@pytest.mark.parametrize("end", ["disconnect", "revoke", "leave", "new password"])
def test_what_ends_a_token_ends_its_refresh_too(client_id, end):
    person = new_person(new_person())
    tokens, browser = connect(person, client_id), client_of(person)
    (listed,) = browser.get("/api/v1/account/clients").json()["result"]
    assert (listed["name"], listed["returns_to"]) == ("Notes", "app.example.test")
    if end == "disconnect":
        assert (
            client_of(new_person(person))
            .delete(f"/api/v1/account/clients/{listed['id']}")
            .status_code
            == 404
        )
        browser.post("/account/clients/", {"action": "disconnect_client", "id": listed["id"]})
    elif end == "revoke":
        client_of().post(
            "/oauth/revoke", {"client_id": client_id, "token": tokens["refresh_token"]}
        )
    elif end == "leave":
        browser.delete(f"/api/v1/account/members/{person.principal.author}")
    else:
        person.membership.user.set_password("another")
        person.membership.user.save()
    with pytest.raises(Unauthenticated):
        caller(tokens)
    assert refresh(client_id, tokens)["error"] == "invalid_grant"


def test_expiry_and_suspension_are_refused(client_id):
    owner = new_person()
    tokens = connect(owner, client_id)
    Tenant.objects.filter(pk=owner.principal.tenant_id).update(state="suspended")
    with pytest.raises(Forbidden):
        caller(tokens)
    assert ask(client_of(owner), client_id).status_code == 403
    Token.objects.filter(client=client_id, type="at").update(expires_at=timezone.now())
    with pytest.raises(Unauthenticated):
        caller(tokens)


def test_a_code_needs_its_verifier_and_works_once(owner, client_id):
    answered = answer(owner, client_id)
    assert exchange(client_id, answered, code_verifier="w" * 50)["error"] == "invalid_grant"
    assert "access_token" in exchange(client_id, answered)
    assert exchange(client_id, answered)["error"] == "invalid_grant"


@pytest.mark.parametrize(
    "changes",
    [
        {"response_type": "token"},
        {"code_challenge": None},
        {"code_challenge_method": "plain"},
        {"redirect_uri": "https://other.example.test/back"},
        {"redirect_uri": "http://["},
        {"resource": "http://["},
        {"scope": "openid", "prompt": "none"},
        {"client_id": "unknown"},
        {"client_id": "\0"},
    ],
)
def test_a_bad_request_gets_no_consent_form_and_no_code(owner, client_id, changes):
    response = ask(client_of(owner), **{"client_id": client_id} | changes)
    assert 'name="request"' not in response.text
    assert 'id="failure"' in response.text or "error" in sent_back(response)


@pytest.mark.parametrize("path", ["/oauth/token", "/oauth/revoke"])
def test_unreadable_credentials_are_refused(path):
    headers = {"Authorization": "Basic " + base64.b64encode(b"a\0b:secret").decode()}
    given = {"grant_type": "refresh_token", "refresh_token": "x", "token": "x"}
    assert client_of().post(path, given, headers=headers).json()["error"] == "invalid_request"


def test_consent_needs_a_person_and_our_own_form(owner, client_id):
    assert ask(client_of(), client_id)["Location"].startswith("/account/login/?next=")
    browser = client_of(owner, enforce_csrf_checks=True)
    signed = re.search(r'name="request" value="([^"]+)"', ask(browser, client_id).text)[1]
    assert (
        browser.post("/oauth/authorize", {"request": signed, "action": "grant"}).status_code == 403
    )


def test_registration_takes_what_real_clients_send_and_no_more(owner):
    device = "urn:ietf:params:oauth:grant-type:device_code"
    kinds = ["authorization_code", "client_credentials", device]
    made = register(
        scope="its_own", grant_types=kinds, token_endpoint_auth_method="client_secret_post"
    ).json()
    assert (made["scope"].split(), made["grant_types"]) == (BOTH, ["authorization_code"])
    answered = answer(owner, made["client_id"])
    assert exchange(made["client_id"], answered)["error"] == "invalid_client"
    assert caller(exchange(made["client_id"], answered, client_secret=made["client_secret"]))
    assert (
        exchange(made["client_id"], answered, grant_type=kinds[1])["error"]
        == "unsupported_grant_type"
    )
    assert (
        register(redirect_uris=["cursor://mcp/back", "http://localhost:3000/"]).status_code == 201
    )
    for unsafe in (
        "javascript:alert(1)",
        "http://app.example.test/",
        "/back",
        f"{BACK}\0",
        "",
        BACK * 999,
    ):
        assert register(redirect_uris=[unsafe]).status_code == 400
    assert client_of().post("/oauth/register", "[" * 5000, "application/json").status_code == 400


def test_tidying_keeps_clients_that_were_used(owner, client_id):
    unused, tokens = register().json()["client_id"], connect(owner, client_id)
    Client.objects.update(created_at=timezone.now() - timedelta(days=31))
    tidying.tidy()
    assert caller(tokens)
    Token.objects.filter(client=client_id).update(expires_at=timezone.now())
    tidying.tidy()
    assert [one.pk for one in Client.objects.filter(pk__in=[unused, client_id])] == [client_id]
    assert not Grant.objects.filter(membership=owner.membership).exists()


@pytest.fixture
def publisher(tmp_path, monkeypatch):
    """Serves a client document over TLS on loopback, and counts its readers."""
    key, name = (
        ec.generate_private_key(ec.SECP256R1()),
        x509.Name.from_rfc4514_string("CN=localhost"),
    )
    now = datetime.now(UTC)
    certificate = (
        x509.CertificateBuilder(
            name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1)
        )
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, path = serialization.Encoding.PEM, tmp_path / "localhost.pem"
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    path.write_bytes(private + certificate.public_bytes(pem))
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(path))

    class Document(BaseHTTPRequestHandler):
        def do_GET(self):
            server.reads += 1
            self.send_response(200)
            self.end_headers()
            self.wfile.write(
                json.dumps({"client_id": server.url, "redirect_uris": [BACK]}).encode()
            )

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(path)
    with HTTPServer(("127.0.0.1", 0), Document) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.url, server.reads = f"https://localhost:{server.server_port}/client.json", 0
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_client_documents_are_fetched_only_from_listed_hosts(configure, owner, publisher):
    configure(IDP_OIDC_CIMD_ENABLED=True, IDP_OIDC_CIMD_ALLOWED_HOSTS=["127.0.0.1"])
    assert "cannot be connected" in ask(client_of(owner), publisher.url).text
    assert publisher.reads == 0
    configure(IDP_OIDC_CIMD_ALLOWED_HOSTS=["localhost"])
    assert caller(connect(owner, publisher.url)) == owner.principal
    assert publisher.reads == 1
