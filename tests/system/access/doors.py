"""Every way in, over HTTP or MCP: who it is for, and a request that it would accept.

`{names}` stand for the ids of one tenant's things, which `household.py` makes. Their owner tries
them in this order, so what uses a thing up comes last.
"""

import re
from dataclasses import dataclass, field

from memoryproject.toolsets.native import TOOLS

PUBLIC, PERSON, MEMBER, OPERATOR = "public", "person", "member", "operator"
READER, WRITER, NO_KEY = "any key", "a key that writes", "a local caller, and no key"
OVER_MCP = ("TOOL", "RESOURCE", "PROMPT", "TASK", "LISTEN")


@dataclass(frozen=True)
class Door:
    """`request` is `METHOD /address`, or one of `OVER_MCP` with a toolset and a name or URI."""

    request: str
    who: str
    arguments: dict = field(default_factory=dict)
    stranger: str = ""  # What another tenant gets, where that is not the usual.

    @property
    def is_aimed(self):
        return bool(self.aims)

    @property
    def aims(self):
        return set(re.findall(r"{(\w+)}", f"{self.request}{self.arguments}"))

    @property
    def is_mcp(self):
        return self.request.startswith(OVER_MCP)


def doors(who, *requests):
    return [Door(request, who) for request in requests]


def gets(who, prefix, addresses):
    return doors(who, *(f"GET {prefix}{address}" for address in addresses.split()))


NOTE = {"content": "The gate is red."}
QUESTION = {"query": "Where does Dana work?"}
PROJECT = {"project": "web"}
PREVIEW, AGREED = {"dry_run": True}, {"confirmed": True}

OPERATIONS = [
    Door("ingest", WRITER, NOTE),
    Door("extract", WRITER, {"episode_id": "{episode}"}),
    Door("resolve", WRITER, {"entity_type": "person", "canonical_name": "Dana"}),
    Door("assemble_context", READER, QUESTION),
    Door("explain", READER, {"context_items": "{fact}"}),
    Door("mark_replaced", WRITER, {"fact_id": "{doomed_fact}", "by_fact_id": "{fact}"}),
    Door("correct", WRITER, {"fact_id": "{doomed_fact}", "content": "It sleeps indoors."}),
    Door("reinstate", WRITER, {"fact_id": "{doomed_fact}", "reason": "It still does."}),
    Door("change_end", WRITER, {"fact_id": "{fact}", "t_invalid": "2100-01-01"}),
    Door("invalidate", WRITER, {"fact_id": "{doomed_fact}", "reason": "It is over."}),
    Door("open_app", READER, {"app": "inspector", "target_type": "fact", "target_id": "{fact}"}),
    Door("app_command", READER, {"session_id": "{session}", "action": "export_diff"}),
    Door("app_command", WRITER, {"session_id": "{upkeep}", "action": "recompute_decay"} | AGREED),
    *doors(READER, "list_proposals", "list_maybes", "list_facts", "list_sources"),
    Door("decide_proposal", WRITER, {"proposal_id": "{proposal}", "decision": "reject"}),
    Door("erase", WRITER, {"episode_id": "{episode}"} | PREVIEW),
    Door("pin_fact", WRITER, {"fact_id": "{fact}"}),
    Door("dismiss_fact", WRITER, {"fact_id": "{fact}", "undo": True}),
    Door("lift_tombstones", WRITER),
    Door("redact", WRITER, PREVIEW),
    Door("recall_for_prompt", READER, {"prompt": QUESTION["query"]}),
    Door("find_project", READER, {"root": "/srv/web"}),
    Door("locate_project", WRITER, PROJECT | {"repo_root": "/srv/web"}),
    Door("capture", WRITER, NOTE),
]

REST = [
    *(Door(f"POST /api/v1/{each.request}", each.who, each.arguments) for each in OPERATIONS),
    Door("POST /api/v1/import", WRITER, {"file": b"The gate is red."}),
    Door("GET /api/v1/export", READER),
    Door("POST /v1/tenants", WRITER, {"slug": "{slug}"}, stranger="forbidden"),
    Door("POST /v1/agents", WRITER, {"name": "scribe", "tenant_id": "{slug}"}),
    Door("POST /v1/threads", WRITER, {"agent_id": "{agent}"}),
    Door("POST /v1/episodes", WRITER, {"agent_id": "{agent}", "kind": "note"} | NOTE),
    Door("DELETE /v1/tenants/{slug}?confirm=true", NO_KEY),
    Door("GET /v1/tenants/{slug}/export", READER),
    *gets(READER, "/v1/", "config memories/{memory}/provenance recall?query=Dana&tenant_id={slug}"),
    *(
        Door(f"GET /v1/{listing}", READER, {"tenant_id": "{slug}"})
        for listing in ("memories", "leases", "projections/checkpoints", "projections/runs")
    ),
]

