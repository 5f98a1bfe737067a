"""Local accounts, links and sessions."""

import re
import time
from contextlib import nullcontext
from datetime import timedelta
from unittest import mock

import pytest
from allauth.mfa.models import Authenticator
from allauth.mfa.totp.internal.auth import format_hotp_value, hotp_value
from django.core import mail
from django.db import connection
from django.test import override_settings
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from accounts import keys
from accounts.errors import Conflict, NotFound, Unauthenticated
from accounts.members import links, people, tidying
from accounts.models import AuditEntry, User
from accounts.models.people import BrowserSession, CacheEntry, Invitation, SignInLink
from benchmarks.harness.processes import free_port
from memoryproject.auth.signin import sessions
from memoryproject.operations.accounts import invitations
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


def sign_up(client, address, password=PASSWORD):
    return client.post("/account/signup/", {"email": address, "password1": password})


def test_open_sign_up_needs_a_verified_address_and_gives_a_planned_tenant(configure):
    configure(SIGNUP_MODE="open")
    client, address = client_of(), f"local@{new_address().replace('@', '.')}"
    assert "too short" in sign_up(client, address, "quince").text
    sign_up(client, address)
    log_in(client, address)
    assert person_in(client) is None
    client.post(mailed_link(address))
    log_in(client, address)
    person = person_in(client)
    (member,) = person.memberships.all()
    assert (member.role, member.tenant.plan.name, person.is_operator) == ("owner", "default", False)
    assert "local" not in person.username + member.tenant.slug


def test_without_an_invitation_nobody_signs_up():
    address = new_address()
    assert "by invitation" in sign_up(client_of(), address).text
    assert not User.objects.filter(email=address).exists()


def test_an_invitation_admits_only_its_address_and_only_once(owner):
    client, late, address = client_of(), client_of(), new_address()
    invitations.invite(
        email=address.upper(), by=None, tenant=owner.membership.tenant, role="member"
    )
    link = mailed_link(address)
    assert address in client.get(link).text
    late.get(link)
    sign_up(client, "someone.else@example.test")
    person = person_in(client)
    assert person.email == address
    assert [(one.tenant, one.role) for one in person.memberships.all()] == [
        (owner.membership.tenant, "member")
    ]
    assert "by invitation" in sign_up(late, address).text
    assert late.get(link).status_code == 404


def test_someone_with_an_account_accepts_only_their_own_invitation(owner):
    guest, other = new_person(), new_person()
    invitations.invite(email=address_of(guest), by=None, tenant=owner.membership.tenant)
    link, client = mailed_link(address_of(guest)), client_of(guest)
    assert client_of().post(link).status_code == 401
    assert client_of(other).post(link).status_code == 403
    assert client.post(link).status_code == 302
    assert client.session[sessions.TENANT] == owner.principal.tenant_id


def test_an_expired_invitation_is_refused():
    sent, link = invitations.invite(email=new_address(), by=None)
    Invitation.objects.filter(pk=sent.pk).update(expires_at=timezone.now())
    assert client_of().get(link).status_code == 404


def test_a_reset_ends_the_old_password_and_its_sessions():
    person, client = new_person(), client_of()
    earlier = client_of(person)
    client.post("/account/password/reset/", {"email": address_of(person)})
    form = client.get(mailed_link(address_of(person)))["Location"]
    client.post(form, {"password1": "pear and hazelnut", "password2": "pear and hazelnut"})
    assert earlier.get("/account/email/").status_code == 302
    assert log_in(client, address_of(person)).status_code == 200
    log_in(client, address_of(person), "pear and hazelnut")
    assert person_in(client) == person.membership.user


@pytest.mark.parametrize("keep", [{}, {"keep_keys": "on"}])
@pytest.mark.parametrize("is_reset", [True, False])
def test_a_new_password_ends_the_persons_keys_unless_they_keep_them(is_reset, keep):
    teammate = new_person()
    person = new_person(teammate)
    own, other = person.key(), teammate.key()
    client, form = client_of(person), "/account/password/change/"
    if is_reset:
        client = client_of()
        client.post("/account/password/reset/", {"email": address_of(person)})
        form = client.get(mailed_link(address_of(person)))["Location"]
    passwords = dict.fromkeys(("password1", "password2"), "pear and hazelnut")
    page = client.post(form, passwords | keep | {"oldpassword": PASSWORD}, follow=True)
    assert ("Your API keys were revoked (1)" in page.text) == (not keep)
    with nullcontext() if keep else pytest.raises(Unauthenticated):
        assert keys.authenticate(own)
    assert keys.authenticate(other)


