"""Archives the oldest daily pages. Their files stay, and archiving can be undone."""

from pydantic import Field
from typing_extensions import TypedDict

from accounts.principal import Principal
from accounts.scope import tenant_scope
from extraction.files import vault_folder
from memory import lifecycle
from memory.clock import writing
from memory.models import FactVersion
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import Reply, reply
from memoryproject.operations.lifecycle.preparing import TidyArguments, prepared_vault
from memoryproject.operations.vault import pages


class RetentionArguments(TidyArguments):
    keep: int = Field(180, ge=1, description="How many of the latest daily pages stay in recall.")


class Retired(TypedDict):
    dry_run: bool
    pages: list[str]
    facts: int


@operation(writes=True)
def retention(actor: Principal, arguments: RetentionArguments) -> Reply[Retired]:
    """Archive the facts of all but the vault's latest daily pages. MEMORY.md is never archived."""
    vault, warnings = prepared_vault(actor, arguments)
    old = [path for path in pages.paths(vault) if vault_folder.day_of(path)][: -arguments.keep]
    with tenant_scope(actor.tenant_id) if arguments.is_dry else writing(actor) as write:
        episodes = vault.revisions().filter(source__thread__in=[*map(vault.thread_of, old)])
        due = FactVersion.objects.filter(fact__episode__in=episodes, known_to=None, archived=False)
        threads = dict(due.values_list("fact_id", "fact__episode__source__thread"))
        if write:
            lifecycle.archive(write, list(threads))
    retired: Retired = {
        "dry_run": arguments.is_dry,
        "pages": sorted({*map(vault.path_of, threads.values())}),
        "facts": len(threads),
    }
    return reply(retired, guidance=arguments.guidance, warnings=warnings)
