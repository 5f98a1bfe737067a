"""What a hosted service says to browsers, whom it believes, and which settings it refuses."""

import os
import runpy
import secrets
import subprocess

import anyio
import httpx2
import pytest
from starlette.responses import JSONResponse

from accounts.errors import Misconfigured
from memoryproject.web.proxies import behind_proxies
from tests.support.browser import client_of
from tests.support.installation import COMMAND

PUBLIC = "https://memory.example.test"
pytestmark = pytest.mark.filterwarnings("ignore:.*found in sys.modules")


def read_settings(monkeypatch, module, **environment):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    return runpy.run_module(f"memoryproject.settings.{module}")


def test_the_deployment_check_is_clean_for_a_hosted_service(tmp_path):
    hosted = {
        "DATABASE_URL": f"postgresql:///memory?host={tmp_path}",
        "SECRET_KEY": secrets.token_hex(32),
        "MEMORY_MCP_API_KEY_PEPPER": secrets.token_hex(32),
        "MEMORY_MCP_HTTP_PUBLIC_BASE_URL": PUBLIC,
    }
    command = [COMMAND, "check", "--deploy", "--fail-level", "WARNING"]
    done = subprocess.run(command, env=os.environ | hosted, capture_output=True, text=True)
    assert "no issues (0 silenced)" in done.stdout, done.stderr


def test_a_public_https_address_is_enough_for_browsers(configure, monkeypatch):
    web = read_settings(monkeypatch, "web", MEMORY_MCP_HTTP_PUBLIC_BASE_URL=f"{PUBLIC}:443/")
    about = ("SECURE_", "CSRF_", "SESSION_", "PUBLIC_", "ALLOWED_")
    configure(**{name: value for name, value in web.items() if name.startswith(about)})
    client = client_of(headers={"Host": "memory.example.test"})
    assert client.get("/account/login/")["Location"] == f"{PUBLIC}/account/login/"
    assert client_of().get("/health/live").status_code == 200
    assert client_of().get("/account/login/").json()["kind"] == "Forbidden"
    page = client.get("/account/login/", secure=True)
    assert page.cookies["__Host-memory_csrf"]["secure"]
    assert "max-age=31536000" in page["Strict-Transport-Security"]
    assert "default-src 'self'" in page["Content-Security-Policy"]
    resource = client.get("/.well-known/oauth-protected-resource/mcp", secure=True).json()
    assert resource["resource"] == f"{PUBLIC}/mcp"


@pytest.mark.parametrize(
    ("peer", "seen"), [("10.1.1.1", ["http", "203.0.113.9"]), ("127.0.0.1", ["https", "127.0.0.1"])]
)
def test_only_listed_proxies_are_believed(configure, peer, seen):
    async def echo(scope, receive, send):
        await JSONResponse([scope["scheme"], scope["client"][0]])(scope, receive, send)

    async def ask():
        transport = httpx2.ASGITransport(behind_proxies(echo), client=(peer, 1))
        headers = {"X-Forwarded-For": "192.0.2.1, 203.0.113.9", "X-Forwarded-Proto": "http"}
        async with httpx2.AsyncClient(transport=transport, trust_env=False) as http:
            return (await http.get("http://localhost/", headers=headers)).json()

    configure(TRUSTED_PROXIES=["10.0.0.0/8"], SECURE_SSL_REDIRECT=True)
    assert anyio.run(ask) == seen


def test_errors_are_pages_for_people_and_json_for_programs():
    page = client_of().get("/nowhere")
    assert (page.status_code, 'id="failure"' in page.text) == (404, True)
    assert client_of().get("/api/v1/nowhere").json()["kind"] == "NotFound"


@pytest.mark.parametrize(
    ("module", "name", "value"),
    [
        ("web", "MEMORY_MCP_HTTP_PUBLIC_BASE_URL", "http://memory.example.test"),
        ("web", "MEMORY_MCP_HTTP_PUBLIC_BASE_URL", f"{PUBLIC}/memory"),
        ("web", "MEMORY_MCP_HTTP_PUBLIC_BASE_URL", f"{PUBLIC}:port"),
        ("web", "MEMORY_MCP_HTTP_TRUSTED_PROXY_CIDRS", "*"),
        ("web", "ALLOWED_ORIGINS", "https://*.example.test"),
        ("core", "MEMORY_MCP_HTTP_OPERATOR_IDENTITIES", "someone@example.test"),
        ("signin", "MEMORY_MCP_HTTP_SIGNUP_MODE", "closed"),
        ("signin", "MEMORY_MCP_HTTP_OIDC_ALLOWED_ALG", "RS256,HS256"),
        ("signin", "MEMORY_MCP_HTTP_OIDC_ISSUER", PUBLIC),
        ("signin", "MEMORY_MCP_HTTP_OAUTH_CLIENT_HOSTS", "*"),
        ("mail", "EMAIL_URL", "smtp://user:hunter2/x@mail.example.test"),
    ],
)
def test_a_bad_setting_is_refused_by_name(monkeypatch, module, name, value):
    with pytest.raises(Misconfigured, match=name) as refusal:
        read_settings(monkeypatch, module, **{name: value})
    assert "hunter2" not in str(refusal.value)


def test_mail_leaves_this_machine_encrypted(monkeypatch):
    remote = read_settings(monkeypatch, "mail", EMAIL_URL="smtp://me:a%40b@mail.example.test")
    assert [remote[f"EMAIL_{name}"] for name in ("USE_TLS", "PORT", "HOST_PASSWORD")] == [
        True,
        587,
        "a@b",
    ]
