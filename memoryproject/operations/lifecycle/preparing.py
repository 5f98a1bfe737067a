"""How compaction, promotion and retention begin: their consent, and a memory that is up to date."""

from pydantic import Field

from accounts.principal import Principal
from memoryproject.operations.framework.arguments import Arguments
from memoryproject.operations.jobs import runner
from memoryproject.operations.vault import pages
from memoryproject.operations.vault.mirror import Vault

UNREAD = (
    "The vault's folder has never been read, so this dry run leaves its pages out. A confirmed run "
    "reads them into no project; `serve --toolset notes --project NAME` reads them into one."
)


class TidyArguments(Arguments):
    confirmed: bool = Field(False, description="Do it. Without this, it is a dry run.")
    dry_run: bool = Field(False, description="Only say what would be done, even if confirmed.")

    @property
    def is_dry(self) -> bool:
        return self.dry_run or not self.confirmed

    @property
    def guidance(self) -> str:
        return "Nothing was changed; confirm it to do this." if self.is_dry else ""


def prepared_vault(actor: Principal, arguments: TidyArguments) -> tuple[Vault, list[str]]:
    """The rules go by each fact's type and status, so all that is waiting is read first.

    A folder's first reading settles its project for good, so a dry run only warns of that.
    """
    vault = pages.vault_of(actor)
    is_left_out = arguments.is_dry and pages.is_unread(vault)
    if not is_left_out:
        pages.refresh(vault)
    catch_up(actor)
    return vault, [UNREAD] * is_left_out


def catch_up(actor: Principal) -> None:
    while runner.work(actor.tenant_id):
        pass
