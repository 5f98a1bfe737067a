import json

import pytest
from django.core.management import call_command

from accounts.errors import Invalid, NotFound
from tests.memoryproject.auth.people import (
    address_of,
    mailed_link,
    new_address,
    new_person,
    person_in,
)
from tests.support.browser import client_of


@pytest.fixture
def run(capsys):
    def result(*words):
        call_command(*words)
        return json.loads(capsys.readouterr().out)["result"]

    return result


def test_an_invitation_without_a_tenant_leads_to_a_new_one(run):
    address, client = new_address(), client_of()
    assert run("invite", address)["link"].endswith(mailed_link(address))
    client.get(mailed_link(address))
    client.post("/account/signup/", {"password1": "quince and walnut"})
    assert person_in(client).memberships.get().is_owner
    with pytest.raises(Invalid):
        run("invite", "nobody")


def test_operators_and_links_go_by_address(run):
    person, client = new_person(), client_of()
    entry = {"id": person.principal.author, "email": address_of(person)}
    assert entry in run("operators", "add", address_of(person))
    assert entry not in run("operators", "remove", address_of(person))
    client.post(run("sign_in", "--person", address_of(person))["link"])
    assert person_in(client) == person.membership.user
    with pytest.raises(NotFound):
        run("sign_in", "--person", new_address())
