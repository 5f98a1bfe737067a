"""Every kind of caller at every door. A route, tool, resource or prompt without one fails."""

from dataclasses import dataclass, replace
from pprint import pformat
from urllib.parse import urlsplit

import httpx2
import pytest
from django.urls import URLResolver, get_resolver, resolve
from mcp.shared.uri_template import UriTemplate
from rest_framework.views import APIView

from accounts.models import Tenant
from memoryproject.mcp.toolsets import MODULES, load
from memoryproject.toolsets.declaration import Channel
from tests.memoryproject.auth import oauth_flow
from tests.support.browser import client_of
from tests.support.operators import new_operator, new_person
from tests.system.access.doors import (
    DOORS,
    MEMBER,
    NO_KEY,
    OPERATOR,
    PERSON,
    PUBLIC,
    READER,
    WRITER,
)
from tests.system.access.household import MARK, furnish, inventory, tools_of
from tests.system.access.knocking import over_http, over_mcp

KEYED, SIGNED_IN = (READER, WRITER, NO_KEY), (PERSON, MEMBER, OPERATOR)


@dataclass
class Household:
    owner: object
    ids: dict
    http: httpx2.Client

    def knock(self, door, *, key=None, client, user_id=None):
        """How it went, and all that was said."""
        method, *where = door.request.format(**self.ids).split()
        arguments = self.filled(door.arguments)
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        if door.is_mcp:
            headers["Cookie"] = client.cookies.output(attrs=[], header="", sep=";").strip()
            where[0] += f"&user_id={user_id}" if user_id else ""
            return over_mcp(self.http, method, *where, arguments, headers)
        return over_http(client, method, *where, arguments, headers)

    def filled(self, value):
        match value:
            case dict():
                return {name: self.filled(each) for name, each in value.items()}
            case list():
                return list(map(self.filled, value))
        return value.format(**self.ids) if isinstance(value, str) else value

    def check(self, expected, *, key=None, client=None, user_id=None, may_read=False):
        """`expected(door)` is the outcome; or None where that door is not tried."""
        client, before, found = client or client_of(), inventory(self.owner), {}
        for door in DOORS:
            if (wanted := expected(door)) is None:
                continue
            outcome, said = self.knock(door, key=key, client=client, user_id=user_id)
            if outcome != wanted and not (wanted == "anything" and outcome != "fault"):
                found[door.request] = f"{outcome}, not {wanted}"
            if MARK in said.lower() and not (may_read and outcome == "ok"):
                found[door.request] = "shows the tenant's text"
        assert not found, pformat(found)
        assert inventory(self.owner) == before


@pytest.fixture(scope="module")
def home(site):
    owner = new_person()
    # The host is the test client's, for which OAuth tokens are issued.
    headers = {"Accept": "application/json, text/event-stream", "Host": "localhost"}
    with httpx2.Client(base_url=site, headers=headers, timeout=60, trust_env=False) as http:
        yield Household(owner, furnish(owner), http)


def routes(patterns, prefix=""):
    """Each route; and for the API, whose views name their methods, each method of it."""
    for pattern in patterns:
        route = prefix + str(pattern.pattern).removeprefix("^")
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, route)
        elif issubclass(view := getattr(pattern.callback, "view_class", object), APIView):
            methods = view(**pattern.callback.view_initkwargs).allowed_methods
            yield from (f"{name} {route}" for name in methods if name not in ("HEAD", "OPTIONS"))
        else:
            yield route


def test_every_route_tool_resource_and_prompt_has_a_door(home):
    tried, uris = {"mcp"}, []
    for door in DOORS:
        method, *where = door.request.format(**home.ids).split()
        if method == "RESOURCE":
            uris.append(where)
        elif door.is_mcp:
            tried.add(door.request)
        else:
            route = resolve(urlsplit(where[0]).path).route.removeprefix("^")
            tried |= {route, f"{method} {route}"}
    missing = set(routes(get_resolver().url_patterns)) - tried
    for name in MODULES:
        toolset = load(name, Channel(stdio=False))
        missing |= {f"TOOL {name} {tool}" for tool in tools_of(name)} - tried
        missing |= {f"PROMPT {name} {prompt.name}" for prompt in toolset.prompts} - tried
        for resource in toolset.resources:
            template = UriTemplate.parse(resource.uri)
            if all(template.match(uri) is None for of, uri in uris if of == name):
                missing.add(f"RESOURCE {name} {resource.uri}")
    assert not missing, f"Add these to tests/access/doors.py: {pformat(missing)}"


def test_anonymous(home):
    home.check(lambda door: "anything" if door.who == PUBLIC else "signed out")


def test_a_read_only_key(home):
    outcomes, key = (
        {READER: "ok", WRITER: "forbidden", NO_KEY: "forbidden"},
        home.owner.key(read_only=True),
    )
    home.check(lambda door: outcomes.get(door.who), key=key, may_read=True)


def test_a_cookie_where_a_key_is_needed(home):
    outcomes = dict.fromkeys(KEYED, "signed out")
    home.check(lambda door: outcomes.get(door.who), client=client_of(home.owner))


