from collections.abc import Mapping
from typing import Any

from accounts.principal import Principal
from memoryproject.management.base import ToolCommand
from memoryproject.operations.apps.commands import app_command
from memoryproject.operations.jobs import runner


class Command(ToolCommand):
    operation = app_command

    def answer(self, actor: Principal, arguments: dict[str, Any]) -> Mapping[str, Any]:
        """Processes what a review has stored, since there may be no worker to leave it to."""
        done = super().answer(actor, arguments)
        if done["result"]["action"] == "commit_review":
            while runner.work(actor.tenant_id):
                pass
        return done
