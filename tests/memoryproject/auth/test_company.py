"""Company sign-in, against a real OpenID provider on loopback."""

import secrets
from contextlib import contextmanager
from unittest import mock
from urllib.parse import parse_qs, urlsplit

import httpx2
import oidc_provider_mock
import pytest
from django.core import mail
from oidc_provider_mock import _app, _storage

from accounts.errors import Conflict
from accounts.members import people
from accounts.models import Tenant, User
from benchmarks.harness.processes import free_port
from memoryproject.operations.accounts import deletion, invitations
from tests.memoryproject.auth.people import (
    PASSWORD,
    address_of,
    log_in,
    mailed_link,
    new_address,
    new_person,
    person_in,
)
from tests.support.browser import client_of


@pytest.fixture(scope="module")
def issuer():
    with pytest.MonkeyPatch.context() as patch, oidc_provider_mock.run_server_in_thread() as server:
        patch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
        yield f"http://localhost:{server.server_port}"


@pytest.fixture(autouse=True)
def company(configure, issuer):
    configure(
        OIDC_ISSUER=issuer,
        OIDC_RP_CLIENT_ID="memory",
        OIDC_RP_CLIENT_SECRET="secret",
        OIDC_AUDIENCE="memory",
        SIGNUP_MODE="open",
    )


def employee(issuer, **claims):
    subject = secrets.token_hex(6)
    httpx2.put(f"{issuer}/users/{subject}", json=claims, trust_env=False).raise_for_status()
    return subject


def callback_for(client, subject, **form):
    provider = client.get("/auth/oidc/login?next=/account/keys/")["Location"]
    assert parse_qs(urlsplit(provider).query)["code_challenge_method"] == ["S256"]
    return httpx2.post(provider, data={"sub": subject, **form}, trust_env=False).headers["Location"]


def come_in(client, subject, **form):
    return client.get(callback_for(client, subject, **form))


@contextmanager
def signing(aud=("memory",), **changes):
    """The provider signs its tokens otherwise."""
    usual = _app.OpenIDCode.get_jwt_config
    with mock.patch.multiple(
        _app.OpenIDCode,
        get_jwt_config=lambda *given: usual(*given) | changes,
        get_audiences=lambda *_: list(aud),
    ):
        yield


def test_a_person_is_known_by_subject_and_never_by_address(issuer):
    local = new_person()
    invitations.invite(email=address_of(local), by=None, tenant=local.membership.tenant)
    first, again = client_of(), client_of()
    subject = employee(issuer, email=address_of(local), email_verified=True, name="Ada")
    assert come_in(first, subject)["Location"] == "/account/keys/"
    httpx2.put(f"{issuer}/users/{subject}", json={"email": "new@example.test"}, trust_env=False)
    come_in(again, subject)
    person = person_in(again)
    assert person == person_in(first) != local.membership.user
    assert (str(person), person.first_name, person.is_operator) == (
        "new@example.test",
        "Ada",
        False,
    )
    assert person.memberships.get().tenant != local.membership.tenant


@pytest.mark.parametrize(
    ("ours", "theirs", "cause"),
    [
        ({}, {"iss": "https://other.example.test"}, "Invalid issuer"),
        ({"OIDC_AUDIENCE": "another"}, {}, "another audience"),
        ({}, {"aud": ["another"]}, "another audience"),
        ({}, {"aud": ["memory", "another"]}, "another audience"),
        ({"OIDC_ALGORITHMS": ["ES256"]}, {}, "algorithm is not allowed"),
        (
            {},
            {"alg": "HS256", "key": "a shared secret of thirty-two bytes"},
            "algorithm is not allowed",
        ),
        ({}, {"exp": -3600}, "expired"),
    ],
)
def test_a_wrong_token_is_refused(configure, issuer, ours, theirs, cause):
    configure(**ours)
    client, subject = client_of(), employee(issuer)
    with signing(**theirs):
        response = come_in(client, subject)
    assert (response.status_code, cause in response.text) == (403, True), response.text
    assert not User.objects.filter(subject=subject).exists()


