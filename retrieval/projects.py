"""Which projects a recall covers, and the facts that hold in all of them."""

from dataclasses import replace

from accounts.principal import EVERYWHERE
from retrieval.filters import Filters


def in_project(filters: Filters, named: str | None, *, everywhere: bool = False) -> Filters:
    """`named` is the caller's argument. Runs inside the tenant's scope."""
    reader = filters.reader
    if (project := reader.project_for(named)) in ("", EVERYWHERE):
        return filters
    reader.require_project(project)
    # An agent that names the repository it is working in means no less than one that does not.
    everywhere = everywhere or not named or named == reader.repository_project
    return replace(filters, project=project, everywhere=everywhere)