RUN = {"filters": {"run_id": "r"}}
MEM0 = [
    *gets(READER, "/mem0/v1/", "ping/ entities/ memories/{mem0}/ memories/{mem0}/history/"),
    Door("POST /mem0/v3/memories/add/", WRITER, RUN | {"messages": [{"role": "user"} | NOTE]}),
    Door("POST /mem0/v3/memories/search/", READER, RUN | QUESTION),
    Door("POST /mem0/v3/memories/", READER, RUN),
    Door("PUT /mem0/v1/memories/{mem0}/", WRITER, {"text": "The gate is red."}),
    Door("PUT /mem0/v1/batch/", WRITER, {"memories": [{"memory_id": "{mem0}", "text": "Blue."}]}),
    Door("DELETE /mem0/v1/memories/{doomed_mem0}/", WRITER),
    Door("DELETE /mem0/v1/batch/", WRITER, {"memories": [{"memory_id": "{other_doomed_mem0}"}]}),
    *doors(WRITER, "DELETE /mem0/v1/memories/?run_id=r", "DELETE /mem0/v2/entities/run/r/"),
]

MCP = [
    *(
        Door(f"TOOL default {each.request}", each.who, each.arguments)
        for each in OPERATIONS
        if each.request in TOOLS
    ),
    *doors(READER, "RESOURCE default ui://memory/apps", "RESOURCE default ui://memory/view"),
    Door("RESOURCE default ui://memory/app/diff/{session}", READER),
    Door("LISTEN default ui://memory/app/diff/{session}", READER),
    Door("LISTEN projects memory://memories/{fact}", READER),
    Door("TASK default tasks/get", READER, {"taskId": "{task}"}),
    Door("TASK default tasks/update", READER, {"taskId": "{task}", "inputResponses": {}}),
    Door("TASK default tasks/cancel", WRITER, {"taskId": "{task}"}),
    Door("PROMPT projects memory_get_up_to_speed", READER, PROJECT),
    Door("PROMPT projects memory_answer_with_context", READER, {"question": "Dana"} | PROJECT),
    Door("PROMPT projects memory_route_cross_project_task", READER, {"task": "Paint the gate."}),
    Door("TOOL projects memory_query", READER, {"question": "Dana"} | PROJECT),
    Door("TOOL projects memory_search_all", READER, {"question": "Dana"}),
    *(
        Door(f"TOOL projects memory_{name}", READER, PROJECT)
        for name in (
            *("resume", "up_to_speed", "overview", "list_memories", "list_activities"),
            "list_replacement_proposals",
        )
    ),
    Door("TOOL projects memory_get_memory", READER, {"memory_id": "{fact}"}),
    Door("TOOL projects memory_memory_history", READER, {"memory_id": "{fact}"}),
    *(
        Door(f"RESOURCE projects memory://{path}", READER)
        for path in (
            *(f"projects/web/{view}" for view in ("overview", "resume", "memories", "activities")),
            *("memories/{fact}", "memories/{fact}/history"),
        )
    ),
    Door("TOOL agents create_tenant", WRITER, {"slug": "{slug}"}, stranger="forbidden"),
    Door("TOOL agents create_agent", WRITER, {"name": "scribe", "tenantId": "{slug}"}),
    Door("TOOL agents create_thread", WRITER, {"agentId": "{agent}"}),
    Door("TOOL agents remember", WRITER, {"agentId": "{agent}", "kind": "note"} | NOTE),
    Door("TOOL agents recall", READER, {"tenantId": "{slug}"} | QUESTION),
    Door("TOOL agents get_memory_provenance", READER, {"memoryId": "{memory}"}),
    *(
        Door(f"TOOL agents list_{what}", READER, {"tenantId": "{slug}"})
        for what in ("memories", "projection_checkpoints", "projection_runs", "leases")
    ),
    Door("TOOL agents get_config", READER),
    Door("TOOL agents export_tenant", READER, {"tenantId": "{slug}"}),
    Door("TOOL agents delete_tenant", NO_KEY, {"tenantId": "{slug}", "confirm": True}),
    Door("TOOL notes memory_store", WRITER, NOTE | {"to_long_term": True}),
    Door("TOOL notes memory_search", READER, QUESTION),
    Door("TOOL notes memory_get", READER, {"path": "MEMORY.md"}),
    *doors(READER, "TOOL notes memory_list_recent", "TOOL notes memory_status"),
    Door("TOOL notes memory_forget", WRITER, {"query": "Dana"}),
]

