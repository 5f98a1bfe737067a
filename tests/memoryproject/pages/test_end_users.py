"""An application's end users, as its owner sees them."""

import json
import re

import pytest

from tests.memoryproject.pages.reading import fact_id, link, text_of
from tests.support.browser import client_of
from tests.support.operators import new_person

ANN = "ann+1@example.com"


@pytest.fixture
def client(owner):
    owner.ingest("The office gate is grey.", project="home")
    owner.ingest("The garden gate is green.", project="home", user_id=ANN)
    owner.ingest("The farm gate is red.", project="home", user_id="bo")
    return client_of(owner)


@pytest.fixture
def anns(client):
    """Where her pages are."""
    return link(client.get(link(client.get("/memory/"), "See the end users")), ANN)


def test_they_are_listed_by_id_and_found_by_its_start(owner, client):
    def listed(query):
        return re.findall(r"(\S+) 1 message since", text_of(client.get(f"/memory/users?{query}")))

    assert [listed(query) for query in ("", "prefix=b", "prefix=%25")] == [[ANN, "bo"], ["bo"], []]


def test_every_page_and_its_links_stay_in_one_users_memory(client, anns):
    for address in ("", "search?query=gate", "library", "changes"):
        page = client.get(anns + address)
        assert f"End user {ANN}" in text_of(page)
        assert set(re.findall(r"gate is (\w+)", text_of(page))) == {"green"}
        leaving = re.findall(rf'<a [^>]*href="(?!{anns})/[^>]*>(?:<[^>]*>)*([^<]*)', page.text)
        assert leaving[1:] == ["Account", "All end users"]  # After the tenant's name.
    assert client.get(link(page, "Account")).status_code == 200


def test_a_correction_binds_neither_the_user_nor_the_application(owner, client, anns):
    ann = owner.for_user(ANN)
    wrong = fact_id(ann, "I live in Olso.", t_ref="2020-01-01")
    client.post(f"{anns}{wrong}/correct", {"content": "I live in Oslo."})
    ann.catch_up()
    ann.remember("I moved to Graz.")
    standing = {item["content"]: item["status"] for item in ann.recall("Where do I live?")}
    assert (standing["I live in Oslo."], standing["I moved to Graz."]) == ("past", "current")
    assert owner.call("erase", user_id=ANN, confirmed=True)["result"]["episodes"] == 4


def test_an_export_is_of_one_user(client):
    download = client.get(link(client.get("/memory/users"), "Export"))
    lines = b"".join(download).decode()
    assert json.loads(lines.splitlines()[0])["user_id"] == ANN
    assert set(re.findall(r"gate is (\w+)", lines)) == {"green"}


@pytest.mark.parametrize("query", ["", "?user_id=", "?user_id=+"])
def test_naming_nobody_exports_and_erases_nothing(owner, client, query):
    replies = client.get(f"/memory/users/export{query}"), client.post(f"/memory/users/erase{query}")
    assert [reply.status_code for reply in replies] == [400, 400]
    assert owner.contents("gate") == ["The office gate is grey."]


def test_erasing_one_spares_the_rest_and_closes_their_pages(owner, client, anns):
    address = link(client.get("/memory/users"), "Erase")
    assert "This erases 1 fact in 1 message" in text_of(client.get(address))
    assert client_of(owner, minutes_ago=600).post(address).url.startswith("/account/again/")
    assert ANN not in client.post(address, follow=True).text
    assert client.post(f"{anns}library/erase?project=home").status_code == 404
    left = [owner.contents("gate", user_id=user) for user in (None, ANN, "bo")]
    assert left == [["The office gate is grey."], [], ["The farm gate is red."]]


def test_a_tag_opens_nothing_to_another_tenant(anns):
    outsider = new_person()
    own = re.sub("/m/[^/]+", f"/m/{outsider.membership.tenant.slug}", anns)
    assert [client_of(outsider).get(address).status_code for address in (anns, own)] == [403, 404]
