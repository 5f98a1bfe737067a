"""Signed-in people: through Django's test client, and in a real Chromium."""

import asyncio
import re
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest
import uvicorn
from django.conf import settings
from django.db import connections
from django.test import Client

from memoryproject.auth.signin import sessions
from memoryproject.server import store
from memoryproject.web.tenant_prefix import address_in
from tests.support.installation import eventually
from tests.support.programs import program

TENANTS_PAGE = re.compile(
    r"/memory/|/account/($|(keys|clients|setup|team|usage|data|export|sessions)/)"
)


class Tab(Client):
    """Puts its tenant's prefix on a page's address, as the links of a page do."""

    tenant = None

    def generic(self, method, path, *arguments, **options):
        if self.tenant and TENANTS_PAGE.match(str(path)):
            path = address_in(self.tenant, path)
        return super().generic(method, path, *arguments, **options)


def client_of(caller=None, *, minutes_ago=0, **options):
    """A test client that is signed in as `caller`'s person, in their tenant; or anonymous."""
    client = Tab(SERVER_NAME="localhost", **options)
    if caller:
        client.tenant = caller.membership.tenant
        client.force_login(caller.membership.user)
        session = client.session
        session[sessions.TENANT] = caller.membership.tenant_id
        session[sessions.PROVED_AT] = time.time() - 60 * minutes_ago
        session.save()
    return client


def sign_in(page, caller):
    """Signs a browser in to `site`."""
    name = settings.SESSION_COOKIE_NAME
    value = client_of(caller).cookies[name].value
    page.context.add_cookies([{"name": name, "value": value, "domain": "127.0.0.1", "path": "/"}])


def beside(work, *arguments):
    """Playwright holds this thread's event loop, so `anyio.run` and the like need another."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(work, *arguments).result()


@pytest.fixture(scope="session")
def site(database):
    """The address of the real web application, served from this process on the tests' store."""
    with mock.patch.object(store, "use_pool"):
        from memoryproject.asgi import application
    connections.settings["default"]["CONN_MAX_AGE"] = 0  # Each request has a thread of its own.
    server = uvicorn.Server(
        uvicorn.Config(application, lifespan="off", log_config=None, proxy_headers=False)
    )
    with socket.create_server(("127.0.0.1", 0)) as listener:
        # asyncio leaves Nagle's algorithm on for such a socket, which delays each reply by 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=lambda: asyncio.run(server.serve([listener])), daemon=True)
        thread.start()
        eventually(lambda: server.started)
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join(30)


@pytest.fixture(scope="module")
def browser():
    """For one module at a time, so that other tests can run an event loop."""
    from playwright.sync_api import sync_playwright

    chromium = program("chromium", "chromium-browser", "google-chrome")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield playwright.chromium.launch(executable_path=chromium)
        connections.close_all()


@pytest.fixture
def page(browser, site):
    """A fresh tab on `site`. A script's error or a breach of the content policy fails the test."""
    errors = []

    def listen(message):
        if "Content Security Policy" in message.text:
            errors.append(message.text)

    with browser.new_context(base_url=site) as context:
        tab = context.new_page()
        tab.on("pageerror", errors.append)
        tab.on("console", listen)
        yield tab
    assert errors == []