def test_claiming_an_address_neither_reserves_it_nor_draws_its_resets(configure):
    configure(SIGNUP_MODE="open")
    claimant, address, client = new_person(), new_address(), client_of()
    client_of(claimant).post("/account/email/", {"action_add": "", "email": address})
    mail.outbox.pop()
    client.post("/account/password/reset/", {"email": address})
    assert mail.outbox == []
    sign_up(client, address)
    client.post("/account/password/reset/", {"email": address})
    assert "/password/reset/key/" in mailed_link(address)
    assert User.objects.get(emailaddress__email=address) != claimant.membership.user


def mail_server_down():
    smtp = "django.core.mail.backends.smtp.EmailBackend"
    return override_settings(EMAIL_BACKEND=smtp, EMAIL_HOST="127.0.0.1", EMAIL_PORT=free_port())


def test_a_mail_server_that_is_down_is_reported():
    with mail_server_down():
        response = client_of().post("/account/password/reset/", {"email": address_of(new_person())})
    assert (response.status_code, "could not be sent" in response.text) == (503, True)


@pytest.mark.parametrize("retry", ["resend", "sign in"])
def test_after_a_mail_failure_a_retry_sends_the_mail(configure, retry):
    configure(SIGNUP_MODE="open")
    client, address = client_of(), new_address()
    with mail_server_down():
        failed = [sign_up(client, address), client.post("/account/resend/", {"email": address})]
    for page in failed:
        assert (page.status_code, f'value="{address}"' in page.text) == (503, True)
    if retry == "resend":
        client.post("/account/resend/", {"email": address})
    else:
        log_in(client, address)
    assert client.post("/account/resend/", {"email": address}).status_code == 429
    (letter,) = mail.outbox
    assert User.objects.get(email=address).username not in letter.body
    client.post(mailed_link(address))
    log_in(client, address)
    assert person_in(client).email == address


def test_resending_tells_nothing_of_an_account_and_mails_no_confirmed_one():
    for address in (address_of(new_person()), new_address()):
        page = client_of().post("/account/resend/", {"email": address}, follow=True)
        assert f"If {address} is waiting" in page.text
    assert mail.outbox == []


def test_a_notice_that_cannot_be_mailed_does_not_hide_a_new_password():
    person = new_person()
    client, other = client_of(person), client_of(person)
    passwords = dict.fromkeys(("password1", "password2"), "pear and hazelnut")
    with mail_server_down():
        changed = client.post("/account/password/change/", passwords | {"oldpassword": PASSWORD})
    assert changed.status_code == 302
    assert (person_in(client), person_in(other)) == (person.membership.user, None)


