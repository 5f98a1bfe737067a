"""Storing what an agent observed."""

import secrets
from typing import Any, NotRequired
from uuid import UUID

from pydantic import Field
from typing_extensions import TypedDict

from accounts.errors import Conflict
from accounts.principal import Principal
from accounts.scope import tenant_scope
from memory import ids
from memory.clock import writing
from memory.models import Observation
from memory.redaction import redact
from memory.sources.drafts import Draft
from memoryproject.operations.framework import quotas
from memoryproject.operations.framework.arguments import Label, Moment, Text
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.excerpts import SUMMARY
from memoryproject.operations.framework.replies import iso
from memoryproject.operations.write.storing import store_drafts
from memoryproject.toolsets.agents.conventions import Convention, Projection, convention_of
from memoryproject.toolsets.agents.registry import Scope, find_scope
from memoryproject.toolsets.agents.shapes import JsonObject, TenantArguments
from memoryproject.toolsets.agents.tenancy import tenant_uuid, within
from memoryproject.toolsets.agents.uuids import uuid_of

SPEAKERS = {"conversation.user_message": "user", "conversation.assistant_message": "assistant"}


class RememberArguments(TenantArguments):
    agent_id: UUID = Field(description="From `create_agent`.")
    kind: Label = Field(description="Such as note or conversation.user_message.")
    content: Text = Field(description="What happened, or what was said.")
    thread_id: UUID | None = Field(None, description="From `create_thread`.")
    idempotency_key: Label | None = Field(
        None, description="Makes a retry safe. Without it, a repeat is another observation."
    )
    payload: JsonObject = Field(
        {},
        description="Kept with it. `snapshot_key` makes it that key's latest state; `fact_key` "
        "or `fact_merge: true` counts it as an observation of one fact.",
    )
    occurred_at: Moment | None = Field(None, description="When, in ISO 8601; by default now.")


class EpisodeEntry(TypedDict):
    id: str
    tenant_id: str
    agent_id: str
    thread_id: NotRequired[str]
    kind: str
    content: str
    idempotency_key: NotRequired[str]
    payload: dict[str, Any]
    occurred_at: str
    created_at: str


@operation(writes=True)
def remember(caller: Principal, arguments: RememberArguments) -> EpisodeEntry:
    """Store an episode of an agent. It can be listed and recalled at once. Secrets are redacted."""
    actor, content = within(caller, arguments.tenant_id), redact(arguments.content)
    with tenant_scope(actor.tenant_id):
        scope = find_scope(actor, arguments.agent_id, arguments.thread_id)
        assert scope
        observation = _store(actor, scope, arguments, content)
    episode = observation.episode
    entry: EpisodeEntry = {
        "id": uuid_of("episode", episode.public_id),
        "tenant_id": tenant_uuid(actor),
        "agent_id": uuid_of("agent", scope.agent.public_id),
        "kind": arguments.kind,
        "content": content,
        "payload": arguments.payload,
        "occurred_at": iso(episode.t_ref),
        "created_at": iso(episode.known_from),
    }
    if scope.thread:
        entry["thread_id"] = uuid_of("thread", scope.thread.public_id)
    if arguments.idempotency_key:
        entry["idempotency_key"] = arguments.idempotency_key
    return entry


def _store(actor: Principal, scope: Scope, given: RememberArguments, content: str) -> Observation:
    convention = convention_of(given.payload)
    name = given.idempotency_key or secrets.token_hex(12)
    new = Observation(
        agent=scope.agent,
        thread=scope.thread,
        request=ids.number(actor.id_key, "request", scope.agent.public_id, name),
        payload=given.payload,
        length=len(content),
        projection=convention.projection,
    )
    if convention.projection != Projection.DIGEST:
        value = convention.value_of(content)
        key = convention.terms.key or (given.kind, value)
        new.slot = ids.number(actor.id_key, "slot", convention.projection, scope.label, key)
        new.value = ids.number(actor.id_key, "value", value)
    restated = convention.terms.content
    draft = Draft(
        content=content if restated in (None, content) else f"{content}\n\n{restated}",
        source_type=given.kind,
        source_id=name,
        project=scope.agent.project,
        thread=scope.label,
        speaker=SPEAKERS.get(given.kind, ""),
        t_ref=given.occurred_at,
        claims=_claims(convention, new, content),
    )
    with writing(actor):  # So that two tries of one request cannot both find it new.
        requests = Observation.objects.filter(tenant_id=actor.tenant_id, request=new.request)
        if earlier := requests.select_related("episode__source").first():
            _require_same(earlier, new, draft)
            return earlier
        new.episode = store_drafts(actor, [draft])[0].episode
        with writing(actor) as write:
            write.add([new])
            quotas.charge(write)
    return new


def _claims(convention: Convention, new: Observation, content: str) -> list[dict[str, Any]]:
    """A key is a slot with one value at a time, so that every toolset sees the old value end."""
    if not convention.terms.key:
        return []
    claim = {
        "subject": convention.terms.key,
        "predicate": convention.projection.value,
        # The episode's very words, by which an erasure of a sentence knows to take this too.
        "value": (convention.terms.content or content)[:SUMMARY],
        "slot": f"key {new.slot}",
        "value_key": str(new.value),
    }
    return [claim]


def _require_same(earlier: Observation, new: Observation, draft: Draft) -> None:
    source = earlier.episode.source
    before = (earlier.episode.content, source.type, source.thread, earlier.payload)
    if before != (draft.content, draft.source_type, draft.thread, new.payload):
        raise Conflict(
            "idempotency_key: this agent has already used it for a different episode.",
            guidance="Give each episode a key of its own.",
        )