def test_a_key_where_a_cookie_is_needed_even_an_operators(home):
    outcomes = dict.fromkeys(SIGNED_IN, "signed out")
    for key in (home.owner.key(), new_operator().key()):
        home.check(lambda door: outcomes.get(door.who), key=key)


def test_a_cookie_without_its_csrf_token(home):
    def expected(door):
        return "forbidden" if door.who in SIGNED_IN and not door.request.startswith("GET") else None

    for caller in (home.owner, new_operator()):
        home.check(expected, client=client_of(caller, enforce_csrf_checks=True))


def test_another_tenant(home):
    def expected(door):
        if door.stranger or door.who == OPERATOR:
            return door.stranger or "forbidden"
        if door.is_aimed:
            return "not found"
        return "anything" if door.who in (PUBLIC, PERSON) else "ok"

    stranger = new_person()
    home.check(expected, key=stranger.key(), client=client_of(stranger))


def token_of(person, *scopes):
    client_id = oauth_flow.register().json()["client_id"]
    return oauth_flow.connect(person, client_id, form={"scopes": scopes})["access_token"]


def test_a_read_only_token_which_opens_nothing_but_mcp(home):
    def expected(door):
        if door.is_mcp:
            return "ok" if door.who == READER else "forbidden"
        return None if door.who == PUBLIC else "signed out"

    home.check(expected, key=token_of(home.owner, "memory:read"), may_read=True)


def test_another_tenants_token(home):
    def expected(door):
        return (door.stranger or "not found") if door.is_mcp and door.is_aimed else None

    home.check(expected, key=token_of(new_person(), *oauth_flow.BOTH))


@pytest.fixture(scope="module")
def ann(home):
    """The same things, as those of one end user of `home`'s tenant."""
    user = home.owner.for_user("ann")
    return Household(user, furnish(user), home.http)


def as_another_user(door):
    if door.who not in KEYED:
        return None
    if door.who == NO_KEY:
        return "forbidden"
    return "not found" if door.aims - {"slug"} else "ok"


def test_a_key_that_is_bound_to_another_end_user(home, ann):
    key = home.owner.key(user_id="bo")
    ann.check(as_another_user, key=key)
    home.check(lambda door: as_another_user(door) if door.is_aimed else None, key=key)


def test_a_token_on_a_connection_that_is_bound_to_an_end_user(home, ann):
    token = token_of(home.owner, *oauth_flow.BOTH)
    ann.check(lambda door: as_another_user(door) if door.is_mcp else None, key=token, user_id="cy")
    ann.check(
        lambda door: "ok" if door.is_mcp and door.who == READER else None,
        key=token,
        user_id="ann",
        may_read=True,
    )


def test_a_bound_key_that_names_another_end_user(home, ann):
    key, client = home.owner.key(user_id="bo"), client_of()
    ann.check(lambda door: "forbidden" if door.is_mcp else None, key=key, user_id="ann")
    for door in DOORS:
        if door.who in KEYED and ("/api/v1/" in door.request or "TOOL default" in door.request):
            naming = replace(door, arguments=door.arguments | {"user_id": "ann"})
            outcome, said = ann.knock(naming, key=key, client=client)
            assert (outcome, "another end user" in said) == ("forbidden", True), door.request


def test_a_call_that_names_no_end_user(home, ann):
    """The ids of a session, a task and one of Mem0's memories name theirs."""
    own = {"episode", "fact", "doomed_fact", "entity", "proposal", "agent", "memory"}

    def expected(door):
        if not door.aims & own or "/successors?" in door.request:  # That searches one's own memory.
            return None
        return "forbidden" if door.who == OPERATOR else door.stranger or "not found"

    ann.check(expected, key=home.owner.key(), client=client_of(home.owner))


def test_a_suspended_tenant(home):
    def expected(door):
        if door.who in (PUBLIC, PERSON):
            return "anything" if door.request.startswith("GET") else None
        return "forbidden"

    key, tenant = home.owner.key(), Tenant.objects.filter(pk=home.ids["tenant"])
    token = token_of(home.owner, *oauth_flow.BOTH)
    bound = home.owner.key(user_id="bo")
    tenant.update(state=Tenant.State.SUSPENDED)
    try:
        home.check(expected, key=key, client=client_of(home.owner))
        home.check(lambda door: "forbidden" if door.is_mcp else None, key=token)
        home.check(lambda door: "forbidden" if door.request.startswith("TASK") else None, key=bound)
    finally:
        tenant.update(state=Tenant.State.ACTIVE)


def test_the_rightful_caller_gets_in_so_the_refusals_were_for_the_right_reason(home):
    owner = new_person()
    spare = Household(owner, furnish(owner), home.http)  # This uses the tenant up.
    key, clients = owner.key(), {True: client_of(new_operator()), False: client_of(owner)}
    outcomes = [
        (door.request, spare.knock(door, key=key, client=clients[door.who == OPERATOR])[0])
        for door in DOORS
        if (door.is_aimed or door.who == OPERATOR) and door.who != NO_KEY
    ]
    refused = {request: outcome for request, outcome in outcomes if outcome != "ok"}
    assert not refused, pformat(refused)