def test_a_second_factor_is_asked_for_and_stored_encrypted(configure):
    def code(steps=0):
        return {"code": format_hotp_value(hotp_value(secret, int(time.time()) // 30 + steps))}

    person, client = new_person(), client_of()
    setting_up = client_of(person)
    secret = re.search(r"\b[A-Z2-7]{32}\b", setting_up.get("/account/2fa/totp/activate/").text)[0]
    setting_up.post("/account/2fa/totp/activate/", code())
    assert secret not in str(
        Authenticator.objects.get(user=person.membership.user, type="totp").data
    )
    assert log_in(client, address_of(person))["Location"] == "/account/2fa/authenticate/"
    client.post("/account/2fa/authenticate/", {"code": "not it"})
    assert person_in(client) is None
    client.post("/account/2fa/authenticate/", code(1))
    assert person_in(client) == person.membership.user
    configure(API_KEY_PEPPER="another pepper")
    assert client.get("/account/2fa/").status_code == 200


def test_a_change_of_credentials_signs_everyone_else_out_and_is_audited():
    def add_a_factor():
        secret = re.search(r"\b[A-Z2-7]{32}\b", client.get("/account/2fa/totp/activate/").text)[0]
        code = format_hotp_value(hotp_value(secret, int(time.time()) // 30))
        client.post("/account/2fa/totp/activate/", {"code": code})

    person, bystander = new_person(), client_of(new_person())
    client = client_of(person)
    passwords = dict.fromkeys(("password1", "password2"), "pear and hazelnut")
    for change in (
        add_a_factor,
        lambda: client.post("/account/2fa/recovery-codes/generate/"),
        lambda: client.post("/account/2fa/totp/deactivate/"),
        lambda: client.post("/account/password/change/", passwords | {"oldpassword": PASSWORD}),
    ):
        other, thief = client_of(person), client_of()
        thief.cookies["memory_session"] = client.cookies["memory_session"].value
        assert person_in(other) == person_in(thief) == person.membership.user
        change()
        statuses = [each.get("/account/2fa/").status_code for each in (other, thief, client)]
        assert statuses == [302, 302, 200]
    assert person_in(bystander)
    entries = AuditEntry.objects.filter(actor=person.principal.author).order_by("pk")
    assert list(dict.fromkeys(entry.action for entry in entries)) == [
        *("two_factor.add", "two_factor.reset", "two_factor.remove", "password.change")
    ]


def test_guesses_are_counted_in_the_database():
    address = address_of(new_person())
    for port in range(5):
        log_in(client_of(headers={"Host": f"localhost:{8000 + port}"}), address, "a wrong guess")
    assert "Too many failed" in log_in(client_of(), address).text
    CacheEntry.objects.all().delete()
    assert log_in(client_of(), address).status_code == 302


def test_a_link_survives_a_preview_and_works_once(owner):
    link, client = links.new_link(owner.membership), client_of()
    assert client.get(link).status_code == 200
    assert person_in(client) is None
    client.post(link)
    assert client.session[sessions.TENANT] == owner.principal.tenant_id
    stale = links.new_link(owner.membership)
    SignInLink.objects.update(expires_at=timezone.now())
    for refused in (link, stale, "/account/link/", "/account/link/?token=%00"):
        assert client_of().post(refused).status_code == 403


@pytest.mark.parametrize(
    ("visits", "alive"),
    [([59], True), ([61], False), ([50, 100, 149], True), ([50, 100, 149, 151], False)],
)
def test_a_session_ends_when_idle_and_when_old(configure, visits, alive):
    configure(SESSION_IDLE_SECONDS=3600, SESSION_MAX_SECONDS=9000)
    client, start = client_of(), timezone.now()
    log_in(client, address_of(new_person()))
    for minutes in visits:
        now = start + timedelta(minutes=minutes)
        with (
            mock.patch("django.utils.timezone.now", return_value=now),
            mock.patch.object(sessions, "time", mock.Mock(time=now.timestamp)),
        ):
            response = client.get("/account/email/")
    assert (response.status_code == 200) == alive


def test_giving_the_password_again_makes_a_session_recent():
    client = client_of(new_person(), minutes_ago=11)
    assert "reauthenticate" in client.get("/account/2fa/totp/activate/")["Location"]
    form = client.get("/account/again/?next=/account/delete/")["Location"]
    assert client.post(form, {"password": PASSWORD})["Location"] == "/account/delete/"
    assert time.time() - client.session[sessions.PROVED_AT] < sessions.RECENT_SECONDS


def test_operators_are_named_only_by_a_proven_address():
    person, squatter = new_person().membership.user, new_person().membership.user
    squatter.emailaddress_set.update(verified=False)
    with pytest.raises(NotFound):
        people.find(squatter.email)
    people.set_operator(people.find(person.email.upper()), True)
    assert person in people.operators()
    people.set_operator(people.find(person.handle.hex), False)
    assert person not in people.operators()
    User.objects.create(
        username=new_address(),
        issuer="x",
        subject=person.email,
        company_email=person.email,
        company_email_verified=True,
    )
    with pytest.raises(Conflict):
        people.find(person.email)


def test_tidying_removes_only_what_has_expired(owner):
    kept, old = client_of(owner), client_of(owner)
    BrowserSession.objects.filter(pk=old.session.session_key).update(expire_date=timezone.now())
    link = links.new_link(owner.membership)
    tidying.tidy_now_and_then()
    assert not BrowserSession.objects.filter(pk=old.cookies["memory_session"].value).exists()
    assert person_in(kept)
    assert client_of().get(link).status_code == 200
    with CaptureQueriesContext(connection) as queries:
        tidying.tidy_now_and_then()
    assert [query["sql"].split()[0] for query in queries] == ["SELECT"]
