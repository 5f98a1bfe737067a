"""Agents and their threads."""

import secrets
from dataclasses import dataclass
from typing import Any, NotRequired
from uuid import UUID

from django.db.models import QuerySet
from pydantic import Field
from typing_extensions import TypedDict

from accounts.errors import NotFound
from accounts.principal import Principal
from memory import ids
from memory.clock import Write, writing
from memory.models import Agent, Thread
from memoryproject.operations.framework import quotas
from memoryproject.operations.framework.arguments import Label
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import iso
from memoryproject.operations.write.repositories import home_project
from memoryproject.toolsets.agents.shapes import JsonObject, TenantArguments
from memoryproject.toolsets.agents.tenancy import tenant_uuid, within
from memoryproject.toolsets.agents.uuids import public_id_of, uuid_of


class RegisterArguments(TenantArguments):
    external_ref: Label | None = Field(
        None, description="Your own id for it. Giving it again returns the same one."
    )
    metadata: JsonObject = Field({}, description="Anything that you want kept with it.")


class AgentArguments(RegisterArguments):
    name: Label = Field(description="What the agent is called.")


class ThreadArguments(RegisterArguments):
    agent_id: UUID = Field(description="From `create_agent`.")


class Registered(TypedDict):
    id: str
    tenant_id: str
    external_ref: NotRequired[str]
    metadata: dict[str, Any]
    created_at: str


class AgentEntry(Registered):
    name: str


class ThreadEntry(Registered):
    agent_id: str


@dataclass(frozen=True)
class Scope:
    """An agent, and perhaps one of its threads."""

    agent: Agent
    thread: Thread | None

    @property
    def label(self) -> str:
        """The thread that its episodes are stored under. An agent's all begin alike."""
        own = uuid_of("agent", self.agent.public_id)
        return f"{own}/{uuid_of('thread', self.thread.public_id)}" if self.thread else own


@operation(writes=True)
def create_agent(caller: Principal, arguments: AgentArguments) -> AgentEntry:
    """Register an agent, and get the id that its memories are kept under."""
    actor = within(caller, arguments.tenant_id)
    actor.require_project(project := home_project(actor))
    identity = (project, arguments.external_ref or secrets.token_hex())
    public_id = ids.public_id(actor.id_key, "agent", *identity)
    with writing(actor) as write:
        if (agent := _agents(actor).filter(public_id=public_id).first()) is None:
            agent = Agent(public_id=public_id, project=project, name=arguments.name)
            agent.external_ref, agent.metadata = arguments.external_ref or "", arguments.metadata
            _register(write, agent)
    return {**_registered(actor, agent, uuid_of("agent", public_id)), "name": agent.name}


@operation(writes=True)
def create_thread(caller: Principal, arguments: ThreadArguments) -> ThreadEntry:
    """Start a conversation or run of an agent. Snapshots and merged facts are kept by thread."""
    actor = within(caller, arguments.tenant_id)
    with writing(actor) as write:
        agent = find_agent(actor, arguments.agent_id)
        identity = (agent.public_id, arguments.external_ref or secrets.token_hex())
        public_id = ids.public_id(actor.id_key, "thread", *identity)
        if (thread := agent.threads.filter(public_id=public_id).first()) is None:
            thread = Thread(public_id=public_id, agent=agent)
            thread.external_ref, thread.metadata = arguments.external_ref or "", arguments.metadata
            _register(write, thread)
    entry = _registered(actor, thread, uuid_of("thread", public_id))
    return {**entry, "agent_id": uuid_of("agent", agent.public_id)}


def find_agent(reader: Principal, agent_id: UUID) -> Agent:
    agent = _agents(reader).filter(public_id=public_id_of("agent", agent_id)).first()
    if agent is None:
        raise NotFound(f"agent_id: there is no agent {agent_id}.")
    return agent


def find_scope(reader: Principal, agent_id: UUID | None, thread_id: UUID | None) -> Scope | None:
    """Runs inside the tenant's scope. None if neither is given."""
    agent = find_agent(reader, agent_id) if agent_id else None
    if thread_id is None:
        return Scope(agent, None) if agent else None
    threads = agent.threads.all() if agent else Thread.objects.filter(agent__in=_agents(reader))
    thread = threads.filter(public_id=public_id_of("thread", thread_id)).first()
    if thread is None:
        whose = " of this agent" if agent else ""
        raise NotFound(f"thread_id: there is no thread {thread_id}{whose}.")
    return Scope(thread.agent, thread)


def _register(write: Write, row: Agent | Thread) -> None:
    quotas.count_ingest(write)
    write.add([row])
    quotas.charge(write)


def _agents(reader: Principal) -> QuerySet[Agent]:
    agents = Agent.objects.filter(tenant_id=reader.tenant_id)
    return agents if reader.projects is None else agents.filter(project__in=reader.projects)


def _registered(actor: Principal, row: Agent | Thread, uuid: str) -> Registered:
    entry: Registered = {
        "id": uuid,
        "tenant_id": tenant_uuid(actor),
        "metadata": row.metadata,
        "created_at": iso(row.known_from),
    }
    if row.external_ref:
        entry["external_ref"] = row.external_ref
    return entry