def test_an_answer_counts_once_and_only_in_the_browser_that_asked(issuer):
    client = client_of()
    callback = callback_for(client, employee(issuer))
    assert client_of().get(callback).status_code == 403
    assert client.get(callback).status_code == 302
    assert client.get(callback).status_code == 403
    assert client.get("/auth/oidc/callback?error=access_denied").status_code == 403
    assert person_in(client)
    assert "prompt=login" in client.get("/auth/oidc/login")["Location"]


def test_a_tenant_is_joined_only_by_following_the_invitation(configure, issuer, owner):
    configure(SIGNUP_MODE="invite_only")
    address, client = new_address(), client_of()
    invitations.invite(email=address, by=None, tenant=owner.membership.tenant)
    subject = employee(issuer, email=address, email_verified=True)
    assert come_in(client, subject).status_code == 403
    client.get(mailed_link(address))
    come_in(client, subject)
    assert person_in(client).memberships.get().tenant == owner.membership.tenant


def test_an_invitation_to_the_service_admits_a_verified_address(configure, issuer, owner):
    configure(SIGNUP_MODE="invite_only")
    address, client = new_address(), client_of()
    for tenant in (owner.membership.tenant, None):
        invitations.invite(email=address, by=None, tenant=tenant)
    assert come_in(client, employee(issuer, email=address)).status_code == 403
    come_in(client, employee(issuer, email=address, email_verified=True))
    assert person_in(client).memberships.get().tenant != owner.membership.tenant


def test_an_invitation_to_a_suspended_tenant_does_not_stop_a_sign_in(issuer, owner):
    address, client = new_address(), client_of()
    subject = employee(issuer, email=address)
    come_in(client_of(), subject)
    invitations.invite(email=address, by=None, tenant=owner.membership.tenant)
    Tenant.objects.filter(pk=owner.principal.tenant_id).update(state="suspended")
    client.get(mailed_link(address))
    come_in(client, subject)
    assert person_in(client).memberships.count() == 1


def test_an_unverified_address_names_nobody_and_takes_no_invitation_with_it(issuer, owner):
    address, client = new_address(), client_of()
    come_in(client, employee(issuer, email=address))
    with pytest.raises(Conflict, match=person_in(client).handle.hex):
        people.find(address)
    invitations.invite(email=address, by=None, tenant=owner.membership.tenant)
    deletion.delete_account(person_in(client), deletion.Confirmation(phrase=deletion.PHRASE))
    assert client_of().get(mailed_link(address)).status_code == 200


def test_a_sign_in_is_as_recent_as_the_provider_says(issuer):
    client, subject = client_of(), employee(issuer)
    with mock.patch.object(_storage.AuthorizationCode, "get_auth_time", return_value=1_000_000):
        come_in(client, subject)
    assert client.get("/account/delete/")["Location"].startswith("/account/again/")
    assert "max_age=0" in client.get("/auth/oidc/login")["Location"]
    come_in(client, subject)
    assert client.get("/account/delete/").status_code == 200


def test_a_listed_identity_is_an_operator_and_needs_no_invitation(configure, issuer):
    client, subject = client_of(), employee(issuer)
    configure(SIGNUP_MODE="invite_only", OPERATOR_IDENTITIES=[(issuer, subject)])
    come_in(client, subject)
    assert person_in(client).is_operator
    with pytest.raises(Conflict):
        people.set_operator(person_in(client), False)
    configure(OPERATOR_IDENTITIES=[("https://other.example.test", subject)])
    assert not person_in(client).is_operator


def test_an_employee_cannot_give_themselves_a_password_that_outlasts_the_job(issuer):
    client, address, later = client_of(), new_address(), client_of()
    come_in(client, employee(issuer, email=address, email_verified=True))
    later.post("/account/password/reset/", {"email": address})
    assert mail.outbox == []
    for page in ("email", "password/set", "2fa/totp/activate"):
        assert client.post(f"/account/{page}/").status_code == 403
    person = person_in(client)
    person.email = address
    person.set_password(PASSWORD)
    person.save()
    assert "Use company sign-in" in log_in(later, address).text
    assert person_in(later) is None


def test_a_provider_that_is_away_or_misnamed_is_reported(configure, issuer):
    for address, status in (
        ("", 404),
        (f"{issuer}/", 500),
        (f"http://127.0.0.1:{free_port()}", 503),
    ):
        configure(OIDC_ISSUER=address)
        assert client_of().get("/auth/oidc/login").status_code == status
