"""Which project a call is about, and where that project's repository is."""

from collections.abc import Collection
from dataclasses import replace
from functools import cache
from pathlib import Path

from pydantic import Field

from accounts.errors import Invalid
from accounts.principal import Principal
from accounts.scope import tenant_scope
from extraction.transcripts.projects import checkout_of, repository_of
from memory.models import Repository
from memory.sources import repositories
from memoryproject.operations.framework.arguments import Arguments, Label
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import Reply, reply
from memoryproject.operations.write.checkouts import project_of_checkout
from retrieval.filters import Filters
from retrieval.graph.entities import present


class LocateArguments(Arguments):
    project: Label = Field(description="The project's name.")
    repo_root: Label = Field(description="The folder that holds its repository. It is not opened.")


@operation(writes=True)
def locate_project(actor: Principal, arguments: LocateArguments) -> Reply[str]:
    """Record where a project's repository is, so that a search across projects can lead there."""
    repositories.record(actor, arguments.project, arguments.repo_root)
    return reply(arguments.repo_root)


@cache
def locate_here(actor: Principal) -> None:
    """A server that was started inside a repository shows, once, where its project is."""
    if not actor.read_only and (root := repository_of(Path())):
        own = project_in(actor, root)
        project = actor.default_project or own
        # --project may name any project, so it moves none that has been seen elsewhere.
        if project == own or not roots_of(actor, [project]):
            repositories.record(actor, project, str(root))


@cache
def project_in(actor: Principal, folder: Path) -> str:
    """For a local caller. A server keeps the answer for as long as it runs."""
    return project_of_checkout(actor, checkout_of(str(folder), local=True))


def project_of_session(actor: Principal, folder: str, *, local: bool) -> str:
    """For a transcript that began in `folder`. An upload must not probe the server's disk."""
    checkout = checkout_of(folder, local=local)
    project = project_of_checkout(actor, checkout)
    if not checkout.is_unseen and repository_of(Path(folder)):
        repositories.record(actor, project, checkout.root)
    return project


def roots_of(reader: Principal, projects: Collection[str]) -> dict[str, str]:
    with tenant_scope(reader.tenant_id):
        known = Repository.objects.filter(tenant_id=reader.tenant_id, project__in=projects)
        return dict(known.values_list("project", "root"))


def chosen_project(reader: Principal, named: str | None, repo_root: str | None = None) -> str:
    """The one named, else --project, else the repository that a local caller is working in."""
    project = named or reader.default_project
    if not project and reader.is_local:
        root = repository_of(Path(repo_root or ""))
        project = project_in(reader, root) if root else ""
    if not project:
        way_out = "Name it, or start the server with --project or inside a repository."
        raise Invalid("project: is required.", guidance=way_out if reader.is_local else "")
    reader.require_project(project)
    return project


def home_project(actor: Principal) -> str:
    """For writes whose arguments have no project: --project, or the only one that a key has."""
    if actor.projects is not None and len(actor.projects) == 1 and not actor.default_project:
        return next(iter(actor.projects))
    return actor.default_project


def filters_on(reader: Principal, project: str) -> Filters:
    """Runs inside the tenant's scope."""
    return replace(present(reader), project=project)
