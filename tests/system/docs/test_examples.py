import ast
import json
import secrets
import tomllib

import django
import pytest

from accounts.tenants import LOCAL, owner_of, principal_of
from memoryproject.datafolder.folder import Folder
from memoryproject.management import base
from memoryproject.operations.jobs import runner
from tests.support.cast import Caller
from tests.support.installation import eventually
from tests.support.programs import program
from tests.system.docs.manual import PAGES, blocks
from tests.system.docs.reader import Reader, shows

BENCHMARK = "python -m benchmarks"  # These take minutes, and data that we do not ship.
PARSERS = {
    "json": json.loads,
    "jsonl": lambda text: list(map(json.loads, text.splitlines())),
    "toml": tomllib.loads,
    "python": ast.parse,  # test_recipes.py runs these.
    **dict.fromkeys(["sh", "console", "markdown", "text"], str),
}


@pytest.fixture
def local(database, monkeypatch):
    """The owner of the tenant `local`. On each page, every slug names a new tenant."""
    prefix = secrets.token_hex(4)

    def own_tenant(slug, create=False):
        return owner_of(f"{prefix}-{slug}", create=create or slug == LOCAL)

    monkeypatch.setattr(base, "owner_of", own_tenant)
    monkeypatch.setattr(django, "setup", lambda: None)  # Again, it would reset the tests' logging.
    membership = own_tenant(LOCAL)
    return Caller(membership, principal_of(membership))


@pytest.fixture
def reader(local, site, server, installation, monkeypatch):
    program("curl")
    monkeypatch.chdir(installation.path)  # A page may make a store of its own here.
    yield Reader(site, local.key(), server)
    made = [Folder(cluster.parent) for cluster in installation.path.glob("*/postgres")]
    eventually(lambda: not any(folder.is_held("watcher") for folder in made))


@pytest.mark.parametrize("doc", list(filter(blocks, PAGES)), ids=lambda doc: doc.name)
def test_the_examples_do_what_the_page_shows(doc, reader, local):
    reply = None
    for block in blocks(doc):
        assert block.language in PARSERS, block.text
        parsed = PARSERS[block.language](block.text)
        if block.language == "json" and set(parsed) == {"name", "arguments"}:
            reply = reader.call(**parsed)
            runner.work(local.principal.tenant_id)  # As a worker would.
        elif block.language == "json" and reply:
            assert shows(parsed, reply), reply
            reply = None
        for command, shown in block.commands():
            if block.is_run and not command.startswith(BENCHMARK):
                reader.type(command, shown)


@pytest.mark.parametrize(
    ("shown", "real"),
    [
        ({"a": 1}, {"b": 1}),
        ({"a": [{"b": "x"}]}, {"a": [{"b": "y"}]}),
        ([], ["x"]),
        (["x", "y"], ["y", "x"]),
        ("fact:…", "episode:1"),
        ("a.c", "abc"),
        (True, 1),
    ],
)
def test_a_result_that_differs_is_noticed(shown, real):
    assert not shows(shown, real)
