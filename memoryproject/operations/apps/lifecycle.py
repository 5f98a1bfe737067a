"""The lifecycle app: the dashboard, and the upkeep that can be started from it."""

from typing import Any

from accounts.principal import Principal
from memoryproject.models import AppSession
from memoryproject.operations.apps.app import Action, App, Outcome
from memoryproject.operations.apps.arguments import CommandArguments
from memoryproject.operations.framework.declaration import Operation
from memoryproject.operations.lifecycle.archiving import archive_candidates, restore_archived
from memoryproject.operations.lifecycle.communities import rebuild_communities
from memoryproject.operations.lifecycle.dashboard import lifecycle_dashboard
from memoryproject.operations.lifecycle.decay import recompute_decay

TARGETS = ("target_id", "target_ids", "item_id", "item_ids")


def _upkeep(work: Operation[Any, Any], *, targeted: bool = False) -> Action:
    def run(actor: Principal, session: AppSession, arguments: CommandArguments) -> Outcome:
        given = arguments.model_dump(include={"dry_run", "confirmed"})
        # Items count too: were they ignored, everything cold would be archived instead.
        named = [arguments.target_id, *arguments.target_ids, arguments.item_id, *arguments.item_ids]
        if targeted and any(named):
            given["target_ids"] = list(filter(None, named))
        outcome: Outcome = work(actor, given)
        return outcome

    return Action(run, takes=["dry_run", "confirmed", *(TARGETS if targeted else ())])


APP = App(
    about="What is stored, cold or archived, and the upkeep that tends it.",
    start=lambda reader, arguments: {},
    view=lambda reader, state: lifecycle_dashboard(reader, {})["result"],
    actions={
        "archive_candidates": _upkeep(archive_candidates, targeted=True),
        "restore_archived": _upkeep(restore_archived, targeted=True),
        "recompute_decay": _upkeep(recompute_decay),
        "rebuild_communities": _upkeep(rebuild_communities),
    },
)