MEMORY_PAGES = [
    *gets(MEMBER, "/memory", "/ /search?query=Dana /graph /changes /changes.csv /review"),
    *gets(MEMBER, "/memory/", "review/lessons upkeep upload upload/progress"),
    *gets(MEMBER, "/memory/", "{fact} {episode} {entity} graph/{entity} {fact}/erase"),
    *gets(MEMBER, "/memory/library", "?kind=files /{episode} /file/{imported}"),
    *gets(MEMBER, "/memory/library/", "archive?thread_of={episode} erase?file_of={imported}"),
    Door("GET /memory/{fact}/successors?query=Dana", MEMBER, stranger="ok"),
    Door("GET /memory/{entity}/merge?entity_id={other_entity}", MEMBER),
    Door("GET /memory/{entity}/namesakes?name=Dana", MEMBER, stranger="ok"),
    Door("GET /memory/users", MEMBER),
    Door("GET /memory/users/export?user_id={end_user}", MEMBER),
    Door("POST /memory/users/erase?user_id={end_user}", MEMBER),
    Door("POST /memory/upload", MEMBER, {"file": b"The gate is red."}),
    Door("POST /memory/upload/note", MEMBER, NOTE),
    Door("POST /memory/upkeep/archive", MEMBER, {"target_ids": "{doomed_fact}"}),
    Door("POST /memory/upkeep/restore", MEMBER, {"target_ids": "{doomed_fact}"}),
    Door("POST /memory/upkeep/decay", MEMBER),
    Door("POST /memory/review/{other_proposal}", MEMBER, {"decision": "reject"}),
    Door("POST /memory/review/lessons/{procedure}", MEMBER, {"dismiss": "yes"}),
    Door("POST /memory/{entity}/merge?entity_id={other_entity}", MEMBER),
    Door("POST /memory/{entity}/split", MEMBER, {"entity_id": "{other_entity}"}),
    Door("POST /memory/library/archive?file_of={imported}", MEMBER),
    Door("POST /memory/library/restore?thread_of={imported}", MEMBER),
    Door("POST /memory/{fact}/mark", MEMBER),
    Door("POST /memory/{fact}/end", MEMBER, {"t_invalid": "2999-01-01"}),
    Door("POST /memory/{doomed_fact}/replace", MEMBER, {"by_fact_id": "{fact}"}),
    Door("POST /memory/{doomed_fact}/reinstate", MEMBER),
    Door("POST /memory/{fact}/correct", MEMBER, {"content": "Dana works at Globex."}),
    Door("POST /memory/{doomed_fact}/invalidate", MEMBER, {"reason": "It is over."}),
    Door("POST /memory/{doomed_fact}/erase", MEMBER),
    Door("POST /memory/library/erase?file_of={imported}", MEMBER),
]

ACCOUNT = [
    *gets(PERSON, "/account", "/ /sessions/ /data/ /setup/ /delete/ /again/"),
    *gets(MEMBER, "/account/", "keys/ clients/ team/ usage/ export/"),
    *gets(PERSON, "/api/v1/account/", "profile sessions tenants setup deletion"),
    *gets(MEMBER, "/api/v1/account/", "tenant members invitations keys clients usage export"),
    Door("PUT /api/v1/account/profile", PERSON, {"name": "Dana"}),
    Door("PUT /api/v1/account/tenant", PERSON, {"slug": "{slug}"}),
    Door("PATCH /api/v1/account/tenant", MEMBER, {"time_zone": "Europe/Lisbon"}),
    Door("PUT /api/v1/account/tenant/name", MEMBER, {"name": "Ours"}),
    Door("POST /api/v1/account/tenants", PERSON),
    Door("DELETE /api/v1/account/sessions/{browser}", PERSON),
    Door("POST /api/v1/account/keys", MEMBER),
    Door("POST /api/v1/account/invitations", MEMBER, {"email": "new@example.com"}),
    Door("PATCH /api/v1/account/members/{teammate}", MEMBER, {"role": "owner"}),
    Door("POST /account/keys/", MEMBER, {"action": "revoke_key", "id": "{key}"}),
    *(
        Door(f"DELETE /api/v1/account/{address}", MEMBER)
        for address in ("keys/{key}", "clients/{grant}", "invitations/{invitation}")
    ),
    Door("DELETE /api/v1/account/members/{teammate}", MEMBER),
    Door("POST /api/v1/account/deletion", PERSON, {"phrase": "keep it"}, stranger="invalid"),
]

