"""The real command and the real server, and one memory behind all the toolsets."""

import secrets

import httpx2
import pytest
from mcp import StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.support.installation import COMMAND


def test_a_fact_stored_through_one_toolset_is_recalled_through_the_others(
    owner, site, session_with
):
    def over_http(toolset):
        http = httpx2.AsyncClient(headers={"x-api-token": key}, timeout=60, trust_env=False)
        return session_with(
            streamable_http_client(f"{site}/mcp?toolset={toolset}", http_client=http)
        )

    key = owner.key(projects=["zoo"])
    default, projects, agents, notes = map(over_http, ("default", "projects", "agents", "notes"))
    default("ingest", content="The heron eats eels.", project="zoo")
    agent = agents("create_agent", name="keeper")["id"]
    agents("remember", agentId=agent, kind="note", content="The otter eats clams.")
    notes("memory_store", content="The panda eats bamboo.")

    for animal, food in {"heron": "eels", "otter": "clams", "panda": "bamboo"}.items():
        query = f"What does the {animal} eat?"
        answers = [
            default("assemble_context", query=query)["result"][0]["content"],
            projects("memory_query", project="zoo", question=query)["response"]["answer"],
            agents("recall", query=query)["items"][0]["memory"]["content"],
            notes("memory_search", query=query)["results"].splitlines()[0],
        ]
        assert all(f"The {animal} eats {food}." in answer for answer in answers), answers


@pytest.mark.slow
def test_over_stdio_the_working_folder_gives_the_vault_and_the_project(
    server, session_with, tmp_path
):
    tenant, repository = f"t{secrets.token_hex(6)}", tmp_path.resolve() / "shop"
    (repository / ".git").mkdir(parents=True)
    (repository / ".memory").mkdir()
    (repository / ".memory/MEMORY.md").write_text("- We chose Stripe for payments.\n")
    server.reply("keys", "create", "--tenant", tenant)

    def serve(*flags):
        flags = ["serve", "--tenant", tenant, *flags]
        return session_with(
            StdioServerParameters(command=COMMAND, args=flags, env=server.env, cwd=repository)
        )

    serve("--toolset", "notes", "--project", "shop")("memory_store", content="Refunds take a week.")
    assert len(list(repository.glob(".memory/memory/*.md"))) == 1
    answer = serve("--toolset", "projects")("memory_query", question="payments")["response"]
    assert answer["results"][0]["summary"] == "We chose Stripe for payments."
    assert answer["results"][0]["repo_root"] == str(repository)
