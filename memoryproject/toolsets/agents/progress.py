"""How far the processing of episodes has got, read from the jobs themselves."""

from typing import Literal, NotRequired

from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Now
from pydantic import Field
from typing_extensions import TypedDict

from accounts.principal import Principal
from accounts.scope import tenant_scope
from memory import ids
from memory.models import Episode
from memoryproject.models import Job
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import iso
from memoryproject.operations.jobs import jobs
from memoryproject.toolsets.agents.conventions import Projection
from memoryproject.toolsets.agents.shapes import LimitedArguments, Listing, listing
from memoryproject.toolsets.agents.tenancy import reachable, tenant_uuid, within
from memoryproject.toolsets.agents.uuids import uuid_of

Name = Literal["episode-digests", "state-snapshots", "fact-merges"]
# Every episode has a digest, so that projection's jobs are all of them.
_ONLY: dict[Name, Projection | None] = {
    "episode-digests": None,
    "state-snapshots": Projection.SNAPSHOT,
    "fact-merges": Projection.MERGE,
}


class ProjectionArguments(LimitedArguments):
    projection_name: Name | None = Field(None, description="Only this projection's.")


class Cursor(TypedDict):
    id: str
    created_at: str


class Checkpoint(TypedDict):
    tenant_id: str
    projection_name: Name
    cursor: NotRequired[Cursor]
    pending_episodes: int


class Run(TypedDict):
    id: str
    tenant_id: str
    projection_name: Name
    step: str
    status: Literal["pending", "running", "completed", "failed"]
    episode_id: str
    attempts: int
    created_at: str
    finished_at: NotRequired[str]
    error: NotRequired[str]


class Leased(TypedDict):
    tenant_id: str
    episode_id: str


class Lease(TypedDict):
    lease_name: str
    holder_id: str
    renewed_at: str
    expires_at: str
    metadata: Leased


@operation(writes=False)
def list_projection_checkpoints(
    caller: Principal, arguments: ProjectionArguments
) -> Listing[Checkpoint]:
    """For each projection, the episode up to which all is processed, and how many still wait."""
    reader = within(caller, arguments.tenant_id)
    names = [arguments.projection_name] if arguments.projection_name else list(_ONLY)
    with tenant_scope(reader.tenant_id):
        checkpoints = [_checkpoint(reader, name) for name in names]
    begun = [each for each in checkpoints if "cursor" in each or each["pending_episodes"]]
    return listing(begun[: arguments.limit])


@operation(writes=False)
def list_projection_runs(caller: Principal, arguments: ProjectionArguments) -> Listing[Run]:
    """List the jobs that read and embed episodes, the latest first."""
    reader = within(caller, arguments.tenant_id)
    name = arguments.projection_name or "episode-digests"
    with tenant_scope(reader.tenant_id):
        latest = _jobs(reader, name).annotate(is_held=Exists(_held().filter(pk=OuterRef("pk"))))
        found = latest.order_by("-pk")[: arguments.limit]
        return listing([_run(reader, name, job, job.is_held) for job in found])


@operation(writes=False)
def list_leases(caller: Principal, arguments: LimitedArguments) -> Listing[Lease]:
    """List the jobs that a worker holds now. It is empty when no work is going on."""
    named = arguments.tenant_id
    leases = []
    for reader in [within(caller, named)] if named else reachable(caller).values():
        with tenant_scope(reader.tenant_id):
            held = _jobs(reader, "episode-digests").filter(pk__in=_held()).order_by("pk")
            leases += [_lease(reader, job) for job in held[: arguments.limit]]
    return listing(leases[: arguments.limit])


def _episodes(reader: Principal, name: Name) -> QuerySet[Episode]:
    episodes = Episode.objects.filter(reader.readable("source"))
    return episodes.filter(observations__projection=_ONLY[name]) if _ONLY[name] else episodes


def _jobs(reader: Principal, name: Name) -> QuerySet[Job]:
    own = Job.objects.filter(tenant_id=reader.tenant_id, episode__in=_episodes(reader, name))
    return own.select_related("episode").defer("episode__content", "episode__locators")


def _held() -> QuerySet[Job]:
    return Job.objects.filter(state=Job.State.WAITING, holder__isnull=False, due_at__gt=Now())


def _checkpoint(reader: Principal, name: Name) -> Checkpoint:
    episodes = _episodes(reader, name)
    failed = Job.objects.filter(tenant_id=reader.tenant_id, state=Job.State.FAILED)
    undone = (jobs.waiting(reader.tenant_id) | failed).filter(episode__in=episodes)
    behind = undone.values_list("episode_id", flat=True).order_by("episode_id").distinct()
    if first := behind.first():
        episodes = episodes.filter(pk__lt=first)
    checkpoint: Checkpoint = {
        "tenant_id": tenant_uuid(reader),
        "projection_name": name,
        "pending_episodes": behind.count(),
    }
    if last := episodes.only("public_id", "known_from").order_by("pk").last():
        checkpoint["cursor"] = Cursor(
            id=uuid_of("episode", last.public_id), created_at=iso(last.known_from)
        )
    return checkpoint


def _run(reader: Principal, name: Name, job: Job, is_held: bool) -> Run:
    run: Run = {
        "id": _id(reader, job),
        "tenant_id": tenant_uuid(reader),
        "projection_name": name,
        "step": job.kind,
        "status": "running" if is_held else "pending",
        "episode_id": uuid_of("episode", job.episode.public_id),
        "attempts": job.attempts,
        "created_at": iso(job.episode.known_from),
    }
    if job.finished_at:
        run["status"] = "completed" if job.state == Job.State.DONE else "failed"
        run["finished_at"] = iso(job.finished_at)
    if job.error:
        run["error"] = job.error
    return run


def _lease(reader: Principal, job: Job) -> Lease:
    return {
        "lease_name": f"{job.kind}:{_id(reader, job)}",
        "holder_id": str(job.holder),
        "renewed_at": iso(job.due_at - jobs.LEASE),
        "expires_at": iso(job.due_at),
        "metadata": {
            "tenant_id": tenant_uuid(reader),
            "episode_id": uuid_of("episode", job.episode.public_id),
        },
    }


def _id(reader: Principal, job: Job) -> str:
    """Not the row's number, which would tell how busy the other tenants are."""
    return uuid_of("job", ids.public_id(reader.id_key, "job", job.pk))