SIGN_IN = [
    *gets(PUBLIC, "/account/", "login/ logout/ link/ invitation/ inactive/ signup/"),
    *gets(PUBLIC, "/account/", "confirm-email/ confirm-email/key/ login/code/confirm/"),
    *gets(PUBLIC, "/account/password/reset", "/ /done/ /key/done/ /key/1-key/"),
    *gets(PUBLIC, "/", "account/2fa/authenticate/ auth/oidc/login auth/oidc/callback"),
    *gets(PERSON, "/account/", "email/ password/change/ password/set/ 2fa/ 2fa/reauthenticate/"),
    *gets(PERSON, "/account/reauthenticate", "/ /code/ /code/confirm/"),
    *gets(PERSON, "/account/2fa/totp/", "activate/ deactivate/"),
    *gets(PERSON, "/account/2fa/recovery-codes", "/ /generate/ /download/"),
    Door("POST /account/resend/", PUBLIC),
    *gets(PUBLIC, "/.well-known/oauth-", "protected-resource protected-resource/mcp"),
    *gets(PUBLIC, "/", ".well-known/oauth-authorization-server oauth/authorize"),
    *doors(PUBLIC, "POST /oauth/token", "POST /oauth/revoke", "POST /oauth/register"),
]

OPERATORS = [
    *gets(OPERATOR, "/admin", "/ /jsi18n/ /accounts/ /accounts/tenant/ /memoryproject/job/"),
    *gets(OPERATOR, "/admin/accounts/tenant/{tenant}/", "change/ purge/ memory/facts/"),
    Door("GET /admin/accounts/tenant/{tenant}/memory/facts/{fact}/", OPERATOR),
    Door("POST /admin/accounts/tenant/{tenant}/resume/", OPERATOR),
    *gets(OPERATOR, "/admin/accounts/user", "/ /{user}/change/"),
    *gets(OPERATOR, "/admin/accounts/membership", "/ /{membership}/change/"),
    *gets(OPERATOR, "/admin/accounts/apikey", "/ /{key_row}/change/"),
    *gets(OPERATOR, "/admin/accounts/plan", "/ /add/ /{plan}/change/"),
    *gets(OPERATOR, "/admin/accounts/invitation", "/ /add/ /{invitation}/change/"),
    *gets(OPERATOR, "/admin/accounts/auditentry", "/ /{deed}/change/"),
    Door("GET /admin/memoryproject/job/{job}/change/", OPERATOR),
    *gets(OPERATOR, "/api/v1/operator/", "tenants plans invitations jobs audit"),
    *gets(OPERATOR, "/api/v1/operator/tenants/", "{tenant} {tenant}/memory?kind=facts"),
    Door("POST /api/v1/operator/plans", OPERATOR, {"name": "roomy"}),
    Door("POST /api/v1/operator/tenants/{tenant}/plan", OPERATOR, {"plan": "roomy"}),
    Door("DELETE /api/v1/operator/tenants/{tenant}/plan", OPERATOR),
    Door("POST /api/v1/operator/invitations", OPERATOR, {"email": "new@example.com"}),
    Door("DELETE /api/v1/operator/invitations/{other_invitation}", OPERATOR),
    Door("POST /api/v1/operator/jobs/retry", OPERATOR, {"tenant_id": "{tenant}"}),
    Door("POST /api/v1/operator/tenants/{tenant}/resume", OPERATOR),
]

ENDINGS = [
    Door(
        "POST /admin/accounts/tenant/",
        OPERATOR,
        {"action": "suspend", "_selected_action": "{tenant}"},
    ),
    Door("POST /admin/accounts/tenant/{tenant}/suspend/", OPERATOR),
    Door("POST /api/v1/operator/tenants/{tenant}/suspend", OPERATOR),
    Door("POST /api/v1/operator/tenants/{tenant}/purge", OPERATOR, {"confirm": "{slug}"}),
]

DOORS = [
    *gets(
        PUBLIC, "", "/ /account /admin /memory /health/live /health/ready /metrics /api/v1/schema"
    ),
    *OPERATORS,
    *REST,
    *MCP,
    *MEM0,
    *MEMORY_PAGES,
    *ACCOUNT,
    *SIGN_IN,
    *ENDINGS,
    Door("DELETE /api/v1/account/sessions", PERSON),
]
