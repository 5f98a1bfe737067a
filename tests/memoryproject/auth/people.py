"""People with addresses and passwords, and the mail that they get."""

import re
import secrets

from allauth.account.models import EmailAddress
from django.core import mail

from accounts.models import Membership, User
from accounts.tenants import new_tenant_for, principal_of
from tests.support.cast import Caller

PASSWORD = "quince and walnut"


def new_address():
    return f"{secrets.token_hex(5)}@example.test"


def new_person(joining=None, role="member"):
    """The owner of a new tenant, or someone in the tenant of `joining`."""
    user = User.objects.create_user(secrets.token_hex(8), new_address(), PASSWORD)
    EmailAddress.objects.create(user=user, email=user.email, primary=True, verified=True)
    if joining:
        member = Membership.objects.create(tenant=joining.membership.tenant, user=user, role=role)
    else:
        member = new_tenant_for(user)
    return Caller(member, principal_of(member))


def address_of(caller):
    return caller.membership.user.email


def mailed_link(address):
    """The path of the link in their latest mail."""
    last = [message for message in mail.outbox if message.to == [address]][-1]
    return re.search(r"https?://[^/\s]+(/\S+)", last.body)[1]


def log_in(client, address, password=PASSWORD):
    return client.post("/account/login/", {"login": address, "password": password})


def person_in(client):
    return User.objects.filter(pk=client.session.get("_auth_user_id")).first()
