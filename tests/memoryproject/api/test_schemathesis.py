"""Requests made up from the OpenAPI document, valid and not, never meet a server error.

With FUZZ_EXAMPLES set it is thorough, and an operator suspends whom it likes: run it alone then.
"""

import os
import secrets
import subprocess
import sys
from pathlib import Path

import httpx2
import psycopg
import pytest
from django.conf import settings

from memoryproject.datafolder.folder import DATABASE

pytestmark = pytest.mark.drill

THOROUGH = os.environ.get("FUZZ_EXAMPLES")


def credentials(server):
    """The key and the session of a new tenant's owner, who is an operator too."""
    tenant = f"t{secrets.token_hex(6)}"
    key = server.reply("keys", "create", "--tenant", tenant)["result"]["key"]
    link = server.reply("sign-in", "--tenant", tenant)["result"]["link"]
    with psycopg.connect(**server.folder.address(dbname=DATABASE)) as admin:
        admin.execute(
            "UPDATE accounts_user SET is_staff = true WHERE id = (SELECT m.user_id FROM"
            " accounts_membership m JOIN accounts_tenant t ON t.id = tenant_id WHERE slug = %s)",
            [tenant],
        )
    with httpx2.Client(trust_env=False, timeout=60) as browser:
        browser.get(link)
        browser.post(link, headers={"X-CSRFToken": browser.cookies[settings.CSRF_COOKIE_NAME]})
        return {
            "Authorization": f"Bearer {key}",
            "Cookie": "; ".join(f"{name}={value}" for name, value in browser.cookies.items()),
            "X-CSRFToken": browser.cookies[settings.CSRF_COOKIE_NAME],
        }


def let_in(server, headers):
    """Whether the session and the key each work. Refusals alone would pass the checks."""
    with httpx2.Client(base_url=server.url, headers=headers, trust_env=False, timeout=60) as http:
        by_key = http.post("/api/v1/assemble_context", json={"query": "x"})
        return http.get("/api/v1/operator/plans").is_success, by_key.is_success


def fuzz(server, folder, *options):
    """Says whether the session and the key were still good at the end."""
    headers = credentials(server)
    assert let_in(server, headers) == (True, True)
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/api/v1/schema"]
    command += [f"--header={name}: {value}" for name, value in headers.items()]
    command += ["--checks", "not_a_server_error,response_schema_conformance"]
    command += ["--mode", "all", "--seed", "1", *options]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=900)
    print(done.stdout)
    assert done.returncode == 0
    return let_in(server, headers)


@pytest.mark.skipif(bool(THOROUGH), reason="The thorough run covers it.")
def test_no_generated_request_gets_a_500(server, tmp_path):
    # These could shut out the tenants of other tests, or end the session that asks.
    spared = ["--exclude-path-regex", "/operator/tenants/.*/(suspend|purge|plan)$|/sessions$"]
    session, _ = fuzz(server, tmp_path, "--phases", "fuzzing", "--max-examples", "5", *spared)
    assert session


@pytest.mark.skipif(not THOROUGH, reason="FUZZ_EXAMPLES is not set.")
@pytest.mark.parametrize("tag", ["memory", "account", "operator"])
def test_many_generated_requests_get_no_500(server, tmp_path, tag):
    phases = ["--phases", "coverage,fuzzing", "--max-examples", THOROUGH]
    session, key = fuzz(server, tmp_path, "--include-tag", tag, *phases)
    assert key if tag == "memory" else session
