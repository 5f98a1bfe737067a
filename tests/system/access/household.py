"""A tenant that has one of everything, all of it marked with a word that no request holds."""

import io
import json
import secrets

from accounts.models import ApiKey, AuditEntry, Membership, Tenant, User
from accounts.models.people import Grant, Invitation
from accounts.plans import default_plan
from memory.clock import last_stamp
from memoryproject.mcp.toolsets import load
from memoryproject.models import Job
from memoryproject.operations.accounts import browsers, invitations
from memoryproject.operations.imports.uploads import import_upload
from memoryproject.operations.library.listing import list_files
from memoryproject.operations.lifecycle.procedures import list_procedures
from memoryproject.operations.write.extraction_tasks import start_extraction
from memoryproject.toolsets.declaration import Channel
from memoryproject.toolsets.mem0.writing import add
from tests.support.browser import client_of

MARK = "quokka"


def furnish(owner):
    """Fills the tenant, and gives its things' ids."""
    tenant, person = owner.membership.tenant, owner.membership.user
    first = owner.remember(f"Dana works at Acme, and feeds the {MARK}.", project="web")
    doomed = owner.remember(f"The {MARK} sleeps in the shed.", project="web")
    turn = json.dumps({"content": f"The {MARK} woke."}).encode()
    import_upload(owner.principal, io.BytesIO(turn), f"{MARK}.jsonl", {})
    for name in ("Imre Szabo", "Rory Quinn"):
        for city in ("Pecs", "Gyor"):
            owner.remember(f"{name} lives in {city}.", t_ref="2025-01-01")
    for thread in "abc":
        owner.remember(f"Lesson learned: always count the {MARK} twice.", thread=thread)
    proposals = owner.call("list_proposals")["result"]
    (procedure,) = list_procedures(owner.principal, {})["result"]
    times = {"as_of_left": "2020-01-01", "as_of_right": "2100-01-01"}
    told = {"messages": [{"role": "user", "content": f"Dana's {MARK} is shy."}], "run_id": "r"}
    mem0 = [add(owner.principal, told | {"app_id": app})["results"][0]["id"] for app in "abc"]
    agent = _tool(owner, "agents", "create_agent", name=MARK)["id"]
    _tool(owner, "agents", "remember", agentId=agent, kind="note", content=f"Dana saw a {MARK}.")
    _tool(owner, "notes", "memory_store", content=f"Dana has a {MARK}.", to_long_term=True)
    teammate = User.objects.create(username=secrets.token_hex(16), email=f"{MARK}@example.com")
    Membership.objects.create(tenant=tenant, user=teammate, role="member")
    invited = [
        invitations.invite(email=f"{MARK}{n}@example.com", by=person, tenant=tenant)[0].pk
        for n in range(2)
    ]
    grant = Grant.objects.create(
        grant_id=secrets.token_hex(16),
        membership=owner.membership,
        client_name=MARK,
        read_only=True,
    )
    client_of(owner)
    end_user = owner.principal.user_id or "keeper"
    owner.ingest(f"Dana has brushed the {MARK}.", user_id=end_user)
    return {
        "browser": browsers.sessions_of(person, None)[0]["id"],
        "tenant": tenant.pk,
        "slug": tenant.slug,
        "end_user": end_user,
        "episode": first["episode_id"],
        "fact": first["facts"][0]["fact_id"],
        "imported": list_files(owner.principal, {})["result"]["entries"][0]["episode_id"],
        "doomed_fact": doomed["facts"][0]["fact_id"],
        "entity": first["entities"][0]["entity_id"],
        "other_entity": first["entities"][1]["entity_id"],
        "proposal": proposals[0]["proposal_id"],
        "other_proposal": proposals[1]["proposal_id"],
        "procedure": procedure["procedure_id"],
        "session": owner.call("open_app", app="diff", **times)["result"]["session_id"],
        "upkeep": owner.call("open_app", app="lifecycle")["result"]["session_id"],
        "task": start_extraction(owner.principal, {"episode_id": first["episode_id"]})["task_id"],
        "agent": agent,
        **dict(zip(("mem0", "doomed_mem0", "other_doomed_mem0"), mem0, strict=True)),
        "memory": _tool(owner, "agents", "list_memories")["items"][0]["id"],
        "teammate": teammate.handle.hex,
        "key": owner.key(name=MARK).split("_")[2],
        "key_row": owner.membership.keys.last().pk,
        "user": person.pk,
        "membership": owner.membership.pk,
        "grant": grant.grant_id,
        "invitation": invited[0],
        "other_invitation": invited[1],
        "plan": default_plan().pk,
        "job": Job.objects.filter(tenant=owner.principal.tenant_id).first().pk,
        "deed": AuditEntry.objects.filter(tenant=tenant).first().pk,
    }


def inventory(owner):
    """Differs after any change to the tenant's memory or account."""
    tenant_id = owner.principal.root_id
    with owner.scope():
        stamp = last_stamp(owner.principal)
    rows = (
        Tenant.objects.filter(pk=tenant_id).values_list("name", "state", "plan", "time_zone"),
        Membership.objects.filter(tenant=tenant_id).values_list("pk", "role", "user__first_name"),
        ApiKey.objects.filter(membership__tenant=tenant_id).values_list("pk", "revoked_at"),
        Grant.objects.filter(membership__tenant=tenant_id).values_list("pk"),
        Invitation.objects.filter(tenant=tenant_id).values_list("pk"),
    )
    return stamp, [set(each) for each in rows]


def tools_of(toolset):
    tools = load(toolset, Channel(stdio=False)).tools
    return {each.operation.name: each.operation for each in (tools() if callable(tools) else tools)}


def _tool(caller, toolset, tool, /, **arguments):
    return tools_of(toolset)[tool](caller.principal, arguments)
